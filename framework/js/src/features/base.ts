// What a feature's module is made of. The methods of its classes are copied to Client and Room.

import type { Client } from "../client.js";
import type { Untyped } from "../common.js";
import { idOrName } from "../internal.js";
import type { RoomRef } from "../shapes.js";

export declare const clientEvents: unique symbol;
export declare const roomEvents: unique symbol;

/** A subclass gives Client its methods, and names the events that only a client hears. */
export abstract class ClientCalls<Events = object> {
  declare readonly [clientEvents]: Events;
}

/** A subclass gives Room its methods, and names the events that a room hears too. */
export abstract class RoomCalls<Events = object> {
  declare readonly [roomEvents]: Events;
}

/** Makes a request of these keys and the caller's options. An answer of null becomes undefined. */
export async function ask(client: Client, op: string, keys: object, options?: object): Promise<Untyped> {
  if (typeof (options ?? {}) !== "object") throw new TypeError(`The optional keys of ${op} go in an object.`);
  const data: { room?: RoomRef } = { ...options, ...keys };
  return (await client.request(op, { ...data, room: idOrName(data.room) })) ?? undefined;
}

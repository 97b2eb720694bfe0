import type { Client } from "../client.js";
import { clientOf } from "../internal.js";
import type { Room } from "../room.js";
import type { Changes, RoomInfo, RoomRef, User, Variables } from "../shapes.js";
import { ask, ClientCalls, RoomCalls } from "./base.js";

/** The values that a room's variables must have. */
export type Where = Readonly<Record<string, string | number | boolean>>;

export interface FoundRoom extends RoomInfo {
  variables: Variables;
}

export interface FoundRooms {
  rooms: FoundRoom[];
  next: number | null;
}

export interface RoomVariableOptions {
  /** A variable that exists keeps its owner and its flags. */
  keepOwner?: boolean;
  /** Only their owner may write them. */
  isPrivate?: boolean;
  /** They stay until their owner leaves the zone, and not only the room. */
  isPersistent?: boolean;
}

export interface FindRoomsOptions {
  group?: string;
  hasSpace?: boolean;
  limit?: number;
  /** The `next` of the page before. */
  after?: number | null;
}

interface VariableEvents {
  /** `user` is the sender. */
  objectMessage: { user: User; object: unknown };
  /** Null is a variable that has gone. */
  roomVariables: { changes: Changes };
  /** `user` is an id. Heard by the client, and by each room that has that user in `users`. */
  userVariables: { user: number; changes: Changes };
}

export class VariableCalls extends ClientCalls {
  /** Sets the user's own variables, where null deletes. */
  setUserVariables(this: Client, variables: Changes): Promise<void> {
    return ask(this, "setUserVariables", { variables });
  }

  /** Sets a room's variables, where null deletes. */
  setRoomVariables(this: Client, variables: Changes, options?: RoomVariableOptions & { room?: RoomRef }): Promise<void> {
    return ask(this, "setRoomVariables", { variables }, options);
  }

  /** Sends any data to members of a room. `to` holds their names or ids, and the default is all the others. */
  objectMessage(this: Client, object: unknown, options?: { room?: RoomRef; to?: (string | number)[] }): Promise<void> {
    return ask(this, "objectMessage", { object }, options);
  }

  /** Gives a page of the rooms whose variables have these values. */
  findRooms(this: Client, where: Where, options?: FindRoomsOptions): Promise<FoundRooms> {
    return ask(this, "findRooms", { where }, options);
  }
}

export class VariableRoomCalls extends RoomCalls<VariableEvents> {
  /** The client's method, for this room. */
  setRoomVariables(this: Room, variables: Changes, options?: RoomVariableOptions): Promise<void> {
    return ask(this[clientOf], "setRoomVariables", { variables, room: this }, options);
  }

  /** The client's method, for this room. */
  objectMessage(this: Room, object: unknown, options?: { to?: (string | number)[] }): Promise<void> {
    return ask(this[clientOf], "objectMessage", { object, room: this }, options);
  }
}

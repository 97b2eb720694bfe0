// Messages and commands of a few numbers, in the binary layouts that a room has declared.

import type { Untyped } from "./common.js";
import { layouts } from "./internal.js";
import type { Room } from "./room.js";
import type { Message } from "./wire.js";

export interface PackedLayout {
  name: string;
  type: number;
  fields: [name: string, kind: keyof typeof FIELD_KINDS][];
}

export const PACKED_MARK = 0xc1;
const PACKED_HEADER = 4;
const FIELD_KINDS = { byte: ["Uint8", 1], short: ["Int16", 2], int: ["Int32", 4], float: ["Float32", 4] } as const;

const tagOf = (room: Room) => room.id % 65536;

function* fieldsOf(layout: PackedLayout) {
  let offset = PACKED_HEADER;
  for (const [name, kind] of layout.fields) {
    const [type, size] = FIELD_KINDS[kind];
    yield { name, type, offset, next: (offset += size) };
  }
}

export function unpack(bytes: DataView, rooms: Room[]): Message {
  const room = rooms.find((each) => tagOf(each) === bytes.getUint16(2));
  const layout = room?.[layouts].find(({ type }) => type === bytes.getUint8(1));
  if (!room || !layout) throw new Error("A packed message has no layout.");
  const entries = [...fieldsOf(layout)].map(({ name, type, offset }) => [name, bytes[`get${type}`](offset)]);
  return { msg: layout.name, room: room.id, data: Object.fromEntries(entries) };
}

// Gives nothing if it must go in the ordinary form, where the server will say what is wrong with it.
export function pack(room: Room, rooms: Room[], cmd: string, data: Untyped): ArrayBuffer | undefined {
  const layout = room.joined && room[layouts].find(({ name }) => name === cmd);
  if (!layout || rooms.some((each) => each !== room && tagOf(each) === tagOf(room))) return;
  const fields = [...fieldsOf(layout)];
  if (Object.keys(data ?? {}).length !== fields.length) return;
  const bytes = new DataView(new ArrayBuffer(fields.at(-1)?.next ?? PACKED_HEADER));
  bytes.setUint16(0, PACKED_MARK * 256 + layout.type);
  bytes.setUint16(2, tagOf(room));
  for (const { name, type, offset } of fields) {
    const value = data[name];
    if (typeof value !== "number") return;
    bytes[`set${type}`](offset, value);
    const kept = bytes[`get${type}`](offset);
    if (type === "Float32" ? !Number.isFinite(kept) : kept !== value) return;
  }
  return bytes.buffer;
}

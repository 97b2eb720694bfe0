// Replays what a Colyseus client heard through Colyseus's own decoder.
// Reads JSON of each room's frames, in hex, and prints each room's last state.

import { json } from "node:stream/consumers";
import { Protocol } from "@colyseus/core";
import { Reflection, decode } from "@colyseus/schema";

function replay([joined, ...frames]) {
  // The code, a reconnection token and the serializer's name come before the schema and its length.
  const cursor = { offset: 1 };
  for (let skipped = 0; skipped < 2; skipped++) cursor.offset += 1 + joined[cursor.offset];
  const length = decode.number(joined, cursor);
  const decoder = Reflection.decode(joined.subarray(cursor.offset, cursor.offset + length));
  for (const frame of frames) {
    if (![Protocol.ROOM_STATE, Protocol.ROOM_STATE_PATCH].includes(frame[0])) throw new Error(`Code ${frame[0]} came.`);
    decoder.decode(frame, { offset: 1 });
  }
  return decoder.state.toJSON();
}

const rooms = await json(process.stdin);
console.log(JSON.stringify(rooms.map((frames) => replay(frames.map((hex) => Buffer.from(hex, "hex"))))));

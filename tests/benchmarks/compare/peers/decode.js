// Replays what Colyseus clients heard through Colyseus's own decoder.
// Reads JSON of each client's frames, in hex. Prints each one's last state, and the size of its view at each update in play.

import { json } from "node:stream/consumers";
import { Protocol } from "@colyseus/core";
import { Reflection, decode } from "@colyseus/schema";

// This bit of the code means that the time and the last input's number follow, in four bytes each.
const TIMED = 0x80;

function replay([joined, ...frames]) {
  // The code, a reconnection token and the serializer's name come before the schema and its length.
  const cursor = { offset: 1 };
  for (let skipped = 0; skipped < 2; skipped++) cursor.offset += 1 + joined[cursor.offset];
  const length = decode.number(joined, cursor);
  const decoder = Reflection.decode(joined.subarray(cursor.offset, cursor.offset + length));
  const sizes = [];
  for (const frame of frames) {
    const code = frame[0] & ~TIMED;
    if (![Protocol.ROOM_STATE, Protocol.ROOM_STATE_PATCH].includes(code)) throw new Error(`Code ${code} came.`);
    decoder.decode(frame, { offset: frame[0] & TIMED ? 9 : 1 });
    const { blobs, pellets } = decoder.state;
    if (frame[0] & TIMED && frame.readUInt32LE(5)) sizes.push((blobs?.size ?? 0) + (pellets?.size ?? 0));
  }
  return { view: decoder.state.toJSON(), sizes };
}

const clients = await json(process.stdin);
console.log(JSON.stringify(clients.map((frames) => replay(frames.map((hex) => Buffer.from(hex, "hex"))))));

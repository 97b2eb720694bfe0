// The real-time client against field.py on a real server. Usage: node live.mjs URL TRANSPORT

import assert from "node:assert/strict";
import { Interpolation, Prediction } from "../../../framework/reynard/client/reynard-realtime.js";
import { connect } from "../../../framework/reynard/client/reynard.js";
import { step } from "./simulation.mjs";

const [url, transport] = process.argv.slice(2);
const nextFrame = () => new Promise((resolve) => setTimeout(resolve, 16));

// `spoilsResume` makes the next resume a reset.
let [socket, binaryFrames, spoilsResume] = [null, 0, false];
class WatchedSocket extends WebSocket {
  constructor(address) {
    socket = super(address);
    this.addEventListener("message", ({ data }) => (binaryFrames += typeof data !== "string"));
  }

  send(frame) {
    super.send(spoilsResume ? frame.replace(/"seen":\d+/, '"reset":true') : frame);
  }
}

const client = await connect(url, { transport, WebSocket: WatchedSocket });
client.on("error", (refusal) => process.nextTick(() => assert.fail(refusal)));
const { key } = await client.login("field");
const room = await client.joinMe();
const mirror = {};
room.onAdd("/things", (thing, id) => (mirror[id] = thing));
room.onChange("/things", (thing, id) => (mirror[id] = thing));
room.onRemove("/things", (thing, id) => delete mirror[id]);

const interpolation = new Interpolation(room);
const prediction = new Prediction(room, { command: "steer", select: (view) => view.players[key], step });
let me = null;

async function playUntil(dx, isDone) {
  do {
    await nextFrame();
    interpolation.update();
    me = prediction.update({ dx });
  } while (!(await isDone()));
}

// The server sees what is drawn, also between two updates.
async function compareSights() {
  let between = 0;
  await playUntil(0, async () => {
    const [drawn, seenAt] = [interpolation.get((view) => view.things), room.seenAt];
    const { at, things } = await room.call("look");
    // A busy machine may take longer than the server believes.
    if (seenAt === null || at - seenAt > 0.8) return false;
    assert.deepEqual(Object.keys(things), Object.keys(drawn));
    for (const [id, x] of Object.entries(things)) assert.ok(Math.abs(x - drawn[id].x) < 0.1, `${x} is not ${drawn[id].x}`);
    return (between += Object.values(drawn).some(({ x }) => x % 0.5)) === 5;
  });
}

async function walk() {
  const from = room.state.players[key].x;
  await playUntil(1, () => me.x > room.state.players[key].x && room.state.players[key].x > from + 30);
  const last = room.input("steer", { dx: 0 });
  await playUntil(0, () => room.lastInput >= last && Math.abs(me.x - room.state.players[key].x) < 1);
}

await playUntil(0, () => room.state?.ticks > 10);
await walk();
await compareSights();

await client.syncClock();
// Both clocks are this machine's.
assert.ok(Math.abs(client.serverTime - Date.now() / 1000) < client.roundTripTime + 0.5);

for (spoilsResume of transport === "websocket" ? [false, true] : []) {
  let wasReset = false;
  const stop = room.on("reset", () => (wasReset = true));
  socket.close(4000);
  await new Promise((resolve) => client.on("statusChanged", (status) => status === "connected" && resolve()));
  binaryFrames = 0;
  await playUntil(0, () => binaryFrames > 3);
  await walk();
  assert.equal(wasReset, spoilsResume);
  stop();
}

const things = await room.call("freeze");
const last = room.input("steer", { dx: 0 });
await playUntil(0, () => room.lastInput >= last);
assert.deepEqual([room.state.things, mirror], [things, things]);
await client.close();
console.log("passed");

// What the client sends and decodes, with a scripted socket and a virtual clock. The bytes follow docs/reference/protocol.md.

import assert from "node:assert/strict";
import { test } from "node:test";
import { connect } from "../../../framework/reynard/client/reynard.js";

let now = 0;
performance.now = () => now * 1000;

const settle = () => new Promise(setImmediate);
const number = (value) => (value < 128 ? [value] : [(value % 128) + 128, ...number(Math.floor(value / 128))]);
const zigzag = (value) => (value < 0 ? -2 * value - 1 : 2 * value);
const sized = (bytes) => [...number(bytes.length), ...bytes];
const text = (string) => sized([...Buffer.from(string)]);
const json = (value) => [...number(4 * Buffer.byteLength(JSON.stringify(value)) + 3), ...Buffer.from(JSON.stringify(value))];
const integer = (value) => number(4 * zigzag(value));
const steps = (count) => number(4 * zigzag(count) + 1);
const difference = (value) => number(zigzag(value));

async function seated(context) {
  let socket;
  const sent = [];
  class WebSocket extends EventTarget {
    readyState = 1;
    constructor() {
      socket = super();
      queueMicrotask(() => this.dispatchEvent(new Event("open")));
    }
    send = (frame) => sent.push(typeof frame === "string" ? JSON.parse(frame) : frame);
    close = () => this.dispatchEvent(new Event("close"));
  }
  const hear = (message) => {
    const data = Array.isArray(message) ? new Uint8Array(message.flat()).buffer : JSON.stringify(message);
    socket.dispatchEvent(Object.assign(new Event("message"), { data }));
    return settle();
  };
  const client = await connect("http://server.invalid", { transport: "websocket", WebSocket });
  context.after(() => client.close());
  client.login("zone");
  await hear({ re: 1, ok: { user: { id: 1 }, resumeToken: "token" } });
  await hear({ event: "roomJoined", room: 300, data: { id: 300, name: "Field" } });
  sent.length = 0;
  const view = (event, data, timing) => hear({ event, room: 300, data, ...timing });
  return { client, room: client.room, hear, view, sent, drop: () => (socket.close(), settle()) };
}

test("compact updates become the events that they stand for", async (context) => {
  const { room, hear } = await seated(context);
  const fields = ["x", "a/b", ...Array.from({ length: 22 }, (_, at) => `f${at}`)];
  const entities = [{ path: "/world/items", fields, steps: [[1, 10], ...Array(23).fill(null)] }];
  const whole = JSON.stringify({ view: { score: 0, world: { items: {} } }, tickRate: 30, entities });
  const rest = Object.fromEntries(fields.slice(2).map((name) => [name, 0]));
  const add = (id, key, ...values) => [number(id * 2 ** 24), text(key), ...values, ...fields.slice(2).map(() => integer(0))].flat();
  const records = [add(70_000, "~/🦊", steps(-3), integer(2 ** 45)), add(1, "__proto__", json([1]), json("\ufeffé"))];
  await hear([2, number(300), number(zigzag(1_800_000_000_123)), 8, text(whole), 0, sized(records.flat())]);
  const first = room.state;
  assert.deepEqual(Object.entries(first.world.items), [
    ["~/🦊", { x: -0.3, "a/b": 2 ** 45, ...rest }],
    ["__proto__", { x: [1], "a/b": "\ufeffé", ...rest }],
  ]);
  assert.deepEqual([room.time, room.lastInput, room.tickRate], [1_800_000_000.123, 4, 30]);

  const change = [number(70_000 * 2 ** 24 + 2 ** 23 + 3), difference(10), difference(-1), 0, 2, 0x3f, 0xf8, 0, 0, 0, 0, 0, 0].flat();
  const patch = JSON.stringify([{ op: "replace", path: "/score", value: 1 }]);
  await hear([1, number(300), 66, 2, text(patch), 1, 1, sized([...change, ...add(1, "\ufeff", integer(4), json(null))])]);
  const items = { "~/🦊": { x: 0.7, "a/b": 2 ** 45 - 1, ...rest, f21: 1.5 }, "\ufeff": { x: 4, "a/b": null, ...rest } };
  assert.deepEqual(room.state, { score: 1, world: { items } });
  assert.deepEqual([room.time, room.lastInput, first.world.items["~/🦊"].x], [1_800_000_000.156, 5, -0.3]);

  // The last value was an integer, so the difference is not in steps.
  await hear([1, number(300), 66, 0, 0, 0, sized([...number(2 ** 24 + 1), ...difference(1)])]);
  assert.equal(room.state.world.items["\ufeff"].x, 5);
});

test("an update that is cut short closes the client", async (context) => {
  const { client, hear } = await seated(context);
  context.mock.method(console, "error", () => {});
  await hear([2, number(300), 0, 0, 40, 123]);
  assert.equal(client.closeReason.code, "connectionLost");
});

test("a room without timed updates sends nothing new", async (context) => {
  const { client, room, view, sent } = await seated(context);
  await view("state", { a: 1 });
  await view("patch", []);
  room.send("wave");
  assert.deepEqual(sent, [{ op: "call", cmd: "wave", room: 300 }]);
  assert.deepEqual([client.serverTime, client.roundTripTime, room.time], [null, null, null]);
});

test("updates are reported four times a second, unless seenAt has done it", async (context) => {
  const { room, view, sent } = await seated(context);
  await view("state", {}, { time: 100, input: 0, tickRate: 10 });
  for (const time of [100.1, 100.2, 100.3, 100.4]) await view("patch", [], { time, input: 0 });
  room.seenAt = 100.4;
  room.input("steer");
  for (const time of [100.6, 100.7]) await view("patch", [], { time, input: 1 });
  const reports = sent.filter(({ op }) => op === "viewSeen").map(({ data }) => data);
  assert.deepEqual(reports, [100, 100.3, 100.7].map((time) => ({ room: 300, time, compact: true })));
});

test("calls and inputs carry seenAt, and inputs count on from the server's number", async (context) => {
  const { client, room, hear, view, sent, drop } = await seated(context);
  await hear({ event: "packed", room: 300, data: [{ type: 1, name: "fire", fields: [] }] });
  await view("state", {}, { time: 100, input: 41, tickRate: 10 });
  [room.seenAt, sent.length] = [99.5, 0];
  assert.deepEqual([room.input("steer", { dx: 1 }), room.input("steer")], [42, 43]);
  assert.deepEqual(sent[0], { op: "call", cmd: "steer", room: 300, data: { dx: 1 }, number: 42, seenAt: 99.5 });
  room.send("fire");
  for (const where of [undefined, "Field", 300, "Elsewhere"]) client.call("fire", {}, { room: where }).catch(() => {});
  assert.deepEqual(sent.slice(2).map(({ seenAt }) => seenAt), [99.5, 99.5, 99.5, 99.5, undefined]);
  await drop();
  assert.deepEqual([client.status, room.input("steer")], ["reconnecting", null]);
});

test("the clock goes by the quickest trip, and timed updates keep it fresh", async (context) => {
  const { client, hear, view, sent } = await seated(context);
  const asked = () => sent.filter(({ op }) => op === "getTime");
  const syncing = client.syncClock();
  for (const [there, back] of [[0.5, 0.125], [0.0625, 0.0625], [0.0625, 0.1875]]) {
    const ok = 5000 + now + there;
    now += there + back;
    await hear({ re: asked().at(-1).id, ok });
  }
  await syncing;
  now += 1;
  assert.deepEqual([client.serverTime, client.roundTripTime], [5000 + now, 0.25]);
  await view("state", {}, { time: 1, input: 0, tickRate: null });
  assert.equal(asked().length, 3);
  now += 1;
  for (const time of [2, 3]) await view("patch", [], { time, input: 0 });
  assert.equal(asked().length, 4);
});

test("onAdd, onChange and onRemove follow any map", async (context) => {
  const { room, view } = await seated(context);
  const heard = [];
  await view("state", { table: { seats: { a: { n: 1 }, b: 2 } } });
  const stops = ["onAdd", "onChange", "onRemove"].map((name) => room[name]("/table/seats", (...values) => heard.push([name, ...values])));
  assert.deepEqual(heard.splice(0), [["onAdd", { n: 1 }, "a"], ["onAdd", 2, "b"]]);
  await view("patch", [{ op: "replace", path: "/table/seats/a/n", value: 5 }]);
  assert.deepEqual(heard.splice(0), [["onChange", { n: 5 }, "a", { n: 1 }]]);
  await view("state", { table: { seats: { constructor: null, a: { n: 5 } } } });
  assert.deepEqual(heard.splice(0), [["onAdd", null, "constructor"], ["onRemove", 2, "b"]]);
  await view("state", { table: null });
  assert.deepEqual(heard.splice(0), [["onRemove", null, "constructor"], ["onRemove", { n: 5 }, "a"]]);

  stops.forEach((stop) => stop());
  const logged = context.mock.method(console, "error", () => {});
  room.onAdd("", (item, key) => assert.fail(key));
  const stop = room.onAdd("/table", (item, key) => (heard.push(key), stop()));
  await view("state", { table: { seats: { a: 1 }, more: 2 }, other: 3 });
  assert.deepEqual([heard, logged.mock.callCount()], [["seats"], 2]);
});

// What only the JavaScript client has to cope with. Usage: node particulars.mjs URL

import assert from "node:assert/strict";
import { test } from "node:test";
import { connect, Refusal, resume } from "../../framework/reynard/client/reynard.js";

const [url] = process.argv.slice(2);
const nextEvent = (source, event) => new Promise((resolve) => source.on(event, resolve));

async function enter(context, options, zone = "arena") {
  const client = await connect(url, options);
  context.after(() => client.close());
  await client.login(zone);
  return [client, await client.joinMe()];
}

test("half an emoji is still sent, in a text or a key", async (context) => {
  const [client, room] = await enter(context);
  const [said] = await Promise.all([nextEvent(room, "publicMessage"), room.publicMessage("🦊🦊".slice(0, 3))]);
  assert.equal(said.text, "🦊\ufffd");
  const refusal = await client.call("add", { ["🦊".slice(0, 1) + "\\ud800"]: 1 }).catch((error) => error);
  assert.ok(refusal instanceof Refusal);
  assert.match(refusal.message, /\ufffd\\ud800/);
});

test("JavaScript values as arguments", async (context) => {
  const [client, room] = await enter(context);
  await assert.rejects(client.call("add", [1n, 2n]), TypeError);
  await assert.rejects(client.revokeToken("not in an object"), TypeError);
  assert.throws(() => room.onState("you", () => {}), /slash/);
  assert.equal((await client.joinRoom(await client.createRoom("Den"))).name, "Den");
  assert.equal(await resume(url), null);
});

test("a patch cannot reach a prototype, and a missing part is undefined", async (context) => {
  const [[, room], heard] = [await enter(context, {}, "archive"), []];
  await room.call("show", ['{"__proto__": {"polluted": 1}, "constructor": {"prototype": {"polluted": 1}}}']);
  room.onState("/document/a", (a) => heard.push(a));
  await room.call("show", ['{"__proto__": {"polluted": 2}, "constructor": {"prototype": {"polluted": 2}}, "a": null}']);
  assert.deepEqual([{}.polluted, heard], [undefined, [undefined, null]]);
});

test("listeners are given the room, and survive one that throws", async (context) => {
  const [[client, hall], heard] = [await enter(context), []];
  const logged = context.mock.method(console, "error", () => {});
  hall.on("publicMessage", () => assert.fail("at once"));
  hall.on("publicMessage", async () => assert.fail("later"));
  client.on("publicMessage", ({ text }, room) => heard.push(`${text} in ${room.name}`));
  await hall.publicMessage("one");
  await client.request("ping");
  assert.deepEqual([heard, logged.mock.calls.map((call) => call.arguments[1].message)], [["one in Hall"], ["at once", "later"]]);
});

test("Firefox sits out a long outage without the failed sockets that it would punish", async (context) => {
  Object.defineProperty(globalThis, "navigator", { value: { userAgent: "Firefox" } });
  context.mock.method(Math, "random", () => 0);
  let [sockets, polls, isDown] = [[], 0, false];
  class Counting extends WebSocket {
    constructor(address) {
      sockets.push(super(isDown ? address.replace("/ws", "/down") : address));
    }
  }
  const [client] = await enter(context, { WebSocket: Counting });
  await new Promise((sixRounds) => {
    context.mock.method(globalThis, "fetch", async () => {
      if (++polls === 6) sixRounds();
      throw new TypeError("fetch failed");
    });
    isDown = true;
    sockets[0].close(4000);
  });
  assert.equal(sockets.length, 1 + 4);
  isDown = false;
  fetch.mock.restore();
  assert.deepEqual([await nextEvent(client, "statusChanged"), client.transport], ["connected", "websocket"]);
});

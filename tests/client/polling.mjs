// HTTP polling and Glide in the JavaScript client. Usage: node polling.mjs URL

import assert from "node:assert/strict";
import { test } from "node:test";
import { Glide, connect } from "../../framework/reynard/client/reynard.js";

const [url] = process.argv.slice(2);
const realFetch = globalThis.fetch;
const nextEvent = (source, event) => new Promise((resolve) => source.on(event, resolve));

class Blocked {
  constructor() {
    throw new Error("Blocked by the page's policy");
  }
}

// `fault(verb)` gives what becomes of each request: "lostRequest", "lostResponse", a status, or nothing.
function unreliably(context, fault) {
  context.after(() => (globalThis.fetch = realFetch));
  globalThis.fetch = async (address, options) => {
    const outcome = fault(address.split("/").at(-1));
    if (typeof outcome === "number") return new Response("Bad gateway", { status: outcome });
    if (outcome === "lostRequest") throw new TypeError("fetch failed");
    const response = await realFetch(address, options);
    if (outcome !== "lostResponse") return response;
    await response.text();
    throw new TypeError("fetch failed");
  };
}

async function seated(context, options, room = "Ledger") {
  const client = await connect(url, options);
  context.after(() => client.close());
  await client.login("archive");
  return [client, await client.joinRoom(room)];
}

test("it falls back by itself, and only if it may", async (context) => {
  assert.equal((await seated(context, {}))[0].transport, "websocket");
  assert.equal((await seated(context, { WebSocket: Blocked }))[0].transport, "polling");
  await assert.rejects(connect(url, { WebSocket: Blocked, transport: "websocket" }), { code: "connectionFailed" });
});

test("through lost requests and responses, everything happens once and in order", async (context) => {
  const counts = {};
  const faults = ["lostResponse", null, "lostRequest", 502, null];
  unreliably(context, (verb) => verb !== "open" && faults[(counts[verb] = (counts[verb] ?? -1) + 1) % faults.length]);
  const [client, room] = await seated(context, { transport: "polling" });
  const [heard, statuses] = [[], []];
  room.onMessage("entered", (entry) => heard.push(entry.trim()));
  client.on("statusChanged", (status) => statuses.push(status));
  const entries = Array.from({ length: 12 }, (_, number) => `é\n${number}`);
  await Promise.all(entries.map((entry) => room.call("enter", [entry.padEnd(1000)])));
  assert.deepEqual([heard, statuses], [entries, []]);
});

test("after five failures in a row it says so, and resumes if it may", async (context) => {
  let [isDown, failures] = [false, 0];
  unreliably(context, (verb) => isDown && verb === "send" && ++failures && 502);
  const [strict] = await seated(context, { transport: "polling", reconnect: false });
  const [patient, room] = await seated(context, { transport: "polling" });
  isDown = true;
  await assert.rejects(strict.request("ping"), { code: "connectionClosed" });
  assert.equal(failures, 5);
  assert.match(`${strict.closeReason.code}: ${strict.closeReason.message}`, /^pollingFailed: 5 requests .* 502\.$/);
  const answer = room.call("enter", ["late"]);
  assert.equal((await nextEvent(patient, "error")).code, "pollingFailed");
  isDown = false;
  await answer;
  assert.equal(room.state.entries.filter((entry) => entry === "late").length, 1);
});

test("what is sent just before a close arrives, and the user leaves at once", async (context) => {
  const [, watched] = await seated(context, {}, "Pong");
  const [client, room] = await seated(context, { transport: "polling" }, "Pong");
  const [said, left] = [nextEvent(watched, "publicMessage"), nextEvent(watched, "userLeft")];
  room.publicMessage("bye").catch(() => {});
  await client.close();
  assert.equal((await said).text, "bye");
  await left;
});

test("a glide sets off from where it is, and stops at its target", () => {
  const glide = new Glide(0.1);
  assert.equal(glide.at(0), null);
  glide.moveTo({ x: 0, name: "fox" }, 0);
  glide.moveTo({ x: 8, name: "fox" }, 1000);
  assert.deepEqual([990, 1025, 1050].map((now) => glide.at(now).x), [0, 2, 4]);
  glide.moveTo({ x: 0, name: "fox" }, 1050);
  assert.deepEqual([glide.at(1100), glide.at(9000).x], [{ x: 2, name: "fox" }, 0]);
  glide.jumpTo({ x: 5 });
  assert.deepEqual(glide.at(1051), { x: 5 });
});

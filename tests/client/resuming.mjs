// Views and reconnecting in the JavaScript client. Ada goes through the proxy; Bob, who is direct, is the witness.
// Usage: node resuming.mjs SCENARIO URL PROXY_URL. The test that runs this carries out the orders that it prints.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline/promises";
import { connect, resume } from "../../framework/reynard/client/reynard.js";

const [scenario, url, proxyUrl] = process.argv.slice(2);
const documents = JSON.parse(readFileSync(new URL("documents.json", import.meta.url), "utf-8"));
const replies = createInterface({ input: process.stdin });
const clients = [];

function order(...words) {
  console.log(JSON.stringify(words));
  return new Promise((resolve) => replies.once("line", resolve));
}

const nextEvent = (source, event) => new Promise((resolve) => source.on(event, resolve));
const untilState = (room, test) => new Promise((resolve) => room.onState((view) => test(view) && resolve()));
const refused = (promise, code) => assert.rejects(promise, { name: "Refusal", code });

async function reach(client, status) {
  while (client.status !== status) await nextEvent(client, "statusChanged");
}

async function goAway(client) {
  await order("proxy", "block");
  await reach(client, "reconnecting");
}

function record(source, method, ...names) {
  const heard = [];
  source[method](...names, (data) => heard.push(data));
  return heard;
}

async function seated(address, nick, options) {
  const client = await connect(address, options);
  clients.push(client);
  await client.login("archive", nick);
  const room = await client.joinMe();
  await untilState(room, () => true);
  return [client, room];
}

const scenarios = {
  async firefox_sits_out_a_long_outage_without_the_failed_sockets_that_it_would_punish() {
    if (!globalThis.document) Object.defineProperty(globalThis, "navigator", { value: { userAgent: "Firefox" } });
    Math.random = () => 0;
    let [sockets, polls] = [0, 0];
    class Counting extends WebSocket {
      number = ++sockets;
    }
    const [ada] = await seated(proxyUrl, "Ada", { WebSocket: Counting });
    const realFetch = fetch;
    const sixRounds = new Promise((resolve) => {
      globalThis.fetch = (...values) => realFetch(...values).finally(() => ++polls === 6 && resolve());
    });
    await goAway(ada);
    await sixRounds;
    assert.equal(sockets, 1 + 4);
    await order("proxy", "unblock");
    await reach(ada, "connected");
    assert.equal(ada.transport, "websocket");
  },

  async a_websocket_that_opens_and_swallows_frames_gives_way_to_polling() {
    const hasty = { connectTimeout: 1 };
    const [ada, room] = await seated(proxyUrl, "Ada", hasty);
    assert.equal(ada.transport, "websocket");
    // The server hears the greeting, and its answer is lost.
    await order("proxy", "swallowFrames", "toClient");
    await goAway(ada);
    const entered = room.call("enter", ["once"]);
    await order("proxy", "unblock");
    const [bob] = await seated(proxyUrl, "Bob", hasty);
    await entered;
    await order("proxy", "swallowFrames", "toClient", "toServer");
    const [cy] = await seated(proxyUrl, "Cy", hasty);
    assert.deepEqual([ada.transport, bob.transport, cy.transport], ["polling", "polling", "polling"]);
    assert.deepEqual(room.state.entries, ["once"]);
    // Node would wait for ever for the end of the sockets that were given up.
    await order("proxy", "cut");
  },

  async the_mirror_equals_the_view_and_listeners_hear_only_changes() {
    const [, room] = await seated(url, "Ada");
    const views = record(room, "onState");
    const paths = ["/you", "/document/a", "/document/a~1b", "/document/list/1/x", "/document/__proto__/polluted"];
    const heard = [...paths, "/document/constructor/name", "/entries/length"].map((at) => record(room, "onState", at));
    const stopped = [];
    room.onState("/document", (document) => stopped.push(document))();
    for (const document of documents) {
      await room.call("show", [JSON.stringify(document)]);
      assert.deepEqual(room.state, { you: "Ada", entries: [], document });
    }
    assert.deepEqual(views.map((view) => view.document), [null, ...documents]);
    const _ = undefined;
    assert.deepEqual(heard, [["Ada"], [_, 1, true, _], [_, 1, 2, _], [_, [], ["🦊"], _], [_, 1, 2, _], [_], [_]]);
    assert.deepEqual([stopped, {}.polluted], [[null], undefined]);
    assert.throws(() => room.onState("you", () => {}), /slash/);
  },

  async missed_messages_come_once_and_in_order_through_drop_after_drop() {
    const [[ada, room], [, witness]] = [await seated(proxyUrl, "Ada"), await seated(url, "Bob")];
    const entered = record(room, "onMessage", "entered");
    const [statuses, resets] = [record(ada, "on", "statusChanged"), record(ada, "on", "reset")];
    for (const turn of "ab") {
      const [away, back] = [nextEvent(witness, "userAway"), nextEvent(witness, "userBack")];
      await ada.request("ping");
      await order("proxy", "blackHole", "toClient");
      await witness.call("enter", [`${turn}1`]);
      await Promise.all([goAway(ada), away]);
      assert.equal(witness.users.get(ada.user.id).isAway, true);
      await witness.call("enter", [`${turn}2`]);
      await order("proxy", "unblock");
      await Promise.all([room.call("enter", [`${turn}3`]), back]);
      assert.equal(witness.users.get(ada.user.id).isAway, false);
    }
    const all = ["a1", "a2", "a3", "b1", "b2", "b3"];
    assert.deepEqual([entered, room.state.entries, resets], [all, all, []]);
    assert.deepEqual(statuses, ["reconnecting", "connected", "reconnecting", "connected"]);
  },

  async a_drop_in_mid_call_applies_it_once_whichever_half_was_lost() {
    const [[, room], [, witness]] = [await seated(proxyUrl, "Ada"), await seated(url, "Bob")];
    await order("proxy", "blackHole", "toClient");
    room.send("enter", ["sent"]);
    const answerLost = room.call("enter", ["answer lost"]);
    await untilState(witness, (view) => view.entries.length === 2);
    await order("proxy", "blackHole", "toServer");
    const requestLost = room.call("enter", ["request lost"]);
    await order("proxy", "cutAt", "lastRequest");
    await order("proxy", "cut");
    assert.deepEqual([await answerLost, await requestLost, await room.call("enter", ["last"])], [2, 3, 4]);
    assert.deepEqual(room.state.entries, ["sent", "answer lost", "request lost", "last"]);
  },

  async a_silent_connection_is_noticed_and_replaced() {
    const [, room] = await seated(proxyUrl, "Ada", { heartbeatInterval: 2 });
    await order("proxy", "blackHole");
    assert.equal(await room.call("enter", ["once"]), 1);
    await order("proxy", "cut");
  },

  async the_queue_is_bounded_and_keeps_its_order() {
    const [ada, room] = await seated(proxyUrl, "Ada", { maxQueuedRequests: 3 });
    const errors = record(ada, "on", "error");
    await goAway(ada);
    const first = room.call("enter", ["one"]);
    room.send("enter", ["two"]);
    const third = room.call("enter", ["three"]);
    await refused(room.call("enter", ["four"]), "busy");
    room.send("enter", ["five"]);
    await order("proxy", "unblock");
    assert.deepEqual([await first, await third, room.state.entries], [1, 3, ["one", "two", "three"]]);
    assert.deepEqual(errors.map((error) => error.code), ["busy"]);
  },

  async an_overflow_resets_the_same_room_object_and_renews_watches() {
    const [[ada, room], [bob, witness]] = [await seated(proxyUrl, "Ada"), await seated(url, "Bob")];
    for (const group of ["dens", "nests"]) await ada.getRoomList({ group, watch: true });
    await ada.getRoomList({ group: "nests", watch: false });
    const [entries, names] = [record(room, "onState", "/entries"), record(room, "onState", "/you")];
    const [joins, resets] = [record(ada, "on", "roomJoined"), record(ada, "on", "reset")];
    const membersAtReset = new Promise((resolve) => room.on("reset", () => resolve([...room.users.keys()])));
    await order("proxy", "blackHole", "toClient");
    const inFlight = refused(room.call("enter", ["in flight"]), "outcomeUnknown");
    await untilState(witness, (view) => view.entries.length);
    await goAway(ada);
    await witness.call("flood");
    await witness.leave();
    const queued = room.call("enter", ["queued"]);
    await order("proxy", "unblock");

    assert.deepEqual([await membersAtReset, await queued, await inFlight], [[ada.user.id], 2, undefined]);
    assert.equal(ada.room, room);
    assert.deepEqual([entries.at(-1), names, joins], [["in flight", "queued"], ["Ada"], []]);

    await ada.getRoomList();
    const changes = nextEvent(ada, "roomListChanged");
    await bob.createRoom("Nest", { group: "nests" });
    await bob.createRoom("Den", { group: "dens" });
    assert.deepEqual((await changes).added.map((each) => each.name), ["Den"]);

    // Counting has started afresh at both ends.
    const entered = record(room, "onMessage", "entered");
    await goAway(ada);
    await order("proxy", "unblock");
    await room.call("enter", ["later"]);
    assert.deepEqual([resets.length, entered], [1, ["later"]]);
  },

  async a_durable_room_rides_out_a_restart_and_the_others_are_left() {
    const [[ada, room], bob] = [await seated(url, "Ada"), await connect(url)];
    await bob.login("arena", "Bob");
    const left = nextEvent(await ada.joinRoom("Porch", { leave: false }), "roomLeft");
    await room.call("enter", ["before"]);
    await order("server", "kill");
    await reach(ada, "reconnecting");
    const queued = room.call("enter", ["during"]);
    await order("server", "start");
    assert.deepEqual([await queued, room.state.entries, await left], [2, ["before", "during"], { reason: "reset" }]);
    assert.deepEqual([ada.room === room, ada.rooms.size, room.me.name], [true, 1, "Ada"]);
    await reach(bob, "closed");
    assert.equal(bob.closeReason.code, "noSession");
  },

  async a_client_that_is_taken_over_does_not_fight_back() {
    const [first, second] = [await connect(url), await connect(url)];
    const { resumeToken } = await first.request("login", { zone: "archive" });
    const statuses = record(first, "on", "statusChanged");
    await Promise.all([second.request("resume", { resumeToken }), reach(first, "closed")]);
    assert.deepEqual([statuses, first.closeReason.code], [["closed"], "takenOver"]);
    await second.close();
  },

  async a_client_stops_trying_after_its_time_or_when_closed_or_logged_out() {
    const [ada, room] = await seated(proxyUrl, "Ada", { reconnectTimeout: 0.5 });
    const [[bob], [cy]] = [await seated(proxyUrl, "Bob"), await seated(proxyUrl, "Cy")];
    await cy.logout();
    await goAway(bob);
    await refused(room.call("enter", ["never"]), "connectionClosed");
    assert.deepEqual([ada.status, ada.closeReason.code, room.joined], ["closed", "reconnectTimeout", false]);
    assert.equal(cy.closeReason.code, "connectionLost");
    await Promise.all([refused(bob.call("enter", ["never"]), "connectionClosed"), bob.close()]);
    assert.deepEqual([bob.status, bob.closeReason], ["closed", null]);
    assert.equal(await resume(url), null);
  },
};

await scenarios[scenario]();
await Promise.all(clients.map((client) => client.close()));
replies.close();
console.log("passed");

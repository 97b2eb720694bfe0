// The JavaScript client against a real server. Usage: node scenarios.mjs SCENARIO URL SERVER_PID

import assert from "node:assert/strict";
import { connect, Refusal } from "../../framework/reynard/client/reynard.js";

const [scenario, url, serverPid] = process.argv.slice(2);

const nextEvent = (source, event) => new Promise((resolve) => source.on(event, resolve));
const refused = (promise, code) => assert.rejects(promise, (error) => error instanceof Refusal && error.code === code);
const names = (room) => [...room.users.values()].map((member) => member.name);

async function enter(nick, options) {
  const client = await connect(url, options);
  await client.login("arena", nick);
  return client;
}

async function dies(signal) {
  const client = await enter("Ada", { heartbeatInterval: 2, reconnect: false });
  const room = await client.joinMe();
  const statuses = [];
  client.on("statusChanged", (status) => statuses.push(status));
  const stalling = new Promise((resolve) => client.onMessage("stalling", resolve));
  const pending = client.call("stall");
  await stalling;
  process.kill(Number(serverPid), signal);
  try {
    await refused(pending, "connectionClosed");
  } finally {
    if (signal !== "SIGKILL") process.kill(Number(serverPid), "SIGKILL");
  }
  await refused(client.call("add"), "connectionClosed");
  const error = nextEvent(client, "error");
  client.send("add");
  assert.equal((await error).code, "connectionClosed");
  await client.close();
  assert.deepEqual([statuses, client.closeReason.code], [["closed"], "connectionLost"]);
  assert.deepEqual([client.user, client.room, room.joined], [null, null, false]);
}

const scenarios = {
  async half_an_emoji_in_a_key_leaves_no_call_unsettled() {
    const client = await enter("Ada");
    const refusal = await client.call("add", { ["🦊".slice(0, 1) + "\\ud800"]: 1 }).catch((error) => error);
    assert.match(refusal.message, /\ufffd\\ud800/);
    await client.close();
  },

  async calls_give_their_answer_or_throw_the_refusal() {
    const client = await enter("Zoë 🦊");
    assert.equal(client.user.name, "Zoë 🦊");
    assert.deepEqual(await Promise.all([client.call("add", { a: 1, b: 2 }), client.call("add", [3, 4])]), [3, 7]);
    await assert.rejects(client.call("refuse", {}, { ext: "referee" }), { code: "foul", message: "That is a foul." });
    await assert.rejects(client.call("add", [1n, 2n]), TypeError);
    assert.equal(await client.request("ping"), null);

    const error = nextEvent(client, "error");
    client.send("refuse");
    assert.equal((await error).code, "foul");

    const cutShort = refused(client.call("add", [1, 1]), "connectionClosed");
    await client.close();
    await cutShort;
    assert.deepEqual([client.status, client.closeReason], ["closed", null]);
  },

  async rooms_follow_who_enters_switches_and_leaves() {
    const [ada, bob] = [await enter("Ada"), await enter("Bob")];
    const hall = await ada.joinMe();
    const table = await ada.joinRoom("Table", { leave: false });
    assert.deepEqual([[...ada.rooms.keys()], ada.room.id, table.me.playerId], [[hall.id, table.id], table.id, 1]);

    await Promise.all([nextEvent(table, "userEntered"), bob.joinRoom(table.id, { asSpectator: true })]);
    assert.deepEqual([names(table), table.userCount, table.spectatorCount], [["Ada", "Bob"], 1, 1]);
    await Promise.all([nextEvent(table, "userSwitched"), bob.switchToPlayer()]);
    assert.deepEqual([table.users.get(bob.user.id).playerId, table.userCount, table.spectatorCount], [2, 2, 0]);
    assert.ok((await ada.switchToSpectator(table)).isSpectator && table.me.isSpectator);
    await Promise.all([nextEvent(table, "userLeft"), bob.leaveRoom()]);
    assert.deepEqual([names(table), bob.room], [["Ada"], null]);

    const [farewell] = await Promise.all([nextEvent(table, "roomLeft"), table.leave()]);
    assert.deepEqual([farewell, table.joined, ada.room.id], [{ reason: "left" }, false, hall.id]);

    const den = await ada.createRoom("Den", { password: "hush", group: "dens" });
    assert.deepEqual(await bob.getRoomList({ group: "dens" }), { rooms: [den], next: null });
    await refused(bob.joinRoom(den), "wrongPassword");
    assert.equal((await bob.joinRoom(den, { password: "hush" })).name, "Den");

    await ada.logout();
    assert.deepEqual([ada.user, ada.rooms.size, hall.joined], [null, 0, false]);
    await Promise.all([ada.close(), bob.close()]);
  },

  async listeners_hear_their_own_room_and_survive_one_that_throws() {
    const client = await enter("Ada");
    const hall = await client.joinRoom("Hall");
    await client.joinRoom("Garden", { leave: false });
    const [inHall, anywhere, logged] = [[], [], []];
    console.error = (_, error) => logged.push(error.message);
    hall.on("publicMessage", () => assert.fail("at once"));
    hall.on("publicMessage", async () => assert.fail("later"));
    hall.on("publicMessage", ({ text }) => inHall.push(text));
    const unsubscribe = client.on("publicMessage", ({ text }, room) => anywhere.push(`${text} in ${room.name}`));
    await hall.publicMessage("one");
    await client.publicMessage("two");
    unsubscribe();
    await client.publicMessage("three", { room: "Garden" });
    assert.deepEqual([inHall, anywhere, logged], [["one"], ["one in Hall", "two in Garden"], ["at once", "later"]]);

    const [whisper] = await Promise.all([nextEvent(client, "privateMessage"), client.privateMessage("Ada", "psst")]);
    assert.equal(whisper.text, "psst");
    await client.close();
  },

  async text_cut_in_the_middle_of_an_emoji_is_still_sent() {
    const client = await enter("Ada");
    const room = await client.joinMe();
    const [said] = await Promise.all([nextEvent(room, "publicMessage"), room.publicMessage("🦊🦊".slice(0, 3))]);
    assert.equal(said.text, "🦊\ufffd");
    await client.close();
  },

  async a_quiet_connection_is_pinged_and_kept() {
    let pinged;
    const twice = new Promise((resolve) => (pinged = resolve));
    let pings = 0;
    class Counting extends WebSocket {
      send(frame) {
        super.send(frame);
        const { id, op } = JSON.parse(frame);
        if (id && op === "ping" && ++pings === 2) pinged();
      }
    }
    const client = await enter("Ada", { WebSocket: Counting, heartbeatInterval: 2 });
    await twice;
    assert.equal(await client.call("add", [1, 1]), 2);
    await client.close();
  },

  async a_kicked_client_knows_why() {
    const client = await enter("Ada");
    client.send("kick");
    assert.equal(await nextEvent(client, "statusChanged"), "closed");
    assert.equal(client.closeReason.code, "kicked");
  },

  async a_stopped_server_is_told_from_one_that_cannot_be_reached() {
    const client = await enter("Ada", { reconnect: false });
    await refused(connect(`${url}/elsewhere`), "connectionFailed");
    process.kill(Number(serverPid), "SIGTERM");
    await nextEvent(client, "statusChanged");
    assert.equal(client.closeReason.code, "serverStopped");
    await refused(connect(url), "connectionFailed");
  },

  async pending_calls_fail_when_the_server_is_killed() {
    await dies("SIGKILL");
  },

  async pending_calls_fail_when_the_server_freezes() {
    await dies("SIGSTOP");
  },
};

await scenarios[scenario]();
console.log("passed");

// The features' requests, and what they change, in the JavaScript client.
// Usage: node features.mjs SCENARIO URL PROXY_URL. The test that runs this carries out the orders that it prints.

import assert from "node:assert/strict";
import { createInterface } from "node:readline/promises";
import { connect } from "../../framework/reynard/client/reynard.js";

const [scenario, url, proxyUrl] = process.argv.slice(2);
const replies = createInterface({ input: process.stdin });
const clients = [];

function order(...words) {
  console.log(JSON.stringify(words));
  return new Promise((resolve) => replies.once("line", resolve));
}

const nextEvent = (source, event) => new Promise((resolve) => source.on(event, resolve));
const refused = (promise, code) => assert.rejects(promise, { name: "Refusal", code });

async function open(address = url) {
  const client = await connect(address);
  clients.push(client);
  return client;
}

async function registered(nick, address) {
  const client = await open(address);
  assert.equal(await client.register("club", nick, "password"), client.user);
  await client.joinMe();
  return client;
}

async function promote(name) {
  const root = await open();
  await root.login("club", "Root", { password: "password" });
  await root.setRole(name, "moderator");
}

async function missChanges(chatter) {
  const [ada, bob] = [await registered("Ada", proxyUrl), await registered("Bob")];
  const den = await bob.joinRoom(await bob.createRoom("Den"));
  await den.setRoomVariables({ old: 1 });
  const [room, token] = [await ada.joinRoom("Den"), ada.token];
  let wasReset = false;
  ada.on("reset", () => (wasReset = true));

  // The server takes this request, but Ada does not hear of it.
  await order("proxy", "blackHole", "toClient");
  const setting = ada.setUserVariables({ hat: "red" }).catch(() => {});
  await nextEvent(bob, "userVariables");
  await Promise.all([nextEvent(ada, "statusChanged"), order("proxy", "block")]);
  await den.setRoomVariables({ old: null, new: 2 });
  await den.changeRoom({ isLocked: true, maxUsers: 7 });
  await bob.setUserVariables({ hat: "blue" });
  await promote("Ada");
  for (let count = 0; count < chatter; count++) await den.publicMessage("x".repeat(2000));
  await Promise.all([nextEvent(ada, "statusChanged"), order("proxy", "unblock"), setting]);
  await ada.request("ping");

  assert.deepEqual([wasReset, ada.room === room, ada.token, ada.user.role], [chatter > 0, true, token, "moderator"]);
  assert.deepEqual([room.variables, room.isLocked, room.maxUsers], [{ new: 2 }, true, 7]);
  assert.deepEqual([ada.variables, room.users.get(bob.user.id).variables], [{ hat: "red" }, { hat: "blue" }]);
  await bob.request("ping");
  assert.deepEqual([den.users.get(ada.user.id).isAway, den.users.get(ada.user.id).variables], [false, { hat: "red" }]);
}

const scenarios = {
  async the_token_follows_logins_passwords_and_revocations() {
    const ada = await registered("Ada");
    const first = ada.token;
    await ada.logout();
    assert.equal(ada.token, null);
    assert.deepEqual([(await ada.login("club", "", { token: first })).role, ada.token], ["user", first]);

    const second = await ada.changePassword("password", "new password");
    await assert.rejects(ada.revokeToken(first), TypeError);
    await ada.revokeToken({ token: first });
    await ada.close();
    assert.equal(ada.token, second);

    const again = await open();
    await again.login("club", "", { token: second });
    assert.deepEqual([await again.revokeToken(), again.token], [undefined, null]);
    await refused((await open()).login("club", "", { token: second }), "badToken");
  },

  async variables_of_any_name_are_mirrored_in_every_shared_room() {
    const [ada, bob] = [await registered("Ada"), await registered("Bob")];
    const hall = bob.room;
    const den = await ada.joinRoom(await ada.createRoom("Den"), { leave: false });
    const bobsDen = await bob.joinRoom("Den", { leave: false });
    const [before, seen] = [hall.users.get(ada.user.id), []];
    hall.on("userVariables", () => seen.push(bobsDen.users.get(ada.user.id).variables));

    const odd = JSON.parse('{"__proto__": {"isOdd": true}, "hat": [1, null]}');
    await ada.setUserVariables({ ...odd, mood: "calm" });
    await ada.setUserVariables({ mood: null });
    await den.setRoomVariables({ topic: "Foxes", level: 0 }, { isPrivate: true });
    await ada.setRoomVariables({ topic: null }, { room: den });
    const heard = nextEvent(bobsDen, "objectMessage");
    await den.objectMessage([7], { to: ["Bob"] });
    const { object } = await heard;
    assert.deepEqual([object, seen], [[7], [{ ...odd, mood: "calm" }, odd]]);
    assert.deepEqual([ada.variables, den.me.variables, hall.users.get(ada.user.id).variables], [odd, odd, odd]);
    assert.deepEqual([before.variables, hall.variables, bobsDen.variables], [{}, { map: "harbour" }, { level: 0 }]);
    assert.equal((await bob.findRooms({ level: 0 }, { hasSpace: true })).rooms[0].name, "Den");
  },

  async friends_invitations_matches_and_moderation() {
    const [ada, bob] = [await registered("Ada"), await registered("Bob")];
    await ada.setProfile({ motto: "Onward", email: "ada@example.invalid" });
    assert.deepEqual((await bob.finger({ name: "Ada" })).profile, { motto: "Onward" });
    await ada.addFriend("Bob");
    await bob.answerFriendRequest("Ada", true);
    assert.equal((await ada.getFriends()).friends[0].isOnline, true);

    const den = await ada.joinRoom(await ada.createRoom("Den", { extension: "race" }));
    await den.changeRoom({ isLocked: true });
    assert.deepEqual([den.isLocked, den.ownerId], [true, ada.user.id]);
    assert.equal(await bob.answerInvitation((await den.invite("Bob")).id, false), null);
    assert.equal(await bob.answerInvitation((await den.invite("Bob")).id, true), bob.room);
    await Promise.all([nextEvent(bob, "roomLeft"), den.kickFromRoom("Bob")]);

    assert.equal(await ada.quickJoin("race"), ada.room);
    const race = await bob.quickJoin("race");
    await Promise.all([nextEvent(ada, "ratingChanged"), ada.call("win")]);
    assert.deepEqual((await ada.getLeaderboard()).entries.map(({ rating }) => rating), [1016, 984]);
    assert.deepEqual((await ada.getScores({ select: "around" })).me, { rank: 1, key: ada.user.key, name: "Ada", score: 12.5 });

    await Promise.all([nextEvent(race, "roleChanged"), nextEvent(ada, "roleChanged"), promote("Ada")]);
    assert.deepEqual([ada.user.role, race.users.get(ada.user.id).role], ["moderator", "moderator"]);
    await Promise.all([nextEvent(bob, "announcement"), ada.room.announce("Hush")]);
    const ban = await ada.ban("Bob", { reason: "Loud", seconds: 60 });
    assert.deepEqual((await ada.getSanctions()).sanctions, [ban]);
    await ada.liftSanction(ban.id);
  },

  async a_registered_session_catches_up() {
    await missChanges(0);
  },

  async a_reset_brings_what_changed_meanwhile() {
    await missChanges(3);
  },
};

await scenarios[scenario]();
await Promise.all(clients.map((client) => client.close()));
replies.close();
console.log("passed");

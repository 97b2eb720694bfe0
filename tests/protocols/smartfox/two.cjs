// Scenarios for the vendor's own 2X client. Usage: node two.cjs CARRIER PORT SCENARIO
const assert = require("node:assert/strict");
const { carriers, heard } = require("./carriers.cjs");

const [carrier, port, scenario] = process.argv.slice(2);
globalThis.WebSocket = carriers[carrier];
const SFS = require("sfs2x-api");

/** A client that keeps every event, so that a scenario can wait for one that has come already. */
class Player {
  static async connect() {
    const player = new Player();
    player.sfs.connect();
    assert.equal((await player.next("connection")).success, true);
    return player;
  }

  static async enter(name, room, zone = "chat") {
    const player = await Player.connect();
    await player.ask(new SFS.LoginRequest(name, "", null, zone), "login");
    if (room) await player.join(room);
    return player;
  }

  constructor() {
    this.sfs = new SFS.SmartFox({ host: "127.0.0.1", port: Number(port), useSSL: false });
    this.events = [];
    for (const type of [...Object.values(SFS.SFSEvent), ...Object.values(SFS.SFSBuddyEvent)]) {
      this.sfs.addEventListener(type, (event) => (this.events.push({ ...event, type }), this.wake?.()), this);
    }
  }

  async next(type, fits = () => true) {
    const timer = setTimeout(() => assert.fail(`No ${type} among ${this.events.map((each) => each.type)}`), 15_000);
    for (;;) {
      const index = this.events.findIndex((event) => event.type === type && fits(event));
      if (index >= 0) return clearTimeout(timer), this.events.splice(index, 1)[0];
      await new Promise((resolve) => (this.wake = resolve));
    }
  }

  ask(request, type, fits) {
    this.sfs.send(request);
    return this.next(type, fits);
  }

  async join(...args) {
    return (await this.ask(new SFS.JoinRoomRequest(...args), "roomJoin")).room;
  }

  async message(cmd) {
    return (await this.next("extensionResponse", (event) => event.cmd === cmd)).params;
  }

  call(cmd, params, answer = cmd) {
    this.sfs.send(new SFS.ExtensionRequest(cmd, params));
    return this.message(answer);
  }
}

function object(...members) {
  const made = new SFS.SFSObject();
  for (const [type, key, value] of members) made[`put${type}`](key, value);
  return made;
}

const names = (things) => things.map((each) => each.name).sort();
const EVERY_TYPE = [
  ["Bool", true], ["Byte", 200], ["Short", -300], ["Int", 70_000], ["Long", 2 ** 40], ["Float", 1.5], ["Double", 0.1],
  ["UtfString", "é日😀\0"], ["Text", "long ".repeat(400)], ["BoolArray", [true, false]],
  ["ByteArray", new Uint8Array([0, 255])], ["ShortArray", [1, -2]], ["IntArray", [70_000]], ["LongArray", [2 ** 40]],
  ["FloatArray", [1.5]], ["DoubleArray", [0.1]], ["UtfStringArray", ["a", "日"]],
];

function everyType() {
  const list = new SFS.SFSArray();
  list.addShort(7);
  const made = object(...EVERY_TYPE.map(([type, value]) => [type, type, value]), ["SFSArray", "list", list]);
  made.putNull("nothing");
  return made;
}

const scenarios = {
  async logins_and_their_errors() {
    const ann = await Player.enter("ann");
    assert.deepEqual([ann.sfs.mySelf.name, ann.sfs.mySelf.isGuest], ["ann", true]);
    assert.deepEqual(names(ann.sfs.getRoomList()), ["Duel", "Hall", "Limbo"]);
    const other = await Player.connect();
    const fail = (...args) => other.ask(new SFS.LoginRequest(...args), "loginError");
    assert.equal((await fail("x", "", null, "nowhere")).errorCode, 1);
    assert.match((await fail("ann", "", null, "chat")).errorMessage, /ann.*chat/);
    assert.equal((await fail("Secret", "barley", null, "chat")).errorCode, 3);
    assert.equal((await fail("doomed", "", null, "chat")).errorMessage, "No, after all.");
    assert.equal((await fail("Argon", "", null, "plain")).errorCode, 3);
    assert.match((await fail("Argon", "correct horse", null, "plain")).errorMessage, /hash/);
    await other.ask(new SFS.LoginRequest("Secret", "sesame", object(["Int", "token", 3]), "chat"), "login");
    assert.equal((await other.message("params")).getInt("token"), 3);
    await other.ask(new SFS.LogoutRequest(), "logout");
    const inTheClear = object(["UtfString", "password", "correct horse"]);
    const { user, data } = await other.ask(new SFS.LoginRequest("Argon", "", inTheClear, "plain"), "login");
    assert.deepEqual([user.isStandardUser, other.sfs.getRoomList()], [true, []]);
    await other.ask(new SFS.LogoutRequest(), "logout");
    await other.ask(new SFS.LoginRequest("", "", data, "plain"), "login");
    assert.equal(other.sfs.mySelf.name, "Argon");
    other.sfs.enableLagMonitor(true, 1);
    await other.next("pingPong");
  },

  async joining_leaving_and_switching() {
    const ann = await Player.enter("ann", "Hall");
    const bob = await Player.enter("bob", "Hall");
    assert.equal((await ann.next("userEnterRoom")).user.name, "bob");
    assert.deepEqual(names(bob.sfs.lastJoinedRoom.getUserList()), ["ann", "bob"]);
    const fail = async (...args) => (await bob.ask(new SFS.JoinRoomRequest(...args), "roomJoinError")).errorCode;
    assert.deepEqual([await fail("Cellar"), await fail("Duel", "no"), await fail("Hall")], [22, 21, 19]);
    await ann.join("Duel", "pw");
    assert.equal((await bob.next("userExitRoom")).user.name, "ann");
    assert.deepEqual([names(ann.sfs.getJoinedRooms()), ann.sfs.mySelf.getPlayerId(ann.sfs.lastJoinedRoom)], [["Duel"], 1]);
    await bob.next("userCountChange", ({ room, uCount }) => room.name === "Duel" && uCount === 1);
    assert.equal(await fail("Duel", "pw"), 20);
    const duel = await bob.join("Duel", "pw", -1, true);
    assert.deepEqual([names(bob.sfs.getJoinedRooms()), bob.sfs.mySelf.isSpectatorInRoom(duel)], [["Duel", "Hall"], true]);
    assert.equal((await bob.ask(new SFS.SpectatorToPlayerRequest(duel), "spectatorToPlayerError")).errorCode, 32);
    await ann.ask(new SFS.PlayerToSpectatorRequest(), "playerToSpectator");
    assert.equal((await bob.ask(new SFS.SpectatorToPlayerRequest(duel), "spectatorToPlayer")).playerId, 1);
    assert.equal((await ann.next("spectatorToPlayer")).user.name, "bob");
    bob.sfs.send(new SFS.ExtensionRequest("score", null, duel));
    await ann.next("extensionResponse", ({ cmd, params }) => cmd === "state" && params.getInt("points") === 1);
    await bob.ask(new SFS.LeaveRoomRequest(duel), "userExitRoom", ({ user }) => user.isItMe);
    assert.deepEqual(names(bob.sfs.getJoinedRooms()), ["Hall"]);
    await ann.join("Hall");
    bob.sfs.disconnect();
    await ann.next("userExitRoom", ({ user, room }) => user.name === "bob" && room.name === "Hall");
  },

  async chat_of_every_kind() {
    const [ann, bob, mod] = [await Player.enter("ann", "Hall"), await Player.enter("bob", "Hall"), await Player.enter("Mod")];
    ann.sfs.send(new SFS.PublicMessageRequest("<b>é日😀", object(["Short", "colour", 3])));
    for (const player of [ann, bob]) {
      const { sender, message, data, room } = await player.next("publicMessage");
      assert.deepEqual([sender.name, message, data.getShort("colour"), room.name], ["ann", "<b>é日😀", 3, "Hall"]);
    }
    mod.sfs.send(new SFS.PrivateMessageRequest("psst", ann.sfs.mySelf.id));
    for (const player of [ann, mod]) {
      const { sender, message } = await player.next("privateMessage");
      assert.deepEqual([sender.name, message], ["Mod", "psst"]);
    }
    const toZone = new SFS.MessageRecipientMode(SFS.MessageRecipientMode.TO_ZONE, null);
    mod.sfs.send(new SFS.ModeratorMessageRequest("Behave", toZone));
    assert.equal((await bob.next("moderatorMessage")).sender.name, "Mod");
    const toHall = new SFS.MessageRecipientMode(SFS.MessageRecipientMode.TO_ROOM, mod.sfs.getRoomByName("Hall"));
    mod.sfs.send(new SFS.ModeratorMessageRequest("Hush", toHall));
    await ann.next("moderatorMessage", ({ message }) => message === "Hush");
    assert.match((await ann.ask(new SFS.PublicMessageRequest("x".repeat(3000)), "adminMessage")).message, /2000/);
    await ann.join("Limbo");
    await bob.join("Limbo");
    ann.sfs.send(new SFS.PublicMessageRequest("Anybody?"));
    assert.equal((await bob.next("publicMessage")).sender.name, "ann");
    bob.sfs.send(new SFS.ExtensionRequest("expel"));
    assert.equal((await bob.next("adminMessage")).message, "Off you go.");
    assert.equal((await bob.next("connectionLost")).reason, SFS.ClientDisconnectionReason.KICK);
  },

  async values_keep_their_types() {
    const [ann, bob] = [await Player.enter("ann", "Hall"), await Player.enter("bob", "Hall")];
    ann.sfs.send(new SFS.ObjectMessageRequest(everyType()));
    const { message } = await bob.next("objectMessage");
    for (const [type, value] of EVERY_TYPE) assert.deepEqual(message[`get${type}`](type), value, type);
    assert.deepEqual([message.getSFSArray("list").getShort(0), message.isNull("nothing")], [7, true]);
    const echoed = await ann.call("echo", object(["SFSObject", "value", everyType()]));
    assert.deepEqual([echoed.getInt("Short"), echoed.getLong("Long"), echoed.getDouble("Float")], [-300, 2 ** 40, 1.5]);
    assert.equal(echoed.getSFSArray("UtfStringArray").getUtfString(1), "日");
    const data = object(["Int", "x", 5], ["IntArray", "path", [1, 2]], ["Int", "speed", 2]);
    const shout = (data, answer) => ann.call("shout", object(["UtfString", "name", "typed"], ["SFSObject", "data", data]), answer);
    const typed = await shout(data, "typed");
    assert.deepEqual([typed.getShort("x"), typed.getIntArray("path"), typed.getFloat("speed")], [5, [1, 2], 2]);
    assert.match((await shout(object(["Int", "x", 70_000]), "error")).getUtfString("message"), /does not fit/);
    const long = "word ".repeat(10_000);
    assert.equal((await ann.call("echo", object(["Text", "value", long]))).getText("value"), long);
  },

  async variables() {
    const [ann, bob] = [await Player.enter("ann", "Hall"), await Player.enter("bob", "Hall")];
    const pet = object(["Byte", "age", 3]);
    const values = { name: "é", on: true, level: 4, speed: 0.5, pet };
    ann.sfs.send(new SFS.SetUserVariablesRequest(Object.entries(values).map((pair) => new SFS.SFSUserVariable(...pair))));
    for (const player of [ann, bob]) {
      const { user } = await player.next("userVariablesUpdate");
      assert.deepEqual(["name", "on", "level", "speed"].map((name) => user.getVariable(name).value), ["é", true, 4, 0.5]);
      assert.equal(user.getVariable("pet").value.getByte("age"), 3);
    }
    const secret = new SFS.SFSUserVariable("secret", 1);
    secret.isPrivate = true;
    ann.sfs.send(new SFS.SetUserVariablesRequest([secret]));
    assert.match((await ann.message("error")).getUtfString("message"), /private/);
    const mine = new SFS.SFSRoomVariable("mine", "ann's");
    mine.isPrivate = true;
    ann.sfs.send(new SFS.SetRoomVariablesRequest([mine]));
    const { room } = await bob.next("roomVariablesUpdate");
    assert.deepEqual([room.getVariable("mine").isPrivate, room.getVariable("topic").value], [true, "hi"]);
    bob.sfs.send(new SFS.SetRoomVariablesRequest([new SFS.SFSRoomVariable("mine", "bob's")]));
    assert.equal((await bob.message("error")).getUtfString("code"), "notAllowed");
    const cy = await Player.enter("cy", "Hall");
    assert.equal(cy.sfs.lastJoinedRoom.getUserByName("ann").getVariable("level").value, 4);
    ann.sfs.send(new SFS.LeaveRoomRequest());
    await bob.next("roomVariablesUpdate");
    assert.equal(room.containsVariable("mine"), false);
  },

  async data_that_does_not_fit_spares_the_room() {
    const ann = await Player.enter("ann", "Hall");
    ann.sfs.send(new SFS.SetUserVariablesRequest([new SFS.SFSUserVariable("pet", object(["Int", "age", 1000]))]));
    await ann.call("scribble");
    const hall = (await Player.enter("bob", "Hall")).sfs.lastJoinedRoom;
    assert.equal(hall.getUserByName("ann").getVariable("pet").value.getInt("age"), 1000);
    assert.deepEqual(hall.getUserByName("ann").getVariable("notes").value.getKeysArray(), ["日".repeat(85)]);
    const tooMany = object(["BoolArray", "value", Array(40_000).fill(true)]);
    assert.match((await ann.call("echo", tooMany, "error")).getUtfString("message"), /does not fit/);
  },

  async making_rooms_and_watching_groups() {
    const [ann, bob] = [await Player.enter("ann", "Hall"), await Player.enter("bob")];
    const settings = Object.assign(new SFS.RoomSettings("Den"), { isGame: true, maxUsers: 2, maxSpectators: 3, password: "pw" });
    settings.variables = [new SFS.SFSRoomVariable("map", "ice")];
    settings.extension = new SFS.RoomExtension("ext", "Duel.java");
    const { room } = await ann.ask(new SFS.CreateRoomRequest(settings, true, ann.sfs.lastJoinedRoom), "roomJoin");
    assert.deepEqual([room.getVariable("map").value, room.maxSpectators, names(ann.sfs.getJoinedRooms())], ["ice", 3, ["Den"]]);
    assert.equal((await ann.message("state")).getInt("points"), 0);
    assert.equal((await bob.next("roomAdd")).room.isPasswordProtected, true);
    assert.equal((await bob.ask(new SFS.CreateRoomRequest(new SFS.RoomSettings("Den")), "roomCreationError")).errorCode, 12);
    ann.sfs.send(new SFS.LeaveRoomRequest());
    for (const player of [ann, bob]) assert.equal((await player.next("roomRemove")).room.name, "Den");
    const { newRooms } = await bob.ask(new SFS.SubscribeRoomGroupRequest("upstairs"), "roomGroupSubscribe");
    assert.deepEqual(names(newRooms), ["Attic"]);
    await ann.join("Attic");
    await bob.next("userCountChange", ({ room }) => room.name === "Attic");
    await bob.ask(new SFS.UnsubscribeRoomGroupRequest("upstairs"), "roomGroupUnsubscribe");
    assert.equal(bob.sfs.getRoomByName("Attic") ?? null, null);
  },

  async requests_outside_the_set_get_an_error() {
    const mod = await Player.enter("Mod", "Hall");
    const hall = mod.sfs.lastJoinedRoom;
    const anyRoom = new SFS.MatchExpression("x", SFS.BoolMatch.EQUALS, true);
    for (const [request, event] of [
      [new SFS.ChangeRoomNameRequest(hall, "Foyer"), "roomNameChangeError"],
      [new SFS.ChangeRoomPasswordStateRequest(hall, "pw"), "roomPasswordStateChangeError"],
      [new SFS.ChangeRoomCapacityRequest(hall, 5, 0), "roomCapacityChangeError"],
      [new SFS.InitBuddyListRequest(), "buddyError"],
      [new SFS.QuickJoinGameRequest(anyRoom, ["default"]), "roomJoinError"],
      [new SFS.QuickJoinOrCreateRoomRequest(anyRoom, ["default"], new SFS.RoomSettings("Q")), "roomJoinError"],
      [new SFS.CreateSFSGameRequest(new SFS.SFSGameSettings("G")), "roomCreationError"],
    ]) {
      assert.match((await mod.ask(request, event)).errorMessage, /does not support/);
    }
    for (const request of [new SFS.FindRoomsRequest(anyRoom), new SFS.FindUsersRequest(anyRoom), new SFS.KickUserRequest(9)]) {
      mod.sfs.send(request);
      assert.match((await mod.message("error")).getUtfString("message"), /does not support/);
    }
    assert.equal((await mod.call("nonsense", null, "error")).getUtfString("code"), "unknownCommand");
    const guest = await Player.enter("guest", null, "hotel");
    guest.sfs.send(new SFS.LogoutRequest());
    assert.deepEqual([(await guest.message("error")).getUtfString("cmd"), guest.sfs.mySelf.name], ["logout", "guest"]);
  },

  async the_pixel_board() {
    const players = [await Player.enter("ann", null, "pixel"), await Player.enter("bob", null, "pixel")];
    for (const player of players) {
      assert.equal((await player.message("logOK")).getInt("id"), player.sfs.mySelf.id);
      assert.equal((await player.ask(new SFS.ExtensionRequest("jme"), "roomJoin")).room.name, "AutoRoom_1");
    }
    const [ann, bob] = players;
    ann.sfs.send(new SFS.ExtensionRequest("upd", object(["Bool", "on", true], ["Byte", "x", 3], ["Short", "y", 1]), ann.sfs.lastJoinedRoom));
    const drawn = await bob.message("upd");
    assert.deepEqual([drawn.getBool("on"), drawn.getInt("x"), drawn.getInt("y")], [true, 3, 1]);
    assert.equal((await bob.call("grid")).getUtfString("cells").indexOf("1"), 35);
  },
};

scenarios[scenario]().then(() => process.stdout.write(["passed", ...heard].join("\n"), () => process.exit(0)));

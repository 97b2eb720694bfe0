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
    assert.match((await fail("Argon", "correct horse", null, "plain")).errorMessage, /PutUtfString\("password", password\)/);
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

  async buddies() {
    const [ann, bob] = [await Player.enter("Ann"), await Player.enter("Bob")];
    for (const player of [ann, bob]) assert.deepEqual((await player.ask(new SFS.InitBuddyListRequest(), "buddyListInit")).buddyList, []);
    assert.deepEqual(ann.sfs.buddyManager.getBuddyStates(), ["Available", "Away", "Occupied"]);
    assert.equal((await ann.ask(new SFS.AddBuddyRequest("Nobody"), "buddyError")).errorCode, 28);
    ann.sfs.send(new SFS.AddBuddyRequest("Bob"));
    const asking = (await bob.next("buddyAdd")).buddy;
    assert.deepEqual([asking.name, asking.isTemp, asking.isOnline], ["Ann", true, false]);
    assert.equal((await bob.ask(new SFS.AddBuddyRequest("Ann"), "buddyAdd")).buddy.isTemp, false);
    const { buddy } = await ann.next("buddyAdd");
    assert.deepEqual([buddy.id, buddy.isOnline], [bob.sfs.mySelf.id, true]);
    const variables = [[SFS.ReservedBuddyVariables.BV_STATE, "Away"], ["mood", 3]].map((pair) => new SFS.SFSBuddyVariable(...pair));
    assert.equal((await bob.ask(new SFS.SetBuddyVariablesRequest(variables), "buddyVariablesUpdate")).isItMe, true);
    await ann.next("buddyVariablesUpdate");
    assert.deepEqual([buddy.state, buddy.getVariable("mood").value], ["Away", 3]);
    ann.sfs.send(new SFS.BuddyMessageRequest("rude boy", buddy, object(["Short", "n", 2])));
    const heard = await bob.next("buddyMessage");
    assert.deepEqual([heard.buddy.name, heard.message, heard.data.getShort("n")], ["Ann", "**** boy", 2]);
    assert.equal((await ann.next("buddyMessage")).isItMe, true);
    for (const isOnline of [false, true]) {
      await bob.ask(new SFS.GoOnlineRequest(isOnline), "buddyOnlineStateChange");
      await ann.next("buddyOnlineStateChange");
      assert.deepEqual([bob.sfs.buddyManager.getMyOnlineState(), buddy.isOnline], [isOnline, isOnline]);
    }
    for (const isBlocked of [true, false]) {
      assert.equal((await bob.ask(new SFS.BlockBuddyRequest("Ann", isBlocked), "buddyBlock")).buddy.isBlocked, isBlocked);
      assert.equal((await ann.next("buddyOnlineStateChange")).buddy.isOnline, !isBlocked);
    }
    bob.sfs.disconnect();
    await ann.next("buddyOnlineStateChange");
    assert.deepEqual([buddy.isOnline, buddy.state, buddy.containsVariable("mood")], [false, "Away", false]);
    const again = await Player.enter("Bob");
    assert.deepEqual(names((await again.ask(new SFS.InitBuddyListRequest(), "buddyListInit")).buddyList), ["Ann"]);
    await ann.ask(new SFS.RemoveBuddyRequest("Bob"), "buddyRemove");
    assert.equal((await again.next("buddyRemove")).buddy.name, "Ann");
  },

  async invitations() {
    const [ann, bob] = [await Player.enter("ann", "Hall"), await Player.enter("bob", "Hall")];
    for (const reply of [SFS.InvitationReply.REFUSE, SFS.InvitationReply.ACCEPT]) {
      ann.sfs.send(new SFS.InviteUsersRequest([bob.sfs.mySelf], 20, object(["Short", "stake", 5])));
      const { invitation } = await bob.next("invitation");
      assert.deepEqual([invitation.inviter.name, invitation.secondsForAnswer, invitation.params.getShort("stake")], ["ann", 20, 5]);
      bob.sfs.send(new SFS.InvitationReplyRequest(invitation, reply, object(["Byte", "why", 1])));
      const answer = await ann.next("invitationReply");
      assert.deepEqual([answer.invitee.name, answer.reply, answer.data.getByte("why")], ["bob", reply, 1]);
      assert.equal((await bob.ask(new SFS.InvitationReplyRequest(invitation, reply), "invitationReplyError")).errorCode, 42);
    }
    ann.sfs.send(new SFS.JoinRoomInvitationRequest(await ann.join("Duel", "pw"), ["bob"], null, 30, true));
    const { invitation } = await bob.next("invitation");
    assert.deepEqual([invitation.inviter.name, invitation.params.getUtfString("roomName")], ["ann", "Duel"]);
    const { room } = await bob.ask(new SFS.InvitationReplyRequest(invitation, SFS.InvitationReply.ACCEPT), "roomJoin");
    assert.deepEqual([room.name, bob.sfs.mySelf.isSpectatorInRoom(room)], ["Duel", true]);
  },

  async games() {
    const [ann, bob, cy] = await Promise.all(["ann", "bob", "cy"].map((name) => Player.enter(name, "Hall")));
    await bob.ask(new SFS.SetUserVariablesRequest([new SFS.SFSUserVariable("rank", 5)]), "userVariablesUpdate");
    const playerMatchExpression = new SFS.MatchExpression("rank", SFS.NumberMatch.GREATER_THAN, 3);
    const variables = [new SFS.SFSRoomVariable("map", "ice")];
    const open = Object.assign(new SFS.SFSGameSettings("Open"), { maxSpectators: 1, notifyGameStarted: true, playerMatchExpression, variables });
    const { room } = await ann.ask(new SFS.CreateSFSGameRequest(open), "roomJoin");
    assert.deepEqual([room.isGame, room.getVariable("$GS").value, names(ann.sfs.getJoinedRooms())], [true, false, ["Open"]]);
    const onMap = (map) => new SFS.MatchExpression("map", SFS.StringMatch.EQUALS, map);
    assert.equal((await cy.ask(new SFS.JoinRoomRequest("Open"), "roomJoinError")).errorCode, 40);
    assert.equal((await cy.ask(new SFS.QuickJoinGameRequest(onMap("ice"), ["default"]), "roomJoinError")).errorCode, 41);
    await cy.join("Open", null, -1, true);
    assert.match((await cy.ask(new SFS.SpectatorToPlayerRequest(), "spectatorToPlayerError")).errorMessage, /conditions/);
    assert.equal((await bob.ask(new SFS.QuickJoinGameRequest(onMap("sand"), ["default"]), "roomJoinError")).errorCode, 41);
    await bob.ask(new SFS.QuickJoinGameRequest(onMap("ice"), [room]), "roomJoin");
    await ann.next("roomVariablesUpdate");
    assert.equal(room.getVariable("$GS").value, true);

    const closed = { isPublic: false, minPlayersToStartGame: 3, invitedPlayers: [bob.sfs.mySelf], searchableRooms: ["default"] };
    await ann.ask(new SFS.CreateSFSGameRequest(Object.assign(new SFS.SFSGameSettings("Closed"), closed)), "roomJoin");
    assert.equal((await cy.ask(new SFS.JoinRoomRequest("Closed"), "roomJoinError")).errorCode, 22);
    for (const player of [bob, cy]) {
      const { invitation } = await player.next("invitation");
      assert.equal((await player.ask(new SFS.InvitationReplyRequest(invitation, 0), "roomJoin")).room.isHidden, true);
    }
    await cy.ask(new SFS.LeaveRoomRequest(), "roomRemove", ({ room }) => room.name === "Closed");

    for (const groupId of ["tables", "duel"]) {
      const settings = Object.assign(new SFS.RoomSettings("Table"), { groupId, variables });
      const request = () => new SFS.QuickJoinOrCreateRoomRequest(onMap("ice"), [groupId], settings);
      const [first, second] = await Promise.all([ann, bob].map((player) => player.ask(request(), "roomJoin")));
      assert.deepEqual([first.room.id, first.room.groupId], [second.room.id, groupId]);
    }
    assert.equal((await bob.message("state")).getInt("points"), 0);
  },

  async finding_rooms_and_users() {
    const [ann, bob] = [await Player.enter("ann", "Hall"), await Player.enter("bob", "Hall")];
    await bob.ask(new SFS.SetUserVariablesRequest([new SFS.SFSUserVariable("pet", object(["Int", "age", 3]))]), "userVariablesUpdate");
    const topical = () => new SFS.MatchExpression("topic", SFS.StringMatch.STARTS_WITH, "h");
    const rooms = async (...args) => names((await ann.ask(new SFS.FindRoomsRequest(...args), "roomFindResult")).rooms);
    assert.deepEqual(await rooms(topical()), ["Hall"]);
    assert.deepEqual(await rooms(topical().or(SFS.RoomProperties.IS_GAME, SFS.BoolMatch.EQUALS, true)), ["Duel", "Hall"]);
    assert.deepEqual(await rooms(new SFS.MatchExpression(SFS.RoomProperties.USER_COUNT, SFS.NumberMatch.EQUALS, 0), "upstairs", 1), ["Attic"]);
    const older = new SFS.MatchExpression("pet.age", SFS.NumberMatch.GREATER_THAN, 2);
    for (const where of [null, "default", ann.sfs.lastJoinedRoom]) {
      assert.deepEqual(names((await ann.ask(new SFS.FindUsersRequest(older, where), "userFindResult")).users), ["bob"]);
    }
  },

  async changing_a_room() {
    const [ann, bob] = [await Player.enter("ann"), await Player.enter("bob")];
    const settings = Object.assign(new SFS.RoomSettings("Den"), { isGame: true });
    const [{ room }, { room: listed }] = [await ann.ask(new SFS.CreateRoomRequest(settings), "roomAdd"), await bob.next("roomAdd")];
    const changes = (room) => [
      [new SFS.ChangeRoomNameRequest(room, "Lair"), "roomNameChange"],
      [new SFS.ChangeRoomPasswordStateRequest(room, "pw"), "roomPasswordStateChange"],
      [new SFS.ChangeRoomCapacityRequest(room, 3, 2), "roomCapacityChange"],
    ];
    for (const [request, event] of changes(room)) await Promise.all([ann.ask(request, event), bob.next(event)]);
    assert.deepEqual([listed.name, listed.isPasswordProtected, listed.maxUsers, listed.maxSpectators], ["Lair", true, 3, 2]);
    await ann.ask(new SFS.ChangeRoomPasswordStateRequest(room, "other"), "roomPasswordStateChange");
    assert.equal((await bob.ask(new SFS.JoinRoomRequest("Lair", "pw"), "roomJoinError")).errorCode, 21);
    await bob.join("Lair", "other");
    const codes = [];
    for (const [request, event] of changes(listed)) codes.push((await bob.ask(request, `${event}Error`)).errorCode);
    assert.deepEqual(codes, [29, 30, 31]);
    assert.equal((await ann.ask(new SFS.ChangeRoomNameRequest(room, "hall"), "roomNameChangeError")).errorCode, 12);
    assert.match((await ann.ask(new SFS.ChangeRoomNameRequest(room, "rude"), "roomNameChangeError")).errorMessage, /not allowed/);
  },

  async kicks_bans_and_what_is_refused() {
    const [mod, ann, bob] = await Promise.all(["Mod", "ann", "Bob"].map((name) => Player.enter(name, "Hall")));
    mod.sfs.send(new SFS.KickUserRequest(ann.sfs.mySelf.id, "Cool off", 1));
    mod.sfs.send(new SFS.BanUserRequest(bob.sfs.mySelf.id, "Enough", SFS.BanMode.BY_NAME, 1));
    for (const [player, words, reason] of [[ann, "Cool off", "kick"], [bob, "Enough", "ban"]]) {
      const { sender, message } = await player.next("moderatorMessage");
      assert.deepEqual([sender.name, message, (await player.next("connectionLost")).reason], ["Mod", words, reason]);
    }
    assert.equal((await (await Player.connect()).ask(new SFS.LoginRequest("Bob", "", null, "chat"), "loginError")).errorCode, 4);
    const world = new SFS.MMORoomSettings("World");
    world.defaultAOI = new SFS.Vec3D(1, 1, 1);
    assert.match((await mod.ask(new SFS.CreateRoomRequest(world), "roomCreationError")).errorMessage, /no MMO rooms/);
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

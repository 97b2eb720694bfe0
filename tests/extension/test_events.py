import asyncio

import pytest

from reynard import Refusal, RoomExtension, ZoneExtension, command, event
from reynard.core.events import ROOM_EVENTS, ZONE_EVENTS
from support.checks import oneZone, outline, refused


def listening(base, names):
    """An extension that notes the name of each event in `heard`."""

    def handlerOf(name):
        return event(lambda self, _: self.heard.append(name))

    return type("Ear", (base,), {"start": lambda self: setattr(self, "heard", [])} | {n: handlerOf(n) for n in names})


def test_zone_and_room_hear_every_event_in_order(reynardServer):
    zoneEar, roomEar = (
        listening(ZoneExtension, set(ZONE_EVENTS) - {"loginRequest"}),
        listening(RoomExtension, ROOM_EVENTS),
    )
    server = reynardServer(oneZone({"ear": zoneEar}))
    zone = server.extension("ear")
    room = server.extension(zone.api.createRoom("Table", isGame=True, maxSpectators=1, extension=roomEar))
    ada, bob = server.join("Ada"), server.login("Bob")
    ada.joinRoom("Table")
    ada.request("switchToSpectator")
    ada.request("switchToPlayer")
    ada.publicMessage("hi")
    ada.privateMessage("Bob", "hi")
    bob.joinRoom("Table")
    bob.logout()
    ada.close()
    first = ["joinRequest", "userJoin", "playerSwitched", "spectatorSwitched", "publicMessage"]
    second = ["joinRequest", "userJoin", "userExit", "logOut", "userExit", "userLost"]
    assert room.heard == [*first, *second, "roomLost"]
    assert [name for name in zone.heard if name != "roomLost"] == [
        *["serverReady", "newRoom", "joinMe"],
        *[*first, "privateMessage", *second],
    ]
    assert zone.heard.count("roomLost") == 1


class Door(ZoneExtension):
    def start(self):
        self.heard = []

    @event
    async def loginRequest(self, request):
        self.api.sendResponse("knock", None, request.session)
        await asyncio.sleep(1)
        if request.password == "wrong":
            raise Refusal("wrongPassword", "No.")
        if request.password != "ignored":
            user = await self.api.loginUser(request.session, request.nick)
            await asyncio.sleep(1)
            self.api.joinRoom(user, self.zone.findRoom("Hall"))
            await asyncio.sleep(1)
        if request.password == "regretted":
            raise Refusal("changedMyMind", "No.")

    @event
    async def userJoin(self, join):
        await asyncio.sleep(1)
        self.heard.append("join")

    @event
    def userExit(self, exit):
        self.heard.append("exit")

    @command
    def heardSoFar(self, user):
        return self.heard


@pytest.fixture
def door(reynardServer):
    return reynardServer(oneZone({"door": Door}, {"maxPendingRequests": 5, "maxPendingBytes": 999}, rooms={"Hall": {}}))


def test_the_login_answer_comes_first_and_user_join_before_any_command(door):
    client = door.connect()
    client.send("login", {"zone": "test", "nick": "Ada"})
    assert client.call("heardSoFar") == ["join"]
    assert outline(client) == ["ok", "knock", "roomJoined", "ok"]


@pytest.mark.parametrize(
    ("password", "code"), [("wrong", "wrongPassword"), ("ignored", "loginRefused"), ("regretted", "changedMyMind")]
)
def test_a_refused_login_leaves_nobody_behind(door, password, code):
    client = door.connect()
    with refused(code):
        client.login("Ada", password=password)
    assert client.messages("knock") == [None]
    assert (door.zone().users, door.zone().findRoom("Hall").users) == ([], ())
    assert client.login("Ada")["name"] == "Ada"


@pytest.mark.parametrize(("moment", "heard"), [(0.5, []), (1.5, []), (2.5, ["join", "exit"]), (3.5, ["join", "exit"])])
def test_a_drop_during_login_shows_nothing_or_one_join_and_one_exit(door, moment, heard):
    client = door.connect()
    client.send("login", {"zone": "test", "nick": "Ada"})
    door.advance(moment)
    client.close()
    assert door.zone().users == []
    door.advance(10)
    assert door.extension("door").heard == heard
    assert door.login("Ada").user["name"] == "Ada"


@pytest.mark.parametrize(("group", "accepted"), [("g", 5), ("g" * 500, 2)])
def test_requests_that_wait_behind_a_slow_handler_are_bounded(door, group, accepted):
    client = door.connect()
    client.send("login", {"zone": "test"})
    sent = [client.send("getRoomList", {"group": group}) for _ in range(7)]
    door.advance(10)
    assert [each.answers[0].get("error", {}).get("code") for each in sent] == [None] * accepted + ["busy"] * (
        7 - accepted
    )


class Censor(ZoneExtension):
    @event
    async def joinRequest(self, request):
        await asyncio.sleep(5 if request.user.name == "Slow" else 0)
        if request.user.name == "Banned":
            raise Refusal("banned", "Not you.")

    @event
    def publicMessage(self, message):
        message.text = message.text.replace("darn", "d**n")

    @event
    def privateMessage(self, message):
        if "spam" in message.text:
            raise Refusal("spam", "No spam.")
        message.text = f"to {message.to.name}: {message.text}"


class Shouting(RoomExtension):
    @event
    def publicMessage(self, message):
        message.text = message.text.upper()


@pytest.fixture
def censored(reynardServer):
    rooms = {"Hall": {"maxUsers": 1, "autoJoin": True, "extension": {"use": Shouting}}}
    return reynardServer(oneZone({"censor": Censor}, rooms=rooms))


def test_a_veto_binds_clients_but_not_the_api(censored):
    banned = censored.login("Banned")
    for attempt in (banned.joinMe, lambda: banned.joinRoom("Hall")):
        with refused("banned"):
            attempt()
    zone = censored.zone()
    censored.extension("censor").api.joinRoom(zone.findUser("Banned"), zone.findRoom("Hall"))
    assert len(banned.events("roomJoined")) == 1


def test_a_slow_veto_neither_blocks_a_seat_nor_overfills_the_room(censored):
    slow = censored.login("Slow").send("joinRoom", {"room": "Hall"})
    censored.advance(1)
    censored.join("Quick")
    with refused("roomFull"):
        slow.result()


def test_chat_passes_through_the_zone_and_then_the_room(censored):
    ada, bob = censored.join("Ada"), censored.login("Bob")
    ada.publicMessage("darn it")
    ada.privateMessage("Bob", "hi")
    with refused("spam"):
        ada.privateMessage("Bob", "spam")
    assert [each["text"] for each in ada.events("publicMessage") + bob.events("privateMessage")] == [
        "D**N IT",
        "to Bob: hi",
    ]


def test_a_shutdown_is_not_a_departure(door):
    client = door.login("Ada")
    extension = door.extension("door")
    door.advance(5)
    door.close()
    assert extension.heard == ["join"]
    assert not client.isConnected


def test_stop_runs_after_the_handlers_that_are_under_way(reynardServer):
    class Closing(Door):
        def stop(self):
            self.heard.append("stop")

    server = reynardServer(oneZone({"door": Closing}, rooms={"Hall": {}}))
    extension = server.extension("door")
    server.login("Ada").close()
    server.close()
    assert extension.heard == ["join", "exit", "stop"]

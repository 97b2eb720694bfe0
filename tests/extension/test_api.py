import asyncio
from typing import Annotated, Literal

import attrs
import pytest
from msgspec import Meta

from reynard import Refusal, RoomExtension, ZoneExtension, command
from reynard.extension.errors import ExtensionError
from support.checks import oneZone, outline, refused


@attrs.define
class Point:
    x: int
    y: int


@attrs.define
class Results:
    got: list[str] = attrs.Factory(list)


@attrs.frozen
class TableSettings:
    stake: Annotated[int, Meta(ge=1)] = 1
    failIn: str = ""


async def slowly(value):
    await asyncio.sleep(5)
    if value == "boom":
        raise OSError("no luck")
    return value


class Table(RoomExtension[Results]):
    settings: TableSettings

    def start(self):
        assert self.settings.failIn != "start"

    def created(self):
        assert self.settings.failIn != "created"

    def stop(self):
        self.state.got.append("stopped")

    @command
    def who(self, user):
        return self.room.name

    @command("mv")
    def move(
        self,
        user,
        steps: Annotated[int, Meta(ge=1, le=6)],
        speed: float = 1.0,
        run: bool = False,
        to: Point | None = None,
        how: Literal["walk", "fly"] = "walk",
    ):
        return repr((steps, speed, run, to, how))

    @command
    async def fetch(self, user, value: str):
        return [await self.api.io(slowly, value), await self.api.io(str.upper, value)]

    @command
    def background(self, user, value: str):
        self.api.spawn(slowly, value, then=self.keep, failed=self.keep)
        if value == "refused":
            raise Refusal("no", "No.")

    def keep(self, value: str):
        self.state.got.append(value)
        return len(self.state.got)

    @command
    async def askLobby(self, user, x: int):
        return await self.api.call("lobby", "flip", Point(x, 2))

    @command
    def kick(self, user):
        self.api.sendResponse("why", "rudeness", user)
        self.api.disconnectUser(user, "rude", "Goodbye.")

    @command
    def nudge(self, user):
        self.api.broadcast("nudge", exclude=user)


class Lobby(ZoneExtension):
    @command
    def who(self, user):
        return "lobby"

    @command
    async def tellRoom(self, user):
        return await self.api.call(user.room, "keep", "hello")

    def flip(self, point: Point):
        if point.x < 0:
            raise Refusal("negative", "No.")
        return Point(point.y, point.x)


class Annex(Lobby):
    def who(self, user):
        return "annex"


@pytest.fixture
def server(reynardServer):
    rooms = {"Room": {"autoJoin": True, "extension": {"use": Table}}, "Bare": {}}
    return reynardServer(oneZone({"lobby": Lobby, "annex": Annex}, {"maxSpawned": 2}, rooms=rooms))


def test_a_command_goes_to_the_room_and_else_to_the_zone(server):
    ada = server.login("Ada")
    assert ada.call("who") == "lobby"
    with refused("notInRoom"):
        ada.call("mv", steps=1)
    with refused("notInRoom"):
        ada.request("call", cmd="who", room="Room")
    ada.joinMe()
    assert ada.call("who") == "Room"
    assert ada.request("call", cmd="who", ext="annex") == "annex"
    ada.joinRoom("Bare", leave=False)
    assert (ada.call("who"), ada.request("call", cmd="who", room="Room")) == ("lobby", "Room")
    for name in ("move", "keep", "flip", "start", "__init__"):
        with refused("unknownCommand"):
            ada.request("call", cmd=name, room="Room")


@pytest.mark.parametrize(
    ("arguments", "seen"),
    [
        ({"steps": 2}, (2, 1.0, False, None, "walk")),
        ({"steps": 2, "speed": 3, "to": {"x": 1, "y": 2}}, (2, 3.0, False, Point(1, 2), "walk")),
        (["2", "0.5", "1", "null", "fly"], (2, 0.5, True, None, "fly")),
        ([2, 0.5], (2, 0.5, False, None, "walk")),
    ],
)
def test_arguments_arrive_as_their_annotations_say(server, arguments, seen):
    assert server.join().request("call", arguments, cmd="mv") == repr(seen)


@pytest.mark.parametrize(
    "arguments",
    [
        *[None, 5, "steps", {"steps": 7}, {"steps": "2"}, {"steps": True}, {"steps": 1.5}, {"steps": 1, "extra": 1}],
        *[{"steps": 1, "user": "Bob"}, {"steps": 1, "to": {"x": 1}}, {"steps": 1, "how": "swim"}],
        *[["x"], ["7"], ["1", "nan"], ["1", "inf"], [1, 1, True, None, "fly", 6]],
    ],
)
def test_bad_arguments_are_refused(server, arguments):
    with refused("badRequest"):
        server.join().request("call", arguments, cmd="mv")


def test_io_holds_the_turn(server):
    ada = server.join()
    fetch = ada.send("call", {"value": "a"}, cmd="fetch")
    ada.call("who")
    assert fetch.answers[0]["ok"] == ["a", "A"]


def test_spawn_lets_the_room_carry_on_and_comes_back_as_a_turn(server):
    ada, got = server.join(), server.extension().state.got
    with refused("no"):
        ada.call("background", value="refused")
    for value in ("fine", "boom", "excess"):
        ada.call("background", value=value)
    assert len(got) == 1 and "maxSpawned" in got[0]
    server.advance(5)
    assert sorted(got[1:]) == ["OSError: no luck", "fine"]


def test_spawned_work_dies_with_its_room(server):
    table = server.extension()
    server.join().call("background", value="late")
    server.extension("lobby").api.destroyRoom(table.room)
    server.advance(10)
    assert table.state.got == ["stopped"]


def test_extensions_call_each_other(server):
    ada = server.join()
    assert ada.call("askLobby", x=1) == {"x": 2, "y": 1}
    with refused("negative"):
        ada.call("askLobby", x=-1)
    assert ada.call("tellRoom") == 1
    with pytest.raises(LookupError, match="Did you mean 'lobby'"):
        server.extension("annex").api.call("loby", "flip")


def test_a_disconnected_user_gets_what_was_sent_first(server):
    ada, bob = server.join("Ada"), server.join("Bob")
    ada.clear()
    with refused("connectionClosed"):
        ada.call("kick")
    assert outline(ada) == ["why", "disconnected"]
    assert [user["name"] for user in bob.events("userLeft")] == ["Ada"]


def test_a_user_who_is_logged_out_hears_no_more_and_may_come_back(server):
    ada, api = server.join("Ada"), server.extension("lobby").api
    before = server.zone().findUser("Ada")
    api.logoutUser(before)
    assert outline(ada)[-2:] == ["roomLeft", "loggedOut"]
    ada.login("Ada")
    api.sendResponse("stale", None, before)
    api.disconnectUser(before)
    api.broadcast("fresh", None, server.zone())
    assert (ada.messages("stale"), ada.messages("fresh")) == ([], [None])
    with refused("notLoggedIn"):
        api.joinRoom(before, server.zone().findRoom("Room"))


def test_a_broadcast_can_leave_somebody_out(server):
    ada, bob, outsider = server.join(), server.join(), server.login()
    ada.call("nudge")
    assert [len(client.messages("nudge")) for client in (ada, bob, outsider)] == [0, 1, 0]


def test_a_quiet_join_tells_only_the_joiner(server):
    ada, bob, zone = server.join("Ada"), server.login("Bob"), server.zone()
    server.extension("lobby").api.joinRoom(zone.findUser("Bob"), zone.findRoom("Room"), notify=False)
    assert (len(ada.events("userEntered")), len(bob.events("roomJoined"))) == (0, 1)


def test_room_settings_are_validated_before_the_room_exists(server):
    api = server.extension("lobby").api
    with pytest.raises(ValueError, match="Did you mean 'stake'"):
        api.createRoom("New", extension=Table, settings={"steak": 2})
    assert server.extension(api.createRoom("New", extension=Table, settings={"stake": 2})).settings.stake == 2


@pytest.mark.parametrize(("hook", "got"), [("start", []), ("created", ["stopped"])])
def test_a_room_that_cannot_start_is_closed(server, hook, got):
    ada, api = server.login("Ada"), server.extension("lobby").api
    room = api.createRoom("New", extension=Table, settings={"failIn": hook})
    table = server.extension(room)
    api.joinRoom(server.zone().findUser("Ada"), room)
    server.advance(0)
    assert ada.events("roomLeft") == [{"reason": "destroyed"}]
    assert table.state.got == got
    assert len(server.takeErrors()) == 1


def test_a_configured_room_that_cannot_start_stops_the_server(reynardServer):
    with pytest.raises(ExtensionError, match="room 'Room' could not start"):
        reynardServer(Table, settings={"failIn": "created"})

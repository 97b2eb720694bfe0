"""Ticking rooms through absences, logins, restarts and their own ends."""

import attrs
import pytest

from reynard import Bot, Entities, Refusal, RoomExtension, command, event, tickInput
from reynard.testing import checkReplay
from support.checks import refused
from support.viewers import Viewer


@attrs.define
class Dot:
    x: int = 0


@attrs.define
class Rink:
    dots: dict[str, Dot] = attrs.Factory(lambda: {"puck": Dot()})
    next: str = ""


@attrs.define
class Aim:
    slope: int

    def __attrs_post_init__(self):
        self.slope = 100 // self.slope


class Skater(Bot):
    def onView(self, view):
        self.call("push")


class Hockey(RoomExtension[Rink]):
    """The puck's x is the number of ticks."""

    tickRate = 10

    @event
    def userJoin(self, arrival):
        self.state.dots.setdefault(arrival.user.name, Dot())

    @tickInput
    def push(self, user, aim: Aim | None = None):
        self.state.dots[user.name].x += 1

    @command
    def plan(self, user, deed: str):
        self.state.next = deed

    @command
    async def stored(self, user):
        return await self.api.store.get("puck")

    def tick(self, dt):
        if (deed := self.state.next) == "refuse":
            raise Refusal("no", "No.")
        self.state.dots["puck"].x += 1
        self.state.next = ""
        if deed == "destroy":
            self.api.destroyRoom(self.room)
        elif deed == "remove":
            self.api.leaveRoom(self.zone.findUser("Ben"), self.room)
        elif deed == "bot":
            self.api.addBot(Skater, self.room)
        elif deed == "store":
            self.api.store.put("puck", self.state.dots["puck"].x)

    def view(self, user):
        if user.name == "Odd":
            raise KeyError(user.name)
        return Entities(self.state.dots, ["x"])


class Lasting(Hockey):
    durable, saveInterval = True, 1


def gameOf(kind):
    room = {"isGame": True, "maxUsers": 2, "maxSpectators": 2, "extension": {"use": kind}}
    return {"zones": {"z": {"rooms": {"Room": room}}}}


def test_a_spectator_sees_a_room_that_waits_for_its_players(reynardServer):
    server = reynardServer(gameOf(Lasting))
    ann, watcher = server.login("Ann"), server.login("Wat")
    ann.joinRoom("Room")
    server.advance(1)
    ann.drop()
    server.advance(200)
    assert server.zone().findRoom("Room").isWaiting
    watcher.joinRoom("Room", asSpectator=True)
    server.advance(1)
    puck = server.extension().state.dots["puck"].x
    assert watcher.state["puck"] == {"x": puck}
    ann.resume()
    server.advance(1)
    assert ann.state["puck"] == watcher.state["puck"] == {"x": puck + 10}


def test_a_room_that_has_slept_ticks_again(reynardServer):
    server = reynardServer(gameOf(Lasting))
    ann = server.login("Ann")
    ann.joinRoom("Room")
    server.advance(1)
    ann.drop()
    server.advance(2000)
    ann.resume()
    server.advance(1)
    puck = ann.state["puck"]["x"]
    server.advance(1)
    assert ann.state["puck"]["x"] == server.extension().state.dots["puck"].x == puck + 10


def test_a_tick_that_keeps_refusing_is_logged_once(reynardServer, caplog):
    server = reynardServer(Hockey)
    server.join("Ann").call("plan", deed="refuse")
    server.advance(5)
    assert caplog.text.count("ended in a refusal") == 1


def test_an_input_whose_arguments_raise_is_answered(reynardServer):
    server = reynardServer(Hockey)
    with refused("internalError"):
        server.join("Ann").call("push", aim={"slope": 0})
    assert [type(error) for error in server.takeErrors()] == [ZeroDivisionError]


@pytest.mark.parametrize("kind", [Hockey, Lasting])
@pytest.mark.parametrize("deed", ["destroy", "remove", "bot"])
def test_a_tick_may_act_on_its_room_and_that_replays(reynardServer, tmp_path, caplog, kind, deed):
    server = reynardServer(kind, record=True, data=tmp_path)
    ann, ben = server.join("Ann"), server.join("Ben")
    for _ in range(3):
        ben.call("push")
    ann.call("plan", deed=deed)
    server.advance(1)
    if deed == "bot":
        assert sorted(dot["x"] for dot in ann.state.values()) == [0, 3, 8, 10]
    else:
        assert ben.events("roomLeft")
    assert caplog.text == ""
    server.close()
    for recording in tmp_path.rglob("*.replay"):
        checkReplay(recording, kind)


def test_leaving_and_joining_at_once_starts_afresh(reynardServer):
    server = reynardServer(Hockey)
    ann = Viewer(server, "Ann", compact=True)
    for number in range(1, 5):
        ann.send("call", cmd="push", number=number)
    server.advance(0.1)
    ann.send("leaveRoom")
    ann.send("joinMe")
    server.advance(1)
    assert (ann.input, ann.view, ann.errors) == (0, {"puck": {"x": 11}, "Ann": {"x": 1}}, [])


def test_ticks_go_on_after_a_crash(reynardServer):
    server = reynardServer(Lasting)
    ann = server.join("Ann")
    server.advance(3)
    server.restart(crash=True)
    ann.resume()
    server.advance(1)
    assert 30 <= ann.state["puck"]["x"] == server.extension().state.dots["puck"].x


def test_a_clock_that_is_set_back_starts_each_view_again(reynardServer):
    """Clients report, and keep snapshots, by times that rise."""
    server = reynardServer(Hockey)
    ann = Viewer(server, "Ann")
    server.advance(1)
    clock = server.registry.runtime.world.clock
    now = clock.now
    clock.now = lambda: now() - 3600
    ann.updates.clear()
    server.advance(0.3)
    assert [b'"state"' in update for update in ann.updates] == [True, False, False]
    assert (ann.time, ann.view["puck"]) == (pytest.approx(clock.now(), abs=0.001), {"x": 13})


@pytest.mark.parametrize("kind", [Hockey, Lasting])
def test_a_tick_may_write_to_the_store(reynardServer, kind):
    server = reynardServer(kind)
    ann = server.join("Ann")
    ann.call("plan", deed="store")
    server.advance(1)
    assert (ann.call("stored"), ann.state["puck"]) == (1, {"x": 10})


def test_a_view_that_raises_for_one_user_costs_the_others_nothing(reynardServer, caplog):
    server = reynardServer(Hockey)
    odd, ann = server.join("Odd"), server.join("Ann")
    server.advance(1)
    assert (odd.state, ann.state["puck"], len(server.takeErrors())) == (None, {"x": 10}, 10)
    assert caplog.text.count("view of Hockey") == 1


def test_a_second_login_takes_the_view_over_and_drops_the_inputs_that_wait(reynardServer):
    config = gameOf(Hockey)
    config["zones"]["z"]["accounts"] = True
    server = reynardServer(config)
    first = server.connect()
    first.request("register", {"zone": "z", "nick": "Ann", "password": "password"})
    first.joinRoom("Room")
    for _ in range(4):
        first.call("push")
    server.advance(0.1)
    second = server.login("Ann", password="password")
    server.advance(1)
    assert second.state == {"puck": {"x": 11}, "Ann": {"x": 1}}


def test_a_reload_may_end_the_ticks_and_begin_them_again(reynardServer):
    class Still(RoomExtension[Rink]):
        @command
        def push(self, user):
            self.state.dots["puck"].x += 100

        def view(self, user):
            return self.state.dots

    server = reynardServer(Hockey)
    ann = Viewer(server, "Ann", compact=True)
    server.advance(1)
    server.reload(Still)
    ann.request("call", cmd="push")
    server.advance(1)
    assert ann.view["puck"] == {"x": 110}
    server.reload(Hockey)
    server.advance(1)
    assert ann.view["puck"] == {"x": 120}

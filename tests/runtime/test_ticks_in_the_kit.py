"""What the test kit does for the author of a ticking room."""

import attrs
import pytest

from reynard import Entities, Refusal, RoomExtension, command, tickInput
from reynard.testing import MemoryServer, checkSecrecy, checkSurvival
from support.herd import Herd, sheepAt


def ticksOf(server, room="Room"):
    return server.extension(room).state.ticks


@pytest.mark.parametrize("rate", [7.5, 30, 120])
def test_tick_steps_exactly_from_any_moment(reynardServer, rate):
    server = reynardServer(type("Paced", (Herd,), {"tickRate": rate}))
    with pytest.raises(LookupError, match="No room is ticking"):
        server.tick()
    ada, total = server.join("Ada"), 0
    for count in (1, 0, 1, 7, 100):
        server.advance(0.1 / rate)
        server.tick(count)
        assert ticksOf(server) == ada.state["ticks"] == (total := total + count)
    assert ada.state["sheep"] == sheepAt(total)


def test_tick_steps_every_room_whatever_its_phase_and_ends_with_the_last_member(reynardServer):
    rooms = {name: {"extension": {"use": Herd}} for name in ("Hill", "Vale")}
    server = reynardServer({"zones": {"farm": {"rooms": rooms}}})
    players = [server.login(), server.login()]
    for player, name in zip(players, rooms, strict=True):
        player.joinRoom(name)
        server.advance(0.01)
    server.tick(5)
    assert (ticksOf(server, "Hill"), ticksOf(server, "Vale")) == (5, 5)
    for player in players:
        server.loop.call_later(0.05, player.send, "leaveRoom")
    began = server.now()
    server.tick(1000)
    assert server.now() - began == pytest.approx(0.05, abs=1e-5)


def test_inputs_are_numbered_and_applied_by_the_tick(reynardServer):
    server = reynardServer(Herd)
    ada = server.join("Ada")
    assert [ada.input("run", by=by) for by in (1, 10)] == [1, 2]
    assert (ada.lastInput, ada.state) == (0, None)
    for number, x in ((1, 1), (2, 11), (2, 11)):
        server.tick()
        assert (ada.lastInput, ada.state["dogs"]["Ada"]) == (number, {"x": x})


def test_an_input_that_changes_the_state_and_then_refuses_is_an_error_of_the_test(reynardServer):
    @tickInput
    def cheat(self, user):
        self.state.ticks += 100
        raise Refusal("tooLate", "No.")

    server = reynardServer(type("Careless", (Herd,), {"cheat": cheat, "durable": False, "saveInterval": None}))
    server.join("Ada").input("cheat")
    server.tick()
    assert any("cheat changed self.state.ticks and then raised tooLate" in str(each) for each in server.takeErrors())


def test_a_mistaken_input_is_an_error_of_the_test(reynardServer):
    server = reynardServer(Herd)
    ada = server.join("Ada")
    ada.input("ran", by=1)
    ada.input("run", by="far")
    server.tick()
    assert [error.code for error in server.takeErrors()] == ["unknownCommand", "badRequest"]


def test_latency_is_a_round_trip_and_calls_say_what_has_been_seen(reynardServer):
    server = reynardServer(Herd)
    ada = server.join("Ada")
    ada.latency = 0.25
    server.tick(20)
    assert ada.state["ticks"] == 16
    began = server.now()
    assert ada.call("look") == sheepAt(16)
    assert server.now() - began == pytest.approx(0.25, abs=1e-5)
    seen = ada.state["sheep"]
    assert ada.request("call", cmd="look", room="Room") == seen


def tripsWithJitter(seed):
    with MemoryServer(Herd, seed=seed) as server:
        ada, trips = server.join("Ada"), []
        ada.latency, ada.jitter = 0.1, 0.2
        for _ in range(10):
            began, _ = server.now(), ada.input("run", by=1)
            ada.request("ping")
            trips.append(round(server.now() - began, 4))
        server.tick(20)
        times = [each["time"] for each in ada.received if "time" in each]
        assert (times, ada.lastInput, ada.state["dogs"]["Ada"]["x"]) == (sorted(times), 10, 10)
        return trips


def test_jitter_follows_the_seed_and_keeps_the_order():
    trips = tripsWithJitter(1)
    assert trips == tripsWithJitter(1) != tripsWithJitter(2)
    assert 0.1 <= min(trips) < max(trips) <= 0.3


def test_what_the_server_says_last_arrives_before_a_slow_connection_ends(reynardServer):
    server = reynardServer(Herd)
    ada = server.join("Ada")
    ada.latency = 0.2
    successor = server.connect()
    successor.request("resume", {"resumeToken": ada.resumeToken})
    assert (ada.isConnected, ada.events("disconnected")) == (True, [])
    with pytest.raises(Refusal, match="connectionClosed"):
        ada.call("look")
    assert [each["code"] for each in ada.events("disconnected")] == ["takenOver"]


def drop(server, client):
    client.drop()
    server.advance(0.5)
    assert not client.resume()["reset"]


def reload(server, client):
    server.reload()


def restart(server, client):
    server.restart(downtime=5)
    assert not client.isConnected
    assert client.resume()["reset"]


def crash(server, client):
    server.restart(crash=True)
    assert client.resume()["reset"]


@pytest.mark.parametrize("latency", [0, 0.15])
@pytest.mark.parametrize("mishap", [drop, reload, restart, crash])
def test_a_client_has_the_right_entities_after(reynardServer, mishap, latency):
    server = reynardServer(Herd)
    ada = server.join("Ada")
    ada.latency = latency
    ada.input("run", by=1)
    server.tick(20)
    mishap(server, ada)
    number = ada.input("run", by=2)
    server.tick(10)
    ada.latency = 0
    server.tick(3)
    assert ada.lastInput == number
    assert ada.state == {"ticks": ticksOf(server), "sheep": sheepAt(ticksOf(server)), "dogs": {"Ada": {"x": 3}}}
    assert ticksOf(server) > 25


def runAbout(server):
    ada, bob = server.join("Ada"), server.join("Bob")
    bob.latency, bob.jitter = 0.1, 0.05
    for by in (1, 300, -290):
        ada.input("run", by=by)
        bob.input("run", by=1)
        server.tick(2)
    bob.call("look")


def test_a_ticking_room_passes_the_check_of_survival():
    checkSurvival(Herd, runAbout)


class Forgetful(Herd):
    def start(self):
        self.steps = []

    def tick(self, dt):
        self.steps.append(dt)
        self.state.ticks = len(self.steps)


def test_a_tick_that_keeps_data_outside_the_state_fails_it():
    with pytest.raises(AssertionError, match="With a reload before each step"):
        checkSurvival(Forgetful, runAbout)


@attrs.define
class Spy:
    x: float = 0.0
    y: float = 0.0
    code: int = 0
    isHidden: bool = False


@attrs.define
class Street:
    spies: dict[str, Spy] = attrs.Factory(lambda: {"lamp": Spy(1.0)})


class Stakeout(RoomExtension[Street]):
    tickRate = 20
    fields, filters = ("x", "y"), False

    @command
    def hide(self, user, x: float, code: int):
        self.state.spies[user.name] = Spy(x, 0.0, code, isHidden=True)

    def tick(self, dt):
        self.state.spies["lamp"].y += 1

    def view(self, user):
        spies = {key: spy for key, spy in self.state.spies.items() if not (self.filters and spy.isHidden)}
        return {"spies": Entities(spies if self.filters else self.state.spies, self.fields, near=(0, 0), radius=100)}


@pytest.mark.parametrize("latency", [0, 0.3])
@pytest.mark.parametrize(
    ("rules", "secrets", "leaks"),
    [
        ({"fields": ("x", "code")}, [(5, 1), (5, 2)], True),
        ({"fields": ("x", "code"), "patchRate": 2}, [(5, 1), (5, 2)], True),
        ({}, [(5, 1), (5, 2)], False),
        ({}, [(5, 1), (99, 1)], True),
        ({}, [(201, 1), (5000, 1)], False),
        ({"filters": True}, [(5, 1), (99, 2), (5000, 3)], False),
    ],
)
def test_the_check_of_secrecy_sees_what_entities_show_even_after_the_last_tick(rules, secrets, leaks, latency):
    def play(server, secret):
        spy, watcher = server.join("Spy"), server.join("Watcher")
        watcher.latency = watcher.jitter = latency
        server.tick(2)
        spy.call("hide", x=secret[0], code=secret[1])
        return spy

    game = type("Game", (Stakeout,), rules)
    if leaks:
        with pytest.raises(AssertionError, match=r"The secret reaches client 2 \(Watcher\)"):
            checkSecrecy(game, play, *secrets)
    else:
        checkSecrecy(game, play, *secrets)

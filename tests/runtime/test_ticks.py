"""Ticks, inputs, slow viewers and lag compensation, on the virtual clock."""

from collections import Counter
from types import SimpleNamespace

import attrs
import pytest

from reynard import ConfigError, Entities, Refusal, RoomExtension, command, event, tickInput
from reynard.testing import MemoryServer, checkReplay
from support.checks import oneZone, refused
from support.viewers import Viewer


@attrs.define
class Runner:
    x: float = 0.0
    y: float = 0.0


@attrs.define
class Track:
    runners: dict[str, Runner] = attrs.Factory(lambda: {"hare": Runner()})
    steps: list[float] = attrs.Factory(list)
    seen: list[float | None] = attrs.Factory(list)
    failsAt: int = -1


class Race(RoomExtension[Track]):
    """The hare's x is the number of ticks."""

    tickRate = 20

    @event
    def userJoin(self, arrival):
        self.state.runners[arrival.user.name] = Runner()

    @tickInput
    def run(self, user, by: int = 1):
        self.api.broadcast("ran", user.name)
        if by < 0:
            raise Refusal("backwards", "No.")
        self.state.runners[user.name].x += 1 / by

    @tickInput
    def aim(self, user, words: str = ""):
        self.look(user)

    @command
    def look(self, user, path: str = "runners"):
        hare = self.api.seenBy(user, path).get("hare")
        self.state.seen.append(hare and hare.x)
        return hare and hare.x

    def tick(self, dt):
        self.state.steps.append(dt)
        if len(self.state.steps) == self.state.failsAt:
            raise KeyError("stumbled")
        self.state.runners["hare"].x += 1

    def view(self, user):
        return {"runners": Entities(self.state.runners, ["x"], precision=0.5)}


def hareOf(viewer):
    return viewer.view["runners"]["hare"]["x"]


def stall(server, seconds):
    """Time passes while the loop runs nothing."""
    server.loop._elapsed += seconds


@pytest.mark.parametrize("rate", [20, 30, 7.5])
def test_ticks_have_a_fixed_step_and_do_not_drift(reynardServer, rate):
    server = reynardServer(type("Paced", (Race,), {"tickRate": rate, "view": RoomExtension.view}))
    server.join("Ann")
    server.advance(20)
    assert server.extension().state.steps == [1 / rate] * int(20 * rate)


def test_a_room_rests_while_it_is_empty(reynardServer):
    server = reynardServer(Race)
    server.advance(5)
    ann = server.join("Ann")
    server.advance(1)
    ann.leaveRoom()
    server.advance(5)
    ann.joinMe()
    server.advance(0.5)
    assert len(server.extension().state.steps) == 30


def test_up_to_four_rooms_tick_at_the_same_moments_and_none_loses_a_tick(reynardServer):
    names, moments = "ABCDEF", {}

    class Timed(Race):
        def tick(self, dt):
            moments.setdefault(round(self.api.now(), 4), []).append(self.room.name)

    server = reynardServer(oneZone({}, rooms={name: {"extension": {"use": Timed}} for name in names}))
    players = {name: server.login(f"In{name}") for name in names}

    def groups():
        moments.clear()
        server.advance(1)
        return Counter("".join(sorted(rooms)) for rooms in moments.values())

    for name, player in players.items():
        player.joinRoom(name)
        server.advance(0.007)
    assert groups() == {"ABCD": 20, "EF": 20}
    for name in "AEF":
        players[name].leaveRoom()
    assert groups() == {"BCD": 20}
    players["F"].joinRoom("F")
    assert groups() == {"BCDF": 20}


def test_a_late_room_catches_up_a_little_and_counts_the_rest_as_overruns(reynardServer, caplog):
    server = reynardServer(Race)
    ann, timing = Viewer(server, "Ann"), server.registry.runtime.meter.timings[server.zone().name, "Race"]["tick"]
    stall(server, 0.21)
    server.advance(0)
    assert (hareOf(ann), timing.overruns, caplog.text) == (4, 0, "")
    assert len(ann.updates) <= 2
    stall(server, 2)
    server.advance(0)
    assert (hareOf(ann), timing.overruns) == (4 + 6, 34)
    assert "has skipped 34 ticks" in caplog.text
    server.advance(1)
    assert (hareOf(ann), timing.overruns) == (30, 34)


@pytest.mark.parametrize(("patchRate", "count"), [(None, 20), (5, 5)])
def test_views_go_out_by_the_tick_and_not_after_commands(reynardServer, patchRate, count):
    server = reynardServer(type("Shown", (Race,), {"patchRate": patchRate}))
    ann = Viewer(server, "Ann")
    server.advance(1)
    ann.updates.clear()
    server.extension().state.runners["Ann"].x = 9.0
    ann.request("call", cmd="look")
    assert ann.updates == []
    server.advance(1)
    assert (len(ann.updates), ann.time) == (count, pytest.approx(server.now(), abs=0.001))


def test_a_failing_tick_is_logged_once_and_the_next_runs(reynardServer, caplog):
    server = reynardServer(Race)
    ann, state = Viewer(server, "Ann"), server.extension().state
    for number in (1, 2, 3):
        state.failsAt = number
        server.advance(0.05)
    server.advance(0.05)
    assert (len(server.takeErrors()), caplog.text.count("tick of Race"), hareOf(ann)) == (3, 1, 1)


async def slowly(self, user):
    pass


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"durable": True}, "needs saveInterval"),
        ({"tick": None}, "needs a method tick"),
        ({"tick": slowly}, "neither async"),
        ({"tick": lambda self: None}, "tick takes one argument"),
        ({"tickRate": 1000}, "at most 120"),
        ({"tickRate": None}, "a tick input is a plain def, in a room extension that has a tickRate"),
        ({"run": slowly}, "a tick input is a plain def"),
        ({"maxRewind": 5}, "at most 1 second"),
    ],
)
def test_what_could_not_work_is_refused_at_load(members, cause):
    with pytest.raises(ConfigError, match=cause):
        MemoryServer(type("Broken", (Race,), members))


def test_without_a_rate_tick_is_an_ordinary_method(reynardServer):
    class Clock(RoomExtension[Track]):
        @command
        def tick(self, user):
            return "tock"

    server = reynardServer(Clock)
    assert server.join("Ann").call("tick") == "tock"


def race(server, ticks, **sentAt):
    """Each viewer sends `sentAt[name](tick)` inputs before each tick. Gives how far they got, and their last number."""
    viewers, numbers = {name: Viewer(server, name) for name in sentAt}, dict.fromkeys(sentAt, 0)
    for tick in range(ticks):
        for name, viewer in viewers.items():
            for _ in range(sentAt[name](tick)):
                numbers[name] += 1
                viewer.send("call", cmd="run", number=numbers[name])
        server.advance(0.05)
    return {name: (viewer.view["runners"][name]["x"], viewer.input) for name, viewer in viewers.items()}


def test_sending_faster_gains_nothing_and_jitter_costs_nothing(reynardServer):
    outcome = race(
        reynardServer(Race),
        40,
        Even=lambda tick: 1,
        Fast=lambda tick: 5,
        Jittery=lambda tick: 1 if tick == 0 or tick > 24 else 4 * (tick % 4 == 0),
        Saver=lambda tick: 1 if tick == 0 else 50 * (tick >= 30),
    )
    assert outcome["Even"] == outcome["Jittery"] == (40, 40)
    assert outcome["Fast"][0] == 40 and outcome["Fast"][1] > 180
    assert outcome["Saver"][0] == 1 + 10 + 5


def test_first_inputs_that_come_in_a_bunch_leave_no_backlog(reynardServer):
    assert race(reynardServer(Race), 10, Ann=lambda tick: 0 if tick < 3 else 4 if tick == 3 else 1)["Ann"] == (10, 10)


def test_a_backlog_does_not_stay_for_good(reynardServer):
    assert race(reynardServer(Race), 30, Ann=lambda tick: 8 if tick == 0 else 1)["Ann"] == (30, 36)


def test_an_input_that_fails_sends_nothing_and_spoils_nobody_elses_tick(reynardServer):
    server = reynardServer(Race)
    ann, ben, cal, watcher = Viewer(server, "Ann"), Viewer(server, "Ben"), Viewer(server, "Cal"), server.join("Wat")
    for viewer, by in ((ann, -1), (ben, 0), (cal, 1)):
        viewer.send("call", {"by": by}, cmd="run", number=7)
    server.advance(0.05)
    assert (ann.errors, ben.errors, cal.errors, watcher.messages("ran")) == (
        ["backwards"],
        ["internalError"],
        [],
        ["Cal"],
    )
    assert (ann.input, hareOf(ann), type(server.takeErrors()[0])) == (7, 1, ZeroDivisionError)


def test_an_input_that_is_asked_with_an_id_is_checked_before_its_answer(reynardServer):
    ann = reynardServer(Race).join("Ann")
    with refused("badRequest"):
        ann.call("run", by="far")
    with refused("tooLarge"):
        ann.call("aim", words="x" * 9000)
    assert (ann.call("run"), ann.messages("ran")) == (None, [])


def test_a_reset_drops_the_inputs_that_wait(reynardServer):
    server = reynardServer(Race)
    ann = Viewer(server, "Ann", compact=True)
    for number in range(1, 6):
        ann.send("call", cmd="run", number=number)
    server.advance(0.05)
    ann.resume(reset=True)
    server.advance(1)
    assert (ann.input, ann.view["runners"]["Ann"]["x"], ann.updates[-1][0]) == (0, 1, 1)


@pytest.mark.parametrize("compact", [False, True])
def test_a_client_that_stops_reporting_gets_one_merged_update_a_second_until_it_catches_up(reynardServer, compact):
    server = reynardServer(Race)
    slow, silent = Viewer(server, "Slow", compact), Viewer(server, "Silent")
    server.advance(0.05)
    slow.report()
    server.advance(2)
    slow.updates.clear()
    server.advance(10)
    assert (len(slow.updates), len(silent.updates), slow.wasKeptFresh) == (10, 241, True)
    slow.report()
    server.advance(0.5)
    assert (len(slow.updates), slow.view) == (20, silent.view)


def test_the_inputs_of_a_crowd_count_as_reports_while_their_moments_move_on(reynardServer):
    server = reynardServer(Race)
    ann, zone = Viewer(server, "Ann"), server.zone()
    runner, user = server.extension().api._runner, zone.findUser("Ann")
    server.advance(0.05)
    ann.report()

    def updatesIn(ticks, seenAt):
        ann.updates.clear()
        for _ in range(ticks):
            assert runner.offerInput(user, SimpleNamespace(cmd="run", data=None, room=None, number=1, seenAt=seenAt()))
            server.advance(0.05)
        return len(ann.updates)

    assert updatesIn(100, lambda: ann.time - 0.1) == 100
    stuckAt = ann.time
    updatesIn(60, lambda: stuckAt)
    assert updatesIn(100, lambda: stuckAt) == 5
    assert updatesIn(100, lambda: ann.time) == 100


def test_an_absence_leaves_one_update_and_needs_no_reset(reynardServer):
    server = reynardServer(Race)
    ann = Viewer(server, "Ann", compact=True)
    server.advance(0.5)
    ann.drop()
    server.advance(10)
    ann.updates.clear()
    ann.resume()
    server.advance(0.05)
    assert ([update[0] for update in ann.updates], hareOf(ann)) == ([1], 211)


@pytest.mark.parametrize(
    ("secondsAgo", "hare"), [(None, 40), (0.1, 38), (0.125, 37.5), (0.4, 32), (0.9, 32), (1e6, 32), (-5, 40)]
)
@pytest.mark.parametrize("command", ["look", "aim"])
def test_a_handler_sees_what_the_caller_saw_but_no_further_back_than_the_bound(
    reynardServer, command, secondsAgo, hare
):
    server = reynardServer(Race)
    ann = Viewer(server, "Ann")
    server.advance(2)
    ann.request("call", cmd=command, seenAt=None if secondsAgo is None else server.now() - secondsAgo)
    server.advance(0.05)
    # An input runs a tick later, and the bound has moved on by then.
    assert server.extension().state.seen == [pytest.approx(hare + (command == "aim" and hare == 32), abs=0.03)]


def test_seeming_slow_does_not_stretch_the_bound(reynardServer):
    server = reynardServer(Race)
    ann, state = Viewer(server, "Ann"), server.extension().state
    server.advance(1)
    ann.isSocketFull, frozenAt = True, server.now()
    for seconds in (0.3, 0.7):
        server.advance(seconds)
        ann.request("call", cmd="look", seenAt=frozenAt)
    ann.isSocketFull = False
    server.advance(0.05)
    ann.request("call", cmd="look", seenAt=frozenAt)
    assert state.seen == [20, None, 41]


def test_a_wrong_path_is_explained(reynardServer):
    server = reynardServer(Race)
    ann = Viewer(server, "Ann")
    server.advance(0.05)
    ann.request("call", {"path": "runers"}, cmd="look")
    assert "no Entities at /runers. It has some at /runners" in str(server.takeErrors()[0])


class Lasting(Race):
    durable, saveInterval = True, 1


@pytest.mark.parametrize("kind", [Race, Lasting])
def test_ticks_inputs_and_what_was_seen_replay(reynardServer, tmp_path, kind):
    server = reynardServer(kind, record=True, data=tmp_path)
    ann = Viewer(server, "Ann")
    for number, by in enumerate((1, 2, -1), 1):
        server.advance(0.2)
        ann.send("call", {"by": by}, cmd="run", number=number)
        ann.send("call", cmd="aim", seenAt=server.now() - 0.07)
    server.advance(0.2)
    assert len(server.extension().state.seen) == 3
    server.close()
    (recording,) = tmp_path.rglob("*.replay")
    checkReplay(recording, kind)


def test_a_reload_changes_the_rate_and_can_end_the_ticks(reynardServer):
    server = reynardServer(Race)
    ann = Viewer(server, "Ann", compact=True)
    server.advance(1)
    server.reload(type("Race", (Race,), {"tickRate": 10}))
    server.advance(1)
    assert (hareOf(ann), ann._compact.tickRate) == (30, 10)

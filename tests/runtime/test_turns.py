import asyncio
import sys
from collections import defaultdict

import attrs
import pytest
from twisted.internet import defer

from reynard import Refusal, RoomExtension, command, event
from support.checks import oneZone, outline, refused


@attrs.define
class Notes:
    lines: list[str] = attrs.Factory(list)
    timer: int | None = None
    counts: dict[str, int] = attrs.Factory(dict)


class Desk(RoomExtension[Notes]):
    def start(self):
        self.gate = defer.Deferred()
        self.note("start")

    def created(self):
        self.note("created")

    def stop(self):
        self.note("stop")

    def note(self, line: str):
        self.state.lines.append(line)

    @event
    async def userJoin(self, join):
        await asyncio.sleep(0.5)
        self.note(f"join {join.user.name}")

    @event
    def userExit(self, exit):
        self.note(f"exit {exit.user.name} {exit.reason}")

    @event
    def roomLost(self, lost):
        self.note("lost")

    @command
    async def slow(self, user, seconds: float = 1):
        self.api.broadcast("before")
        await asyncio.sleep(seconds)
        self.api.broadcast("after")
        self.note("slow")

    @command
    def quick(self, user):
        self.api.broadcast("quick")
        self.note("quick")

    @command
    def remind(self, user, seconds: float, repeat: bool = False):
        self.state.timer = (self.api.every if repeat else self.api.after)(seconds, self.note, "ring")

    @command
    def fail(self, user, how: str):
        self.api.broadcast("leak")
        self.api.cancel(self.state.timer)
        self.api.after(1, self.note, "leak")
        if how == "exit":
            sys.exit(1)
        raise {"refusal": Refusal("no", "No."), "cancel": asyncio.CancelledError(), "bug": KeyError("bug")}[how]

    @command
    def finish(self, user):
        self.api.broadcast("gameOver")
        self.api.destroyRoom(self.room)

    @command
    def run(self, user, code: str):
        return eval(code, {"self": self, "api": self.api, "user": user, "defaultdict": defaultdict})

    @command
    async def mixed(self, user):
        async def waitForGate():
            return await self.gate

        async with asyncio.timeout(5), asyncio.TaskGroup() as group:
            tasks = [group.create_task(waitForGate()), group.create_task(asyncio.sleep(1, "slept"))]
        return [await defer.succeed("ready"), *[task.result() for task in tasks]]

    @command
    def deferred(self, user):
        return self.gate


@pytest.fixture
def server(reynardServer):
    rooms = {name: {"autoJoin": True, "extension": {"use": Desk}} for name in ("Room", "Other")}
    return reynardServer(oneZone(rooms=rooms, limits={"maxQueuedCommands": 3, "maxTimers": 5}))


@pytest.fixture
def ada(server):
    client = server.join("Ada")
    server.advance(1)
    server.extension().state.lines.clear()
    client.clear()
    return client


def test_a_room_hears_its_life_in_order(server):
    desk = server.extension()
    ada = server.join("Ada")
    ada.call("quick")
    ada.call("finish")
    assert desk.state.lines == ["start", "created", "join Ada", "quick", "exit Ada destroyed", "lost", "stop"]
    assert ada.messages("gameOver") == [None]


def test_turns_queue_and_release_their_messages_when_they_return(server, ada):
    ada.send("call", cmd="slow")
    last = ada.send("call", cmd="quick")
    server.advance(0.9)
    assert ada.received == []
    last.result()
    assert outline(ada) == ["before", "after", "ok", "quick", "ok"]


def test_a_slow_room_holds_up_no_other(server, ada):
    ada.joinRoom("Other", leave=False)
    slow = ada.send("call", {"seconds": 20}, cmd="slow", room="Room")
    ada.call("quick")
    assert not slow.isAnswered
    slow.result()


@pytest.mark.parametrize("how", ["refusal", "bug", "exit", "cancel"])
def test_a_turn_that_raises_sends_nothing_and_changes_no_timer(server, ada, how, caplog):
    ada.call("remind", seconds=5)
    with refused("no" if how == "refusal" else "internalError"):
        ada.call("fail", how=how)
    server.advance(10)
    assert ada.messages("leak") == []
    assert server.extension().state.lines == ["ring"]
    assert len(server.takeErrors()) == (how != "refusal")
    assert ("fail of Desk in zone 'test', room 'Room' failed\nTraceback" in caplog.text) == (how != "refusal")


def test_commands_overflow_the_queue_but_events_do_not(server, ada):
    sent = [ada.send("call", cmd="slow") for _ in range(5)]
    for name in "bcde":
        client = server.login(name)
        with refused("busy"):
            client.joinMe()
        server.extension("Other").api.joinRoom(server.zone().findUser(name), server.zone().findRoom("Room"))
    server.advance(10)
    assert [each.answers[0].get("error", {}).get("code") for each in sent] == [None] * 4 + ["busy"]
    assert server.extension().state.lines == ["slow"] * 4 + [f"join {name}" for name in "bcde"]


def test_a_command_whose_sender_has_been_put_out_is_refused(server, ada):
    ada.send("call", cmd="slow")
    late = ada.send("call", cmd="quick")
    server.advance(0)
    server.extension("Other").api.leaveRoom(server.zone().findUser("Ada"), server.zone().findRoom("Room"))
    with refused("notInRoom"):
        late.result()


def test_a_handler_that_never_returns_is_cancelled(server, ada):
    stuck = ada.send("call", {"seconds": 1e6}, cmd="slow")
    ada.call("quick")
    with refused("internalError"):
        stuck.result()
    assert "handlerTimeout" in server.takeErrors()[0].__notes__[0]


def test_one_handler_awaits_deferreds_and_asyncio_alike(server, ada):
    answer = ada.send("call", cmd="mixed")
    server.advance(2)
    server.extension().gate.callback("fired")
    assert answer.result() == ["ready", "fired", "slept"]


def test_a_timeout_cancels_the_deferred_that_is_awaited(server, ada):
    with refused("internalError"):
        ada.call("mixed")
    assert isinstance(server.takeErrors()[0], TimeoutError)
    assert server.extension().gate.called


@pytest.mark.parametrize("name", ["deferred", "mixed"])
def test_a_deferred_may_fail_with_a_refusal(server, ada, name):
    answer = ada.send("call", cmd=name)
    server.advance(0)
    server.extension().gate.errback(Refusal("no", "No."))
    with refused("no"):
        answer.result()


def test_timers_fire_on_time_until_cancelled(server, ada):
    lines = server.extension().state.lines
    ada.call("remind", seconds=0.1, repeat=True)
    server.advance(1.05)
    assert lines == ["ring"] * 10
    ada.call("run", code="api.cancel(self.state.timer)")
    server.advance(5)
    assert len(lines) == 10


def test_ticks_do_not_pile_up_behind_a_slow_turn(server, ada):
    ada.call("remind", seconds=1, repeat=True)
    ada.call("slow", seconds=10.5)
    server.advance(0.9)
    assert server.extension().state.lines == ["slow", "ring"]


def test_a_timer_that_is_cancelled_while_it_waits_does_not_fire(server, ada):
    ada.call("remind", seconds=1)
    ada.send("call", {"seconds": 2}, cmd="slow")
    ada.call("run", code="api.cancel(self.state.timer)")
    server.advance(5)
    assert server.extension().state.lines == ["slow"]


def test_timers_die_with_their_room(server, ada):
    desk = server.extension()
    ada.call("remind", seconds=1, repeat=True)
    ada.call("finish")
    server.advance(5)
    assert "ring" not in desk.state.lines


def test_a_message_is_what_it_was_when_it_was_sent(ada):
    ada.call("run", code="[api.broadcast('lines', self.state.lines), self.note('later')]")
    assert ada.messages("lines") == [[]]


@pytest.mark.parametrize(
    ("code", "complaint"),
    [
        ("api.after(1, lambda: None)", "not a method of this extension"),
        ("api.after(1, self.note, user)", "not plain data"),
        ("api.after(1, self.note, 5)", "Expected `str`"),
        ("api.after(1, self.note)", "cannot take these arguments"),
        ("api.after(float('nan'), self.note, 'x')", "must be finite"),
        ("api.every(0, self.note, 'x')", "above zero"),
        ("[api.after(1, self.note, 'x') for _ in range(6)]", "maxTimers"),
        ("api.broadcast('who', {'user': user})", "not plain data"),
        ("api.broadcast('big', 2**64)", "would round"),
        ("api.broadcast('half', chr(0xD800))", "surrogate"),
        ("api.sendResponse('hi', None, user.key)", "needs users"),
        ("self.room", "not plain data"),
        ("api.call(self.room, 'note', 'x')", "its own next turn"),
    ],
)
def test_what_is_not_data_fails_in_the_handler_that_made_it(server, ada, code, complaint):
    with refused("internalError"):
        ada.call("run", code=code)
    assert complaint in str(server.takeErrors()[0])
    assert outline(ada) == ["error"]


@pytest.mark.parametrize(
    ("code", "complaint"),
    [
        ("self.state.lines.append(user)", "not plain data"),
        ("self.state.lines.append(5)", "Expected `str`"),
        ("setattr(self.state, 'counts', defaultdict(int))", "the defaultdict at $.counts comes back as dict"),
        ("setattr(self, 'score', 1)", "run set self.score"),
    ],
)
def test_the_kit_catches_a_room_that_is_not_data(server, ada, code, complaint):
    with refused("internalError"):
        ada.call("run", code=code)
    assert complaint in str(server.takeErrors()[0])
    server.extension().state = Notes()


def test_a_room_cannot_act_between_turns(server):
    with pytest.raises(RuntimeError, match="only during a turn"):
        server.extension().api.broadcast("stray")


def test_randomness_follows_the_seed(reynardServer):
    def rolls(seed):
        client = reynardServer(Desk, seed=seed).join()
        return client.call("run", code="[api.random.randint(1, 6) for _ in range(600)]")

    assert rolls(1) == rolls(1) != rolls(2)
    assert all(70 < rolls(1).count(face) < 130 for face in range(1, 7))

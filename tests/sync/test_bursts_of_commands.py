"""In a crowded room, commands and events that come together share a pass over the views, in the usual order."""

import asyncio
from types import SimpleNamespace

import attrs
import pytest

from reynard import Entities, Match, Refusal, RoomExtension, command
from reynard.client.patches import applyPatch
from reynard.core.data.codec import Codec
from support.viewers import Viewer

MEMBERS = 20


@attrs.define
class Tally:
    count: int = 0


class Counter(RoomExtension[Tally]):
    def start(self):
        self.viewed = []

    @command
    def add(self, user, fails: bool = False):
        if fails:
            raise Refusal("no", "No.")
        self.state.count += 1
        self.api.broadcast("added", self.state.count)
        return self.state.count

    @command
    async def ponder(self, user):
        self.state.count += 1000
        await asyncio.sleep(5)

    @command
    async def addSoon(self, user, fails: bool = False):
        await asyncio.sleep(0.0005)
        return self.add(user, fails)

    @command
    def addLater(self, user, byTimer: bool):
        if byTimer:
            self.api.after(1, self.addNow)
        else:
            self.api.spawn(asyncio.sleep, 1, then=self.addNow)

    def addNow(self, result: None = None):
        self.add(None)

    @command
    def delegate(self, user):
        return self.ponder(user)

    def view(self, user):
        self.viewed.append(user)
        return {"me": user.name, "count": self.state.count}


class DurableCounter(Counter):
    durable = True


def checkOrder(client):
    """No message or answer tells of a count before the view has it."""
    view = {"count": 0}
    for message in client.received:
        if message.get("event") == "patch":
            view = applyPatch(view, message["data"])
        elif isinstance(told := message.get("ok", message.get("data")), int):
            assert told <= view["count"]


@pytest.fixture(params=[Counter, DurableCounter])
def crowd(reynardServer, request):
    server = reynardServer(request.param)
    clients = [server.join(f"Guest{number}") for number in range(MEMBERS)]
    server.advance(1)
    server.extension().viewed.clear()
    for client in clients:
        client.clear()
    return server, clients


@pytest.mark.parametrize("cmd", ["add", "addSoon"])
def test_a_burst_takes_a_few_passes(crowd, cmd):
    server, clients = crowd
    calls = [client.send("call", {"fails": fails}, cmd=cmd) for fails in (False, True, False) for client in clients]
    server.advance(0 if cmd == "add" else 0.04)
    assert all(call.isAnswered for call in calls)
    assert len(server.extension().viewed) <= 3 * MEMBERS
    for client in clients:
        checkOrder(client)
        assert (client.state["count"], client.messages("added")) == (40, list(range(1, 41)))


@pytest.mark.parametrize("byTimer", [True, False])
def test_timers_and_results_that_come_together_take_a_few_passes(crowd, byTimer):
    server, clients = crowd
    for client in clients:
        client.call("addLater", byTimer=byTimer)
    server.advance(0.5)
    server.extension().viewed.clear()
    server.advance(1)
    assert len(server.extension().viewed) <= 3 * MEMBERS
    for client in clients:
        checkOrder(client)
        assert (client.state["count"], client.messages("added")) == (MEMBERS, list(range(1, MEMBERS + 1)))


def test_async_commands_in_a_burst_do_not_each_check_the_state_in_full(reynardServer, monkeypatch):
    @attrs.define(slots=False)
    class Unslotted:
        count: int = 0

    class Checked(RoomExtension[Unslotted]):
        add, addSoon, start, view = Counter.add, Counter.addSoon, Counter.start, Counter.view

    server, checks = reynardServer(Checked), []
    clients = [server.join(f"Guest{number}") for number in range(MEMBERS)]
    # The kit checks the state after each handler too.
    monkeypatch.setattr(server.inspector, "handlerReturned", lambda *arguments: None)
    monkeypatch.setattr(Codec, "check", lambda *arguments: checks.append(arguments))
    for client in clients:
        client.send("call", cmd="addSoon")
    server.advance(0.04)
    assert (clients[0].state["count"], len(checks)) == (MEMBERS, 1)


def test_async_commands_share_a_pass_in_a_room_without_state(reynardServer):
    class Stopwatch(RoomExtension):
        start = Counter.start

        @command
        async def look(self, user):
            await asyncio.sleep(0.0005)

        def view(self, user):
            self.viewed.append(user)
            return self.api.now()

    server = reynardServer(Stopwatch)
    clients = [server.join(f"Guest{number}") for number in range(MEMBERS)]
    server.extension().viewed.clear()
    calls = [client.send("call", cmd="look") for client in clients]
    server.advance(0.04)
    assert all(call.isAnswered for call in calls)
    assert len(server.extension().viewed) <= 3 * MEMBERS


def test_a_state_that_is_not_data_is_shown_before_a_slow_handler_begins(reynardServer, monkeypatch):
    server = reynardServer(Counter)
    clients = [server.join(f"Guest{number}") for number in range(MEMBERS)]
    monkeypatch.setattr(server.inspector, "handlerReturned", lambda *arguments: None)
    server.extension().state = SimpleNamespace(count=0)
    calls = [client.send("call", cmd="add") for client in clients]
    clients[0].send("call", cmd="ponder")
    server.advance(0.1)
    assert all(call.isAnswered for call in calls)
    assert all(client.state["count"] == MEMBERS for client in clients)
    server.advance(5)
    server.extension().state = Tally()


def test_nothing_waits_long_for_a_slow_handler_behind_the_burst_or_sees_it_half_done(crowd):
    server, clients = crowd
    calls = [client.send("call", cmd="add") for client in clients]
    clients[0].send("call", cmd="ponder")
    server.advance(0.051)
    assert all(call.isAnswered for call in calls)
    assert all(client.state["count"] == MEMBERS for client in clients)
    server.advance(5)
    assert all(client.state["count"] == MEMBERS + 1000 for client in clients)


@pytest.mark.parametrize("kind", [Counter, DurableCounter])
def test_the_burst_does_not_show_the_match_as_a_slow_handler_has_left_it(reynardServer, kind):
    class Contest(kind):
        match = Match(minPlayers=MEMBERS, start="full")

        @command
        async def waver(self, user):
            self.match.end()
            await asyncio.sleep(5)
            raise Refusal("changedMind", "No.")

        def view(self, user):
            return {"count": self.state.count, "phase": self.match.phase}

    server = reynardServer(Contest)
    clients = [server.join(f"Guest{number}") for number in range(MEMBERS)]
    server.advance(1)
    for client in clients:
        client.send("call", cmd="add")
    clients[0].send("call", cmd="waver")
    server.advance(0.1)
    assert clients[1].state == {"count": MEMBERS, "phase": "playing"}


def test_nothing_waits_for_a_plain_handler_that_returns_an_awaitable(crowd):
    server, clients = crowd
    calls = [client.send("call", cmd="add") for client in clients]
    clients[0].send("call", cmd="delegate")
    server.advance(0.1)
    assert all(call.isAnswered for call in calls)
    assert all(client.state["count"] == MEMBERS for client in clients)


def test_a_reload_in_the_burst_keeps_patches_before_answers(crowd):
    server, clients = crowd
    (runner,) = server.registry.runtime.zones[server.zone().name].roomRunners.values()
    for client in clients:
        client.send("call", cmd="add")
    server.loop.call_soon(runner.lifecycle.switch, runner.plan)
    server.advance(0)
    for client in clients:
        checkOrder(client)


def test_with_a_patch_rate_commands_that_show_nothing_share_a_pass_too(reynardServer):
    class Sealed(Counter):
        patchRate = 10

        def view(self, user):
            self.viewed.append(user)

    server = reynardServer(Sealed)
    clients = [server.join(f"Guest{number}") for number in range(MEMBERS)]
    server.advance(1)
    server.extension().viewed.clear()
    for client in clients:
        client.send("call", cmd="add")
    server.advance(1)
    assert len(server.extension().viewed) <= 3 * MEMBERS


def test_asking_for_compact_updates_in_the_burst_keeps_them_in_order(reynardServer):
    class Shown(Counter):
        def view(self, user):
            return Entities({"tally": self.state}, ["count"])

    server = reynardServer(Shown)
    clients, viewer = [server.join(f"Guest{number}") for number in range(MEMBERS)], Viewer(server, "Late")
    server.advance(1)
    for client in clients:
        client.send("call", cmd="add")
    viewer.wantsCompact = True
    viewer.report()
    server.advance(0)
    assert viewer.view == {"tally": {"count": MEMBERS}}
    clients[0].call("add")
    assert (viewer.view, viewer.updates[-1][0]) == ({"tally": {"count": MEMBERS + 1}}, 1)


def test_a_store_that_hangs_in_the_burst_holds_up_nothing_that_is_saved(reynardServer, monkeypatch):
    server = reynardServer(DurableCounter)
    clients = [server.join(f"Guest{number}") for number in range(MEMBERS)]
    repository = server.registry.runtime.zones[server.zone().name].repository
    write, recovery = repository.write, server.loop.create_future()

    def hangingWrite(*arguments):
        return recovery if server.extension().state.count == 6 else write(*arguments)

    monkeypatch.setattr(repository, "write", hangingWrite)
    calls = [client.send("call", cmd="add") for client in clients]
    server.advance(0.1)
    assert [call.isAnswered for call in calls] == [True] * 5 + [False] * 15
    assert [client.state["count"] for client in clients] == [5] * MEMBERS
    recovery.set_result(1)
    server.advance(0.1)
    for client in clients:
        checkOrder(client)
        assert client.state["count"] == MEMBERS


class Closing(Counter):
    @command
    def addLast(self, user):
        self.add(user)
        self.api.after(0, self.close)

    @command
    def closeNow(self, user):
        self.state.count += 1000
        self.close()

    @command
    async def closeSoon(self, user):
        self.state.count += 1000
        await asyncio.sleep(0.001)
        self.close()

    @command
    async def closeAfterWriting(self, user):
        await self.api.store.put("last", user.name)
        self.close()

    @command
    def putOut(self, user):
        self.state.count += 1000
        self.api.broadcast("bye")
        self.api.leaveRoom(user, self.room)

    def close(self):
        self.api.destroyRoom(self.room)


class DurableClosing(Closing):
    durable = True


def test_a_turn_is_shown_before_its_own_timer_destroys_the_room(reynardServer):
    server = reynardServer(Closing)
    clients = [server.join(f"Guest{number}") for number in range(MEMBERS)]
    (runner,) = server.registry.runtime.zones[server.zone().name].roomRunners.values()
    server.advance(1)
    # As after a slow pass. On the virtual clock, none takes any time.
    runner.bursts._restUntil = server.loop.time() + 0.01
    clients[0].send("call", cmd="addLast")
    server.advance(1)
    for client in clients:
        assert client.messages("added") == [1] and client.events("roomLeft")
        checkOrder(client)


@pytest.mark.parametrize("kind", [Closing, DurableClosing])
@pytest.mark.parametrize("way", ["leaveRoom", "putOut", "closeNow", "closeSoon", "closeAfterWriting", "fromOutside"])
def test_whoever_leaves_in_a_burst_sees_its_finished_turns_and_no_more(reynardServer, kind, way):
    server = reynardServer(kind)
    clients = [server.join(f"Guest{number}") for number in range(MEMBERS)]
    (runner,) = server.registry.runtime.zones[server.zone().name].roomRunners.values()
    server.advance(1)
    runner.bursts._restUntil = server.loop.time() + 0.01
    for client in clients:
        client.send("call", cmd="add")
    server.advance(0.001)
    assert not clients[0].messages("added")
    if way == "fromOutside":
        server.loop.call_soon(runner.zone.rooms.destroy, runner.room)
    elif way == "leaveRoom":
        clients[-1].send("leaveRoom")
    else:
        clients[-1].send("call", cmd=way)
    server.advance(1)
    for client in clients[-1:] if way in ("leaveRoom", "putOut") else clients:
        assert client.events("patch")[-1] == [{"op": "replace", "path": "/count", "value": MEMBERS}]
        names = [message.get("event") for message in client.received]
        assert names.count("roomLeft") == 1 and "patch" not in names[names.index("roomLeft") :]
        assert client.messages("added") == list(range(1, MEMBERS + 1))
    for client in clients:
        checkOrder(client)


def test_a_gap_takes_back_a_member_whose_held_messages_have_overflowed(crowd, monkeypatch):
    server, (first, *others) = crowd
    (runner,) = server.registry.runtime.zones[server.zone().name].roomRunners.values()
    monkeypatch.setattr("reynard.core.messages.stream._MAX_HELD", 5)
    runner.bursts._restUntil = server.loop.time() + 0.01
    for client in others:
        client.send("call", cmd="add")
    server.advance(0.001)
    first.drop()
    first.resume()
    server.advance(1)
    assert first.state["count"] == first.messages("added")[-1] == MEMBERS - 1

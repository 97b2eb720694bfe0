"""In a crowded room, commands that come together share a pass over the views, and nothing changes its order."""

import asyncio

import attrs
import pytest

from reynard import Refusal, RoomExtension, command
from reynard.client.patches import applyPatch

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
        await asyncio.sleep(5)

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


def test_a_burst_takes_a_few_passes(crowd):
    server, clients = crowd
    calls = [client.send("call", {"fails": fails}, cmd="add") for fails in (False, True, False) for client in clients]
    server.advance(0)
    assert all(call.isAnswered for call in calls)
    assert len(server.extension().viewed) <= 3 * MEMBERS
    for client in clients:
        checkOrder(client)
        assert (client.state["count"], client.messages("added")) == (40, list(range(1, 41)))


def test_nothing_waits_for_a_slow_handler_behind_the_burst(crowd):
    server, clients = crowd
    calls = [client.send("call", cmd="add") for client in clients]
    clients[0].send("call", cmd="ponder")
    server.advance(0)
    assert all(call.isAnswered for call in calls)
    assert all(client.state["count"] == MEMBERS for client in clients)


def test_somebody_who_leaves_in_the_burst_is_answered(crowd):
    server, (leaver, *others) = crowd
    calls = [client.send("call", cmd="add") for client in (*others, leaver)] + [leaver.send("leaveRoom")]
    server.advance(0)
    assert all(call.isAnswered for call in calls) and leaver.events("roomLeft")
    for client in others:
        checkOrder(client)

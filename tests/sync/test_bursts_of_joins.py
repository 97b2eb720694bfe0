"""In a crowded room, joins and exits that come together share a pass over the views."""

import asyncio

import attrs
import pytest

from reynard import Entities, RoomExtension, command, event
from reynard.client.patches import applyPatch
from reynard.sync.views import CROWD

MEMBERS = 40


@attrs.define
class Guest:
    number: int


@attrs.define
class Party:
    guests: dict[str, Guest] = attrs.Factory(dict)
    changes: int = 0


class Hall(RoomExtension[Party]):
    def start(self):
        self.viewed = []

    @event
    def userJoin(self, arrival):
        self.state.guests[arrival.user.key] = Guest(self.state.changes)
        self.change(arrival.user)

    @event
    def userExit(self, departure):
        del self.state.guests[departure.user.key]
        self.change(departure.user)

    @command
    def change(self, user):
        self.state.changes += 1
        self.api.broadcast("changed", self.state.changes)

    def view(self, user):
        self.viewed.append(user)
        return {"own": self.state.guests[user.key].number, "changes": self.state.changes}


class DurableHall(Hall):
    durable = True


class GuardedHall(Hall):
    @event
    def joinRequest(self, request):
        pass


class AsyncHall(Hall):
    async def userJoin(self, arrival):
        await asyncio.sleep(5 if arrival.user.name == "Slow" else 0.0005)
        super().userJoin(arrival)


class DurableAsyncHall(AsyncHall):
    durable = True


class HallOfEntities(Hall):
    def view(self, user):
        return super().view(user) | {"guests": Entities(self.state.guests, ["number"])}


KINDS = [Hall, DurableHall, GuardedHall, AsyncHall, HallOfEntities]


def checkOrder(client, changes):
    """The last stay begins with a whole view, and no message tells of a change before the view has it."""
    view, names = None, [message.get("event") for message in reversed(client.received)]
    for message in client.received[-1 - names.index("roomJoined") :]:
        if (name := message.get("event")) == "state":
            view = message["data"]
        elif name == "patch":
            assert view is not None
            view = applyPatch(view, message["data"])
        elif message.get("msg") == "changed" and view is not None:
            assert message["data"] <= view["changes"]
    assert view["changes"] == changes


def gather(server, count=MEMBERS):
    clients = [server.join(f"Guest{number}") for number in range(count)]
    server.advance(1)
    server.extension().viewed.clear()
    return clients, clients[0].roomId


@pytest.mark.parametrize("kind", KINDS)
def test_a_burst_of_joins_takes_a_few_passes(reynardServer, kind):
    server = reynardServer(kind)
    early, room = gather(server, CROWD)
    late = [server.login(f"Late{number}") for number in range(MEMBERS - CROWD)]
    joins = [client.send("joinRoom", {"room": room}) for client in late]
    server.advance(0.04)
    assert all(join.isAnswered for join in joins)
    assert len(server.extension().viewed) <= 3 * MEMBERS
    for client in early + late:
        checkOrder(client, MEMBERS)
        assert client.messages("changed")[-1] == MEMBERS


@pytest.mark.parametrize("kind", KINDS)
def test_a_burst_of_exits_takes_a_few_passes(reynardServer, kind):
    server = reynardServer(kind)
    clients, _ = gather(server)
    exits = [client.send("leaveRoom") for client in clients[CROWD:]]
    server.advance(0)
    assert all(each.isAnswered for each in exits)
    assert len(server.extension().viewed) <= 3 * MEMBERS
    for client in clients[:CROWD]:
        checkOrder(client, 2 * MEMBERS - CROWD)


def test_a_joiner_does_not_wait_for_the_burst(reynardServer):
    server = reynardServer(AsyncHall)
    (clients, room), late, slow = gather(server), server.login("Late"), server.login("Slow")
    calls = [client.send("call", cmd="change") for client in clients]
    join, _ = (client.send("joinRoom", {"room": room}) for client in (late, slow))
    server.advance(0.01)
    assert join.isAnswered and not calls[-1].isAnswered
    assert late.state == {"own": 2 * MEMBERS, "changes": 2 * MEMBERS + 1}
    server.advance(5)


@pytest.mark.parametrize("kind", KINDS)
def test_somebody_who_leaves_and_returns_in_a_burst_gets_the_view_after_the_room(reynardServer, kind):
    server = reynardServer(kind)
    clients, room = gather(server)
    for client in clients:
        client.send("call", cmd="change")
    clients[0].send("leaveRoom")
    clients[0].send("joinRoom", {"room": room})
    clients[0].send("call", cmd="change")
    server.advance(0.04)
    for client in clients:
        checkOrder(client, 2 * MEMBERS + 3)


@pytest.mark.parametrize("kind", [AsyncHall, DurableAsyncHall])
def test_a_slow_join_holds_up_nobody_and_is_shown_only_after_its_handler(reynardServer, kind):
    server = reynardServer(kind)
    (clients, room), slow = gather(server), server.login("Slow")
    calls = [client.send("call", cmd="change") for client in clients]
    slow.send("joinRoom", {"room": room})
    server.advance(0.051)
    assert all(call.isAnswered for call in calls) and not slow.events("state")
    server.advance(5)
    for client in [*clients, slow]:
        checkOrder(client, 2 * MEMBERS + 1)


def test_a_login_that_takes_a_seat_over_in_a_burst_gets_patches_before_messages(reynardServer):
    class Busy(Hall):
        @command
        async def changeSoon(self, user):
            await asyncio.sleep(0.001)
            self.change(user)

        @event
        def userBack(self, back):
            self.change(back.user)

    server = reynardServer(Busy, isGame=True)
    first = server.join("Twice")
    (clients, _), second = gather(server, 10), server.connect()
    for client in clients:
        client.send("call", cmd="changeSoon")
    server.advance(0.0035)
    second.send("login", {"zone": server.zone().name, "nick": "Twice", "guestToken": first.guestToken})
    server.advance(0.04)
    assert second.messages("changed")[-1] == 22
    checkOrder(second, 22)

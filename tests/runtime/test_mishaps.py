"""Any mixture of play, outages, drops, reloads and restarts, on a store that takes its time."""

import asyncio
import itertools
from contextlib import suppress
from functools import partial

import attrs
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reynard import Refusal, RoomExtension, ZoneExtension, command, event
from reynard.extension.errors import ExtensionError
from reynard.store.futures import settle
from reynard.store.memory import MemoryStore
from reynard.testing import MemoryServer
from reynard.testing.subjects import configOf
from support.checks import oneZone


@attrs.define
class Play:
    moves: list[int] = attrs.Factory(list)
    rung: list[int] = attrs.Factory(list)
    inside: list[str] = attrs.Factory(list)


class Table(RoomExtension[Play]):
    durable = True

    async def start(self):
        await asyncio.sleep(0.2)

    async def stop(self):
        await asyncio.sleep(0.2)

    @event
    def userJoin(self, join):
        self.state.inside.append(join.user.key)

    @event
    def userExit(self, exit):
        self.state.inside.remove(exit.user.key)

    @command
    async def move(self, user, number: int):
        self.state.moves.append(number)
        self.api.after(number % 7, self.ring, number)
        self.api.broadcast("moved", [self.room.name, number])
        if number % 3 == 0:
            await asyncio.sleep(0.3)
        if number % 5 == 0:
            raise Refusal("no", "No.")

    def ring(self, number: int):
        self.state.rung.append(number)

    def view(self, user):
        return self.state


class Lobby(ZoneExtension):
    @command
    def toggle(self, user):
        if room := self.zone.findRoom("Side"):
            self.api.destroyRoom(room)
        else:
            self.api.createRoom("Side", extension=Table, lifetime="kept")


CONFIG = oneZone(
    {"lobby": Lobby}, {"idleRoomTimeout": 1.5}, resumeGrace=10_000, rooms={"Main": {"extension": {"use": Table}}}
)


@pytest.fixture(scope="module", autouse=True)
def slowStore():
    def later(store, outcome):
        future = store._loop.create_future()
        store._loop.call_later(0.1, settle, future, outcome)
        return future

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(MemoryStore, "_later", later)
        yield


class Evening:
    def __init__(self, server):
        self.server = server
        self.numbers = itertools.count(1)
        self.players = [server.login() for _ in range(3)]
        self.moves, self.reloads = {}, []
        self.players[0].call("toggle")
        for player, room in itertools.product(self.players[:2], ("Side", "Main")):
            player.joinRoom(room, leave=False)

    def take(self, step, seat):
        server, player = self.server, self.players[seat]
        match step.split():
            case ["move"]:
                number = next(self.numbers)
                self.moves[number] = player.send("call", {"number": number}, cmd="move", room="Main")
                player.send("call", {"number": number}, cmd="move", room="Side")
            case ["join" | "switch" as how, room]:
                player.send("joinRoom", {"room": room, "leave": how == "switch"})
            case ["leave"]:
                player.send("leaveRoom", {"room": None})
            case ["toggle"]:
                player.send("call", cmd="toggle")
            case ["fail" | "mend"]:
                server.store.isFailing = step == "fail"
            case ["reload"]:
                self.reloads.append(server.loop.create_task(self.reload()))
            case ["drop"]:
                player.drop()
                self.comeBack(seat)
            case ["restart" | "crash"]:
                server.restart(crash=step == "crash")
                self.reloads.clear()
                for each in range(len(self.players)):
                    self.comeBack(each)

    async def reload(self):
        # The kit's own would wait for the end, and so keep anything else from happening meanwhile.
        reload = self.server._server.reload(partial(configOf, CONFIG, {}))
        # It is refused if a sleeping room cannot be read.
        with suppress(ExtensionError):
            await reload

    def comeBack(self, seat):
        player = self.players[seat]
        if self.server.zone().userByKey(player.key):
            player.resume()
        else:
            self.players[seat] = self.server.login()


def lookInside(server):
    """Each room's state, by its id. A visitor wakes those that sleep."""
    visitor, states = server.login(), {}
    for room in server.zone().rooms:
        visitor.joinRoom(room.id)
        visitor.leaveRoom()
        server.advance(0.5)
        states[room.id] = server.extension(room).state
    return states


STEPS = [
    *["move"] * 5,
    *["join Main", "join Side", "switch Main", "switch Side", "leave", "leave", "toggle"],
    *["fail", "mend", "mend", "reload", "drop", "restart", "crash"],
]
# Either side of a commit, of a slow handler, and of going to sleep.
PAUSES = [0, 0, 0.05, 0.15, 0.3, 1.55, 1.7, 2]


@settings(max_examples=50)
@given(st.lists(st.tuples(*map(st.sampled_from, (STEPS, range(3), PAUSES))), min_size=20, max_size=50))
def test_whatever_happens_the_rooms_agree_with_what_everybody_was_told(steps):
    with MemoryServer(CONFIG) as server:
        evening = Evening(server)
        for step, seat, pause in steps:
            evening.take(step, seat)
            server.advance(pause)
        server.store.isFailing = False
        server.advance(60)
        assert all(reload.done() and not reload.exception() for reload in evening.reloads)

        states = lookInside(server)
        for room in server.zone().rooms:
            state = states[room.id]
            assert sorted(state.moves) == sorted(state.rung) == sorted(set(state.moves))
            assert all(number % 5 for number in state.moves)
            assert sorted(state.inside) == sorted(user.key for user in room.users)
            for player in evening.players:
                if player.key in state.inside:
                    assert player.stateOf(room.id) == attrs.asdict(state)

        made = states[server.zone().findRoom("Main").id].moves
        for number, move in evening.moves.items():
            # A restart may leave a move unanswered.
            assert ["ok" in answer for answer in move.answers] in ([], [number in made])
        for client in server.clients:
            heard = [number for room, number in client.messages("moved") if room == "Main"]
            assert heard == [number for number in made if number in heard]

        server.restart(crash=True)
        assert lookInside(server) == states

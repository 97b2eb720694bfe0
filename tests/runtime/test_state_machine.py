"""Logins, joins, moves, drops and slow hooks in any order."""

import asyncio
from collections import Counter

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from reynard import Refusal, RoomExtension, ZoneExtension, command, event
from reynard.testing import MemoryServer
from support.checks import oneZone

NAMES = ["ada", "ADA", "bob", "cy", "di", ""]
ROOMS = ["Pair", "Table", "Limbo", "Den", "Auto"]
CLIENTS = st.integers(0, 4)


class Witness:
    """Counts joins against exits. Takes its time over both."""

    async def dawdle(self):
        await asyncio.sleep(self.api.random.choice([0, 0, 0.3, 2]))

    @event
    async def joinRequest(self, request):
        await self.dawdle()
        if self.api.random.random() < 0.1:
            raise Refusal("vetoed", "No.")

    @event
    async def userJoin(self, join):
        await self.dawdle()
        self.inside[self.label, join.user.key, join.room.id] += 1
        assert self.inside[self.label, join.user.key, join.room.id] == 1

    @event
    def userExit(self, exit):
        self.inside[self.label, exit.user.key, exit.room.id] -= 1
        assert self.inside[self.label, exit.user.key, exit.room.id] == 0


class Churn(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        shared = self.inside = Counter()

        class Game(Witness, RoomExtension):
            inside, label = shared, "room"

            @command
            async def play(self, user):
                assert shared["room", user.key, self.room.id] == 1
                await self.dawdle()

        class Lobby(Witness, ZoneExtension):
            inside, label = shared, "zone"

            @event
            async def loginRequest(self, request):
                await self.dawdle()
                await self.api.loginUser(request.session, request.nick)
                await self.dawdle()
                if request.password:
                    raise Refusal("regretted", "No.")

            @event
            async def joinMe(self, request):
                await self.dawdle()
                room = self.zone.findRoom("Auto") or self.api.createRoom(
                    "Auto", maxUsers=2, isGame=True, maxSpectators=1, extension=Game
                )
                self.api.joinRoom(request.user, room)

            @command
            def wreck(self, user):
                if user.room and user.room.lifetime != "kept":
                    self.api.destroyRoom(user.room)

        rooms = {
            "Pair": {"maxUsers": 1},
            "Table": {"maxUsers": 2, "isGame": True, "maxSpectators": 1, "extension": {"use": Game}},
            "Limbo": {"isLimbo": True, "maxUsers": 3},
        }
        self.server = MemoryServer(oneZone({"lobby": Lobby}, rooms=rooms, maxUsers=4, allowCreateRoom=True))
        self.clients = [self.server.login(name) for name in NAMES[1:4]] + [self.server.connect() for _ in range(2)]
        self.sent = []

    def send(self, index, op, data=None, **envelope):
        if not self.clients[index].isConnected:
            self.clients[index] = self.server.connect()
        self.sent.append((self.clients[index], self.clients[index].send(op, data, **envelope)))
        self.server.advance(0)

    @rule(index=CLIENTS, nick=st.sampled_from(NAMES), password=st.sampled_from([None, None, "regret"]))
    def login(self, index, nick, password):
        self.send(index, "login", {"zone": "test", "nick": nick, "password": password})

    @rule(indexes=st.sets(CLIENTS, min_size=1), room=st.sampled_from(ROOMS), leave=st.booleans(), watch=st.booleans())
    def join(self, indexes, room, leave, watch):
        for index in sorted(indexes):
            self.send(index, "joinRoom", {"room": room, "leave": leave, "asSpectator": watch})

    @rule(index=CLIENTS, op=st.sampled_from(["joinMe", "leaveRoom", "switchToPlayer", "switchToSpectator", "logout"]))
    def ask(self, index, op):
        self.send(index, op)

    @rule(index=CLIENTS, isGame=st.booleans())
    def create(self, index, isGame):
        self.send(index, "createRoom", {"name": "Den", "maxUsers": 2, "isGame": isGame})

    @rule(index=CLIENTS, name=st.sampled_from(["play", "wreck"]))
    def call(self, index, name):
        self.send(index, "call", cmd=name)

    @rule(index=CLIENTS)
    def close(self, index):
        self.clients[index].close()

    @rule(index=CLIENTS)
    def drop(self, index):
        self.clients[index].drop()

    @rule(index=CLIENTS)
    def resume(self, index):
        client = self.clients[index]
        if not client.isConnected:
            try:
                assert client.resume()["reset"] is False
            except Refusal:
                client.close()

    @rule(seconds=st.sampled_from([0.3, 2, 5, 70]))
    def wait(self, seconds):
        self.server.advance(seconds)

    @invariant()
    def seatsAndNamesAddUp(self):
        zone = self.server.zone()
        assert len({user.name.casefold() for user in zone.users}) == zone.userCount <= 4
        assert sum(not user.isAway for user in zone.users) <= sum(client.isConnected for client in self.clients)
        seats = {(user, room) for room in zone.rooms for user in room.users}
        assert seats == {(user, room) for user in zone.users for room in user.rooms}
        for room in zone.rooms:
            assert len(room.players) == room.userCount <= room.maxUsers
            assert len(room.spectators) == room.spectatorCount <= room.maxSpectators
            if room.isGame:
                numbers = {room.playerId(user) for user in room.players}
                assert len(numbers) == room.userCount and numbers <= set(range(1, room.maxUsers + 1))
        assert zone.firstFreeRoom() is next((room for room in zone.rooms if not room.isFull), None)
        assert self.server.errors == []

    def teardown(self):
        with self.server as server:
            server.advance(1000)
            for client, pending in self.sent:
                assert len(pending.answers) == 1 if client.isConnected else len(pending.answers) <= 1
            for client in self.clients:
                client.close()
            server.advance(1000)
            assert server.zone().users == []
            assert [(room.name, room.users) for room in server.zone().rooms] == [(name, ()) for name in ROOMS[:3]]
            assert not any(self.inside.values())
            assert not server.registry.dispatchers and not server.registry.resumable
            assert len(server.registry.zones["test"].roomRunners) == 1


TestChurn = Churn.TestCase
TestChurn.settings = settings(max_examples=120, stateful_step_count=50)

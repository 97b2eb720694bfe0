"""Makes games, finds them by number, and serves the mailbox."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated, Any

import attrs
from msgspec import Meta

from reynard import HttpRequest, NewRoom, Refusal, Room, RoomLost, User, ZoneExtension, command, event, route

from .mailbox import Mailbox
from .networks import networkOf
from .settings import DAY, LobbySettings, TableSettings
from .table import Table

Secret = Annotated[str, Meta(max_length=100)]

GROUP = "games"
SWEEP_SECONDS = 60 * 60
GUESSES_PER_MINUTE = 10
NUMBERS = range(100_000, 1_000_000)


@attrs.frozen
class Claim:
    number: int
    ticket: Secret


@attrs.frozen
class Maker:
    key: str
    address: str
    room: int = 0
    """Its id. An older record lacks it, until the node that has the room fills it in."""


@attrs.define
class Register:
    makers: dict[str, Maker] = attrs.Factory(dict)
    """Of this node's games, by room name. A copy of the store's, so that a limit is checked and used in one step."""
    guesses: dict[int, int] = attrs.Factory(dict)
    """Attempts to join in this minute, by game number."""


def _roomName(number: int) -> str:
    return f"Game {number}"


def _keyOf(room: Room) -> str:
    # A room that moves to a node where its name is taken gets a suffix.
    return f"maker/{room.name.partition(' (')[0]}"


def _noSuchGame() -> Refusal:
    return Refusal("noSuchGame", "There is no game with that number.")


class Lobby(ZoneExtension[Register]):
    settings: LobbySettings

    async def start(self) -> None:
        self.mailbox = Mailbox(self.api.store, self.settings, self.api.now)
        self.api.every(60, self.forgetGuesses)
        # Also soon, for a server that never runs for an hour.
        self.api.after(60, self.sweepMailbox)
        self.api.every(SWEEP_SECONDS, self.sweepMailbox)
        after = None
        while page := await self.api.store.list("maker/", after=after, limit=1000, type=Maker):
            after = page[-1].key
            for entry in page:
                # The other records may be those of other nodes' rooms.
                if room := self.zone.findRoom(entry.value.room or entry.key.removeprefix("maker/")):
                    await self.register(room, entry.key, entry.value)

    @command
    async def newGame(self, user: User, password: Secret = "", againstBot: bool = False) -> Claim:
        maker = Maker(user.key, networkOf(user.session.address or ""))
        self.checkQuotas(maker)
        while True:
            room = self.makeRoom(number := self.freeNumber())
            maker = self.state.makers[room.name] = attrs.evolve(maker, room=room.id)
            try:
                await self.api.store.put(_keyOf(room), maker, version=0)
                return Claim(number, await self.api.call(room, "setUp", number, user.key, password, againstBot))
            except Refusal as refusal:
                self.api.destroyRoom(room)
                # A conflict means that a game on another node has the number.
                if refusal.code != "conflict":
                    raise

    @command
    async def joinGame(self, user: User, number: int, password: Secret = "") -> Claim:
        # The user moves first, so that one node counts all the guesses at a game.
        async with self.game(number) as roomId:
            room, guesses = await self.api.reachRoom(user, roomId), self.state.guesses
            if guesses.get(number, 0) >= GUESSES_PER_MINUTE:
                raise Refusal("tooManyAttempts", "That game has been tried too often. Try again in a minute.")
            # Counted before the outcome is known, or simultaneous guesses would all get through.
            guesses[number] = guesses.get(number, 0) + 1
            return Claim(number, await self.api.call(room, "admit", user.key, password))

    @command
    async def returnToGame(self, user: User, number: int, ticket: Secret) -> None:
        async with self.game(number) as roomId:
            # Refuses a wrong ticket before it has moved anybody.
            await self.api.call(roomId, "holderOf", ticket)
            await self.api.call(await self.api.reachRoom(user, roomId), "readmit", user.key, ticket)

    @command
    async def endGame(self, user: User, number: int, ticket: Secret) -> None:
        async with self.game(number) as roomId:
            await self.api.call(roomId, "end", ticket)

    @command
    async def describeGames(
        self, user: User, games: Annotated[list[Claim], Meta(max_length=50)]
    ) -> list[dict[str, Any] | None]:
        return [await self.describe(claim) for claim in games]

    @route("scramble.jsp", methods=["GET", "POST"])
    async def serveMailbox(self, request: HttpRequest) -> str:
        if not self.settings.mailbox:
            raise Refusal("noSuchRoute", "The mailbox is switched off.")
        return await self.mailbox.answer({name: str(value) for name, value in request.params.items()}, request.address)

    @event
    async def newRoom(self, opening: NewRoom) -> None:
        """For a game that this node takes over from another."""
        room = opening.room
        if room.group != GROUP or room.name in self.state.makers or room.isDestroyed:
            return
        if maker := await self.api.store.get(_keyOf(room), type=Maker):
            await self.register(room, _keyOf(room), maker)

    @event
    async def roomLost(self, loss: RoomLost) -> None:
        room = loss.room
        if room.group == GROUP:
            self.state.makers.pop(room.name, None)
            maker, version = await self.api.store.read(_keyOf(room), type=Maker)
            if maker and maker.room == room.id:
                await self.api.store.delete(_keyOf(room), version=version)

    async def register(self, room: Room, key: str, maker: Maker) -> None:
        if key == _keyOf(room) and maker.room in (0, room.id):
            self.state.makers[room.name] = attrs.evolve(maker, room=room.id)
            if not maker.room:
                await self.api.store.put(key, self.state.makers[room.name])

    async def sweepMailbox(self) -> None:
        await self.mailbox.sweep()

    def forgetGuesses(self) -> None:
        self.state.guesses.clear()

    async def describe(self, claim: Claim) -> dict[str, Any] | None:
        try:
            async with self.game(claim.number) as roomId:
                summary: dict[str, Any] = await self.api.call(roomId, "summary", claim.ticket)
        except Refusal as refusal:
            # None makes a page throw its ticket away, so a passing failure must not look like that.
            if refusal.code in ("noSuchGame", "wrongTicket"):
                return None
            raise
        return summary

    def checkQuotas(self, maker: Maker) -> None:
        makers, settings = self.state.makers.values(), self.settings
        if len(makers) >= settings.maxGames:
            raise Refusal("tooManyGames", "This server has no room for another game.")
        # A guest gets a new key by logging in again, so the address counts too.
        if (
            sum(other.key == maker.key for other in makers) >= settings.maxGamesPerUser
            or sum(other.address == maker.address for other in makers) >= settings.maxGamesPerAddress
        ):
            raise Refusal("tooManyGames", "You have started too many games. End one first.")

    def freeNumber(self) -> int:
        while True:
            number = self.api.random.choice(NUMBERS)
            if self.zone.findRoom(_roomName(number)) is None:
                return number

    def makeRoom(self, number: int) -> Room:
        settings = self.settings
        return self.api.createRoom(
            _roomName(number),
            maxUsers=2,
            isGame=True,
            group=GROUP,
            lifetime="kept",
            expiresAfter=settings.keepDays * DAY,
            extension=Table,
            settings=TableSettings(settings.handSize, settings.openingPoints, settings.dealSeed),
        )

    @asynccontextmanager
    async def game(self, number: int) -> AsyncIterator[int]:
        """Gives the id of the game's room, which may be on any node, and may turn out to have gone."""
        name = _roomName(number)
        maker = await self.api.store.get(f"maker/{name}", type=Maker) if number in NUMBERS else None
        # A record outlasts its room if the server crashes between the two, and the id may then be given out again.
        if maker is None or ((room := self.zone.findRoom(maker.room)) and _keyOf(room) != f"maker/{name}"):
            raise _noSuchGame()
        try:
            yield maker.room
        except Refusal as refusal:
            if refusal.code == "noSuchRoom":
                raise _noSuchGame() from None
            raise

"""Makes games, finds them by number, and serves the mailbox."""

from typing import Annotated, Any

import attrs
from msgspec import Meta

from reynard import HttpRequest, Refusal, Room, RoomLost, User, ZoneExtension, command, event, route

from .mailbox import Mailbox
from .settings import LobbySettings, TableSettings
from .table import Table

Secret = Annotated[str, Meta(max_length=100)]

DAY = 24 * 60 * 60
GUESSES_PER_MINUTE = 10


@attrs.frozen
class Claim:
    number: int
    ticket: Secret


@attrs.frozen
class Maker:
    key: str
    address: str


@attrs.define
class Register:
    makers: dict[str, Maker] = attrs.Factory(dict)
    """By room name. A copy of what is in the store, so that a limit is checked and used in one step."""
    guesses: dict[int, int] = attrs.Factory(dict)
    """Attempts to join in this minute, by game number."""


def _roomName(number: int) -> str:
    return f"Game {number}"


class Lobby(ZoneExtension[Register]):
    settings: LobbySettings

    async def start(self) -> None:
        self.mailbox = Mailbox(self.api.store, self.settings.maxMailboxGames, self.settings.maxMailboxBytes)
        self.api.every(60, self.forgetGuesses)
        after = None
        while page := await self.api.store.list("maker/", after=after, limit=1000, type=Maker):
            after = page[-1].key
            for entry in page:
                if room := self.zone.findRoom(entry.key.removeprefix("maker/")):
                    self.state.makers[room.name] = entry.value
                else:
                    await self.api.store.delete(entry.key)

    @command
    async def newGame(self, user: User, password: Secret = "", againstBot: bool = False) -> Claim:
        maker, settings = Maker(user.key, user.session.address or ""), self.settings
        self.checkQuotas(maker)
        number = self.freeNumber()
        room = self.api.createRoom(
            _roomName(number),
            maxUsers=2,
            isGame=True,
            group="games",
            lifetime="kept",
            expiresAfter=settings.keepDays * DAY,
            extension=Table,
            settings=TableSettings(settings.handSize, settings.openingPoints, settings.dealSeed),
        )
        self.state.makers[room.name] = maker
        try:
            await self.api.store.put(f"maker/{room.name}", maker)
            return Claim(number, await self.api.call(room, "setUp", number, user.key, password, againstBot))
        except Refusal:
            self.api.destroyRoom(room)
            raise

    @command
    async def joinGame(self, user: User, number: int, password: Secret = "") -> Claim:
        room, guesses = self.roomOf(number), self.state.guesses
        if guesses.get(number, 0) >= GUESSES_PER_MINUTE:
            raise Refusal("tooManyAttempts", "That game has been tried too often. Try again in a minute.")
        # Counted before the outcome is known, or simultaneous guesses would all get through.
        guesses[number] = guesses.get(number, 0) + 1
        return Claim(number, await self.api.call(room, "admit", user.key, password))

    @command
    async def returnToGame(self, user: User, number: int, ticket: Secret) -> None:
        await self.api.call(self.roomOf(number), "readmit", user.key, ticket)

    @command
    async def endGame(self, user: User, number: int, ticket: Secret) -> None:
        await self.api.call(self.roomOf(number), "end", ticket)

    @command
    async def describeGames(
        self, user: User, games: Annotated[list[Claim], Meta(max_length=50)]
    ) -> list[dict[str, Any] | None]:
        return [await self.describe(claim) for claim in games]

    @route("scramble.jsp", methods=["GET", "POST"])
    async def serveMailbox(self, request: HttpRequest) -> str:
        if not self.settings.mailbox:
            raise Refusal("noSuchRoute", "The mailbox is switched off.")
        return await self.mailbox.answer({name: str(value) for name, value in request.params.items()})

    @event
    async def roomLost(self, loss: RoomLost) -> None:
        if self.state.makers.pop(loss.room.name, None):
            await self.api.store.delete(f"maker/{loss.room.name}")

    def forgetGuesses(self) -> None:
        self.state.guesses.clear()

    async def describe(self, claim: Claim) -> dict[str, Any] | None:
        try:
            summary: dict[str, Any] = await self.api.call(self.roomOf(claim.number), "summary", claim.ticket)
        except Refusal as refusal:
            # None makes a page throw its ticket away, so a passing failure must not look like that.
            if refusal.code in ("noSuchGame", "noSuchRoom", "wrongTicket"):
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
            number = self.api.random.randrange(100_000, 1_000_000)
            if self.zone.findRoom(_roomName(number)) is None:
                return number

    def roomOf(self, number: int) -> Room:
        room = self.zone.findRoom(_roomName(number))
        if room is None or room.name not in self.state.makers:
            raise Refusal("noSuchGame", "There is no game with that number.")
        return room

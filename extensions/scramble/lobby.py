"""Makes games, and finds them by number."""

from typing import Annotated, Any

import attrs
from msgspec import Meta

from reynard import Refusal, Room, RoomLost, RoomQuota, User, command, event

from .mailbox import MailboxRoute
from .settings import DAY, TableSettings
from .table import Table

Secret = Annotated[str, Meta(max_length=100)]


@attrs.frozen
class Claim:
    number: int
    ticket: Secret


def _keyOf(room: Room) -> str:
    """Of the record that leads from a game's number to its room. A saved room may be back as "Game 123456 (2)"."""
    return f"maker/{room.name.partition(' (')[0]}"


class Lobby(MailboxRoute):
    """Makes games and seats players.

    A game keeps the `handSize`, `openingPoints`, `dealSeed` and `keepDays` that it was made with.
    """

    @command
    async def newGame(self, user: User, password: Secret = "", againstBot: bool = False) -> Claim:
        """Makes a game and seats the caller. Gives its `number` and the seat's `ticket`.

        Past a limit on games, it is refused with `tooManyGames`.
        """
        while True:
            room = self.makeRoom(user, number := self.api.random.randrange(100_000, 1_000_000))
            try:
                await self.api.store.put(_keyOf(room), {"room": room.id}, version=0)
                return Claim(number, await self.api.call(room, "setUp", number, user.key, password, againstBot))
            except Refusal as refusal:
                self.api.destroyRoom(room)
                if refusal.code != "conflict":
                    raise

    @command
    async def joinGame(self, user: User, number: int, password: Secret = "") -> Claim:
        """Takes the free seat, or the one that the caller had last. Gives `number` and `ticket`.

        A game's password can be tried ten times a minute.
        """
        if ticket := await self.ask(number, "admit", user.key, password, seating=user):
            return Claim(number, ticket)
        raise Refusal("wrongPassword", "That password is wrong." if password else "That game needs its password.")

    @command
    async def returnToGame(self, user: User, number: int, ticket: Secret) -> None:
        """Gives the caller the ticket's seat, and puts out the session that had it.

        A seat keeps its name until its player sends `setDisplayName`.
        """
        await self.ask(number, "holderOf", ticket)  # A wrong ticket must not take the user out of their room.
        await self.ask(number, "readmit", user.key, ticket, seating=user)

    @command
    async def endGame(self, user: User, number: int, ticket: Secret) -> None:
        """Deletes the game for both players. Those inside first get the message `gameEnded`, with that `player`."""
        await self.ask(number, "announceEnd", ticket)
        await self.ask(number, "close", ticket)

    @command
    async def describeGames(self, user: User, games: Annotated[list[Claim], Meta(max_length=50)]) -> list[Any]:
        """Gives each game's `you`, `players`, `round` and `toMove`, or null if it has gone.

        Each of `games` has a `number` and a `ticket`.
        """
        return [await self.describe(claim) for claim in games]

    @event
    async def roomLost(self, loss: RoomLost) -> None:
        record, version = await self.api.store.read(_keyOf(loss.room))
        if record and record.get("room", loss.room.id) == loss.room.id:
            await self.api.store.delete(_keyOf(loss.room), version=version)

    async def describe(self, claim: Claim) -> Any:
        try:
            return await self.ask(claim.number, "summary", claim.ticket)
        except Refusal as refusal:
            # None makes a page throw its ticket away, so a passing failure must not look like that.
            if refusal.code not in ("noSuchGame", "wrongTicket"):
                raise

    async def ask(self, number: int, method: str, *args: Any, seating: User | None = None) -> Any:
        """Calls a method of the game's `Table`."""
        record = await self.api.store.get(key := f"maker/Game {number}", {})
        # The oldest records have no id, and after a crash one may have an id that has been given out again.
        room = self.zone.findRoom(record.get("room", f"Game {number}"))
        roomId = room.id if room else record.get("room", 0)
        try:
            if record and (room is None or _keyOf(room) == key):
                target = await self.api.reachRoom(seating, roomId) if seating else roomId
                return await self.api.call(target, method, *args)
        except Refusal as refusal:
            if refusal.code != "noSuchRoom":
                raise
        raise Refusal("noSuchGame", "There is no game with that number.")

    def makeRoom(self, user: User, number: int) -> Room:
        settings = self.settings
        perUser, perAddress = settings.maxGamesPerUser, settings.maxGamesPerAddress
        try:
            return self.api.createRoom(
                f"Game {number}",
                isListed=False,
                group="games",
                lifetime="kept",
                expiresAfter=settings.keepDays * DAY,
                quota=RoomQuota(user, total=settings.maxGames, perUser=perUser, perAddress=perAddress),
                extension=Table,
                settings=TableSettings(settings.handSize, settings.openingPoints, settings.dealSeed),
            )
        except Refusal as refusal:
            raise Refusal("tooManyGames", refusal.message) if refusal.code == "tooManyRooms" else refusal from None

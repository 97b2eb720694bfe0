"""Makes tables, lists them, and shows people to their seats."""

from collections.abc import Iterable
from itertools import count
from random import Random
from typing import Annotated, Any

import attrs
from msgspec import Meta

from reynard import LogOut, Refusal, Room, User, UserLost, ZoneExtension, command, event

from .positions import layOut
from .settings import LobbySettings, TableSettings
from .table import SeatNumber, Table

GROUP = "mahjongTables"
LISTED_TABLES = 50


def _peopleIn(users: Iterable[User]) -> list[str]:
    return [user.name for user in users if not user.isBot]


def _hasFreeSeat(room: Room) -> bool:
    return any(player.isBot for player in room.players)


class Lobby(ZoneExtension):
    settings: LobbySettings

    @command
    async def listTables(self, user: User) -> list[dict[str, Any]]:
        """Those with a free seat come first."""
        # Everybody in the hall keeps asking, so the short search comes first.
        limit = 2 * LISTED_TABLES
        while True:
            found = await self.api.findRooms(group=GROUP, limit=limit)
            tables = [room for room in found if not room.isWaiting]
            if len(found) < limit or sum(map(_hasFreeSeat, tables)) >= LISTED_TABLES:
                break
            limit *= 8
        tables.sort(key=lambda room: not _hasFreeSeat(room))
        return [
            {"table": room.id, "name": room.name, "people": _peopleIn(room.players), "spectators": room.spectatorCount}
            for room in tables[:LISTED_TABLES]
        ]

    @command
    async def getElapsed(self, user: User) -> float:
        """Not a command of the table, where it would restart the idler's own clock."""
        if user.room is None or user.room.group != GROUP:
            raise Refusal("notInRoom", "You are not at a table.")
        seconds: float = await self.api.call(user.room, "elapsed")
        return seconds

    @command
    async def newTable(self, user: User) -> int:
        room = self.makeTable(user, await self.api.findRooms(group=GROUP, limit=self.settings.maxTables))
        try:
            await self.joinTable(user, room.id)
        except Refusal:
            self.api.destroyRoom(room)
            raise
        return room.id

    @command
    async def joinTable(self, user: User, table: int, seat: SeatNumber | None = None) -> int:
        number: int = await self.api.call(await self.reach(user, table), "seatPerson", user.key, seat)
        return number

    @command
    async def dealHand(self, user: User, position: Annotated[str, Meta(max_length=500)]) -> int:
        if not self.settings.debug:
            raise Refusal("notAllowed", "dealHand needs the setting debug: true.")
        try:
            layOut(Random(), position)
        except ValueError as error:
            raise Refusal("badPosition", str(error)) from None
        table = user.room.id if user.room and user.room.group == GROUP else await self.newTable(user)
        await self.api.call(await self.reach(user, table), "startFrom", position)
        return table

    @event
    def logOut(self, departure: LogOut) -> None:
        self.closeTablesOfGuest(departure.user)

    @event
    def userLost(self, departure: UserLost) -> None:
        self.closeTablesOfGuest(departure.user)

    def closeTablesOfGuest(self, user: User) -> None:
        """A guest's next login has another key, so `makeTable` would not find them."""
        if not user.isBot and not user.hasRole("user"):
            self.closeTablesOf(user)

    def closeTablesOf(self, maker: User) -> None:
        """Or one person could leave bots playing at every table that the server allows."""
        for room in self.tables():
            if room.ownerKey == maker.key and all(user.isBot or user is maker for user in room.users):
                self.api.destroyRoom(room)

    async def reach(self, user: User, table: int) -> Room:
        try:
            if (room := await self.api.reachRoom(user, table)).group == GROUP:
                return room
        except Refusal as refusal:
            if refusal.code != "noSuchRoom":
                raise
        raise Refusal("noSuchTable", "That table has closed.")

    def tables(self) -> list[Room]:
        return [room for room in self.zone.rooms if room.group == GROUP]

    def makeTable(self, user: User, listed: list[Room]) -> Room:
        """Avoids the names in `listed` too, which other nodes' tables may have."""
        settings = self.settings
        self.closeTablesOf(user)
        # A table that waits costs next to nothing, and every tab that is closed in mid-hand leaves one.
        if sum(not room.isWaiting for room in self.tables()) >= settings.maxTables:
            raise Refusal("tooManyTables", "There is no room for another table. Join one that is open.")
        taken, names = {room.name for room in listed if not room.isDestroyed}, map("Table {}".format, count(1))
        return self.api.createRoom(
            next(name for name in names if name not in taken and self.zone.findRoom(name) is None),
            maxUsers=4,
            maxSpectators=settings.maxSpectators,
            isGame=True,
            group=GROUP,
            idleTimeout=settings.idleSeconds,
            owner=user,
            lifetime="kept",
            expiresAfter=settings.keepSeconds,
            extension=Table,
            settings={name: getattr(settings, name) for name in attrs.fields_dict(TableSettings)},
        )

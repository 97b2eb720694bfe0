"""Makes tables, lists them, and shows people to their seats."""

from itertools import count
from random import Random
from typing import Annotated, Any

import attrs
from msgspec import Meta

from reynard import Refusal, Room, RoomQuota, User, ZoneExtension, command

from .positions import layOut
from .settings import LobbySettings, TableSettings
from .table import SeatNumber, Table

GROUP = "mahjongTables"
LISTED_TABLES = 50


def _isInUse(room: Room) -> bool:
    return not room.isWaiting and room.userCount + room.spectatorCount > 0


def _describe(room: Room) -> dict[str, Any]:
    people = [user.name for user in room.players if not user.isBot]
    return {"table": room.id, "name": room.name, "people": people, "spectators": room.spectatorCount}


class Lobby(ZoneExtension):
    settings: LobbySettings

    @command
    async def listTables(self, user: User) -> list[dict[str, Any]]:
        # Everybody in the hall keeps asking, so the short search comes first.
        for limit in (2 * LISTED_TABLES * 8**tries for tries in count()):
            found = await self.api.findRooms(group=GROUP, limit=limit)
            tables = sorted(map(_describe, filter(_isInUse, found)), key=lambda table: len(table["people"]) == 4)
            if len(found) < limit or sum(len(table["people"]) < 4 for table in tables) >= LISTED_TABLES:
                break
        return tables[:LISTED_TABLES]

    @command
    async def getElapsed(self, user: User) -> float:
        """Not a command of the table, where it would restart the idler's own clock."""
        if user.room is None or user.room.group != GROUP:
            raise Refusal("notInRoom", "You are not at a table.")
        return float(await self.api.call(user.room, "elapsed"))

    @command
    async def newTable(self, user: User) -> int:
        settings, listed = self.settings, await self.api.findRooms(group=GROUP, limit=self.settings.maxTables)
        tables = [room for room in self.zone.rooms if room.group == GROUP]
        for room in tables:
            if room.ownerKey == user.key and all(each.isBot or each is user for each in room.users):
                self.api.destroyRoom(room)
        if sum(_isInUse(room) for room in tables if not room.isDestroyed) >= settings.maxTables:
            raise Refusal("tooManyTables", "There is no room for another table. Join one that is open.")
        taken = {room.name for room in listed if not room.isDestroyed}
        room = self.api.createRoom(
            next(name for name in map("Table {}".format, count(1)) if not (name in taken or self.zone.findRoom(name))),
            maxUsers=4,
            maxSpectators=settings.maxSpectators,
            isGame=True,
            group=GROUP,
            idleTimeout=settings.idleSeconds,
            owner=user,
            lifetime="kept",
            expiresAfter=settings.keepSeconds,
            quota=RoomQuota(user, perAddress=settings.maxTablesPerAddress),
            extension=Table,
            settings={name: getattr(settings, name) for name in attrs.fields_dict(TableSettings)},
        )
        await self.joinTable(user, room.id)
        return room.id

    @command
    async def joinTable(self, user: User, table: int, seat: SeatNumber | None = None) -> int:
        try:
            if (room := await self.api.reachRoom(user, table)).group == GROUP:
                return int(await self.api.call(room, "seatPerson", user.key, seat))
        except Refusal as refusal:
            if refusal.code != "noSuchRoom":
                raise
        raise Refusal("noSuchTable", "That table has closed.")

    @command
    async def dealHand(self, user: User, position: Annotated[str, Meta(max_length=500)]) -> int:
        if not self.settings.debug:
            raise Refusal("notAllowed", "dealHand needs the setting debug: true.")
        try:
            layOut(Random(), position)
        except ValueError as error:
            raise Refusal("badPosition", str(error)) from None
        table = user.room.id if user.room and user.room.group == GROUP else await self.newTable(user)
        await self.api.call(table, "startFrom", position)
        return table

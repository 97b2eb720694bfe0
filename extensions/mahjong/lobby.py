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


def _peopleAt(room: Room) -> list[str]:
    return [user.name for user in room.players if not user.isBot]


def _describe(room: Room) -> dict[str, Any]:
    return {"table": room.id, "name": room.name, "people": _peopleAt(room), "spectators": room.spectatorCount}


class Lobby(ZoneExtension):
    """Makes tables and seats people. A table keeps the settings that it was made with."""

    settings: LobbySettings

    @command
    async def listTables(self, user: User) -> list[dict[str, Any]]:
        """Gives up to 50 tables, those with a free seat first: `table`, `name`, `people`, `spectators`.

        A table is left out while nobody is there, or every player is away.
        """
        tables = await self.api.findGames(GROUP, isOpen=lambda room: len(_peopleAt(room)) < room.maxUsers)
        return [_describe(room) for room in tables[:LISTED_TABLES]]

    @command
    async def getElapsed(self, user: User) -> float:
        """Gives the seconds since the phase at the caller's table began, or went on after a wait."""
        # Not a command of the table, where it would restart the idler's own clock.
        if user.room is None or user.room.group != GROUP:
            raise Refusal("notInRoom", "You are not at a table.")
        return float(await self.api.call(user.room, "elapsed"))

    @command
    async def newTable(self, user: User) -> int:
        """Makes a table, seats the caller, and gives its id. It closes their earlier tables at which nobody else is.

        Past `maxTables` it is refused with `tooManyTables`. Past 5 for one user, or `maxTablesPerAddress`, it is
        refused with `tooManyRooms`.
        """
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
        """Takes a bot's seat, with its tiles and its score, and gives its number.

        Within one hand a user can return only to the same seat, though a guest who logs in without their token is a new
        user. A seat that somebody has left is among their games until another takes it, and `joinRoom` leads back to
        it. To watch, use `joinRoom` with `asSpectator`.
        """
        try:
            if (room := await self.api.reachRoom(user, table)).group == GROUP:
                return int(await self.api.call(room, "seatPerson", user.key, seat))
        except Refusal as refusal:
            if refusal.code != "noSuchRoom":
                raise
        raise Refusal("noSuchTable", "That table has closed.")

    @command
    async def dealHand(self, user: User, position: Annotated[str, Meta(max_length=500)]) -> int:
        """Starts a new match from a position, at the caller's table or a new one. It needs the setting `debug`.

        A position is words such as `east=34m789p234567s55p draws=5m left=10`. Digits take the suit of the next letter:
        `m` for characters, `p` for dots, `s` for bamboo, and `z` for the seven honours. What is left out is dealt at
        random. An impossible position is refused with `badPosition` and the reason.

        - `east`, `south`, `west`, `north`: up to 13 tiles of a hand. East is seat 0, and deals.
        - `draws`: the next tiles of the wall, from the dealer's first.
        - `replacements`: up to 4 tiles for kongs.
        - `dora`, `ura`: up to 5 indicators each.
        - `left`: how many tiles can be drawn, from 1 to 70.
        """
        if not self.settings.debug:
            raise Refusal("notAllowed", "dealHand needs the setting debug: true.")
        try:
            layOut(Random(), position)
        except ValueError as error:
            raise Refusal("badPosition", str(error)) from None
        table = user.room.id if user.room and user.room.group == GROUP else await self.newTable(user)
        await self.api.call(table, "startFrom", position)
        return table

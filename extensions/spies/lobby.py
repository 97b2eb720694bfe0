"""The hall, and the list of games."""

from contextlib import suppress
from itertools import count
from typing import Any

import attrs

from reynard import (
    JoinMe,
    Refusal,
    Room,
    RoomChanged,
    RoomLost,
    User,
    UserExit,
    UserJoin,
    ZoneExtension,
    command,
    event,
)

from . import rules, sight
from .maps import Settings
from .table import PlayerCount, Table

HALL = "Hall"
MAX_LISTED = 50
LIST_SECONDS = 0.3


@attrs.define
class Desk:
    lastGames: dict[str, int] = attrs.Factory(dict)
    """By key, the room in whose match a player's session has ended."""
    isListDue: bool = False


def _isPlaying(user: User) -> bool:
    return any(room.isGame for room in user.rooms)


class Lobby(ZoneExtension[Desk]):
    settings: Settings

    def start(self) -> None:
        # Raises in a zone without ratings: better now than at the end of the first match.
        _ = self.api.ratings
        if self.zone.findRoom(HALL) is None:
            self.api.createRoom(HALL, isLimbo=True, maxUsers=self.zone.maxUsers)

    @event
    async def joinMe(self, request: JoinMe) -> None:
        user, hall = request.user, self.zone.findRoom(HALL)
        if hall is not None and user not in hall:
            self.api.joinRoom(user, hall, leave=False)
        last = self.state.lastGames.pop(user.key, None)
        if last is not None and (room := self.zone.findRoom(last)) and not _isPlaying(user):
            # The match may have ended, or given up on them.
            with suppress(Refusal):
                await self.api.call(room, "admit", user.key, True)

    @command
    def getTime(self, user: User) -> float:
        return self.api.now()

    @command
    def getMaps(self, user: User) -> list[dict[str, Any]]:
        return [sight.summaryOf(each) for each in self.settings.atlas.values()]

    @command
    def getGames(self, user: User) -> list[dict[str, Any]]:
        return self.listGames()

    @command
    def createGame(self, user: User, map: str | None = None, maxPlayers: PlayerCount = rules.MAX_SPIES) -> int:
        self.checkFree(user)
        atlas = self.settings.atlas
        if (chosen := atlas.get(next(iter(atlas)) if map is None else map)) is None:
            raise Refusal("noSuchMap", "There is no map of that name.")
        room = self.api.createRoom(
            next(name for number in count(user.id) if self.zone.findRoom(name := f"Game {number}") is None),
            maxUsers=maxPlayers,
            isGame=True,
            group=chosen.name,
            # The table closes the room itself, since it waits for a player who may return.
            lifetime="kept",
            expiresAfter=300,
            extension=Table,
            settings=chosen,
        )
        self.api.joinRoom(user, room, leave=False)
        return room.id

    @command
    async def joinGame(self, user: User, game: int) -> None:
        self.checkFree(user)
        if (room := self.zone.findRoom(game)) is None or not room.isGame:
            raise Refusal("noSuchGame", "That game has ended.")
        await self.api.call(room, "admit", user.key, False)

    @event
    def userJoin(self, arrival: UserJoin) -> None:
        self.noteChange(arrival.room)

    @event
    def userExit(self, departure: UserExit) -> None:
        if departure.reason == "lost" and departure.room.isLocked and not departure.room.isDestroyed:
            self.state.lastGames[departure.user.key] = departure.room.id
        self.noteChange(departure.room)

    @event
    def roomChanged(self, change: RoomChanged) -> None:
        self.noteChange(change.room)

    @event
    def roomLost(self, loss: RoomLost) -> None:
        self.state.lastGames = {key: id for key, id in self.state.lastGames.items() if id != loss.room.id}

    def noteChange(self, room: Room) -> None:
        if room.isGame and not self.state.isListDue:
            self.state.isListDue = True
            self.api.after(LIST_SECONDS, self.sendGames)

    def sendGames(self) -> None:
        self.state.isListDue = False
        if hall := self.zone.findRoom(HALL):
            self.api.sendResponse("games", self.listGames(), [user for user in hall.users if not _isPlaying(user)])

    def listGames(self) -> list[dict[str, Any]]:
        rooms = [room for room in self.zone.rooms if room.isGame and room.userCount]
        rooms.sort(key=lambda room: (room.isLocked, room.isFull))
        return [
            {
                "id": room.id,
                "map": room.group,
                "players": [user.name for user in room.users],
                "maxPlayers": room.maxUsers,
                "isStarted": room.isLocked,
            }
            for room in rooms[:MAX_LISTED]
        ]

    def checkFree(self, user: User) -> None:
        if not user.hasRole("user"):
            raise Refusal("notRegistered", "Spies is for registered players.")
        if _isPlaying(user):
            raise Refusal("alreadyInGame", "Leave your game first.")

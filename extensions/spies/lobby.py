"""The hall, and the list of games."""

from itertools import count
from typing import Any

import attrs

from reynard import (
    JoinMe,
    Refusal,
    Room,
    RoomChanged,
    User,
    UserBack,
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
MAX_SEARCHED = 200
LIST_SECONDS = 0.3
POLL_SECONDS = 2


@attrs.define
class Desk:
    listed: list[dict[str, Any]] | None = None
    """The list that the whole hall has, or None if some have another."""
    isListDue: bool = False
    isPollDue: bool = False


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
    def joinMe(self, request: JoinMe) -> None:
        user, hall = request.user, self.zone.findRoom(HALL)
        if hall is not None and user not in hall:
            self.api.joinRoom(user, hall, leave=False)

    @command
    def getTime(self, user: User) -> float:
        return self.api.now()

    @command
    def getMaps(self, user: User) -> list[dict[str, Any]]:
        return [sight.summaryOf(each) for each in self.settings.atlas.values()]

    @command
    async def getGames(self, user: User) -> list[dict[str, Any]]:
        if (games := await self.listGames()) != self.state.listed:
            self.state.listed = None
        return games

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
            # The table closes the room itself, once it has heard every departure.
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
        try:
            if (room := await self.api.reachRoom(user, game)).isGame:
                await self.api.call(room, "admit", user.key)
                return
        except Refusal as refusal:
            if refusal.code != "noSuchRoom":
                raise
        raise Refusal("noSuchGame", "That game has ended.")

    @event
    def userJoin(self, arrival: UserJoin) -> None:
        self.noteChange(arrival.room)
        self.planPoll()

    @event
    def userExit(self, departure: UserExit) -> None:
        self.noteChange(departure.room)

    @event
    def userBack(self, comeback: UserBack) -> None:
        self.planPoll()

    @event
    def roomChanged(self, change: RoomChanged) -> None:
        self.noteChange(change.room)

    def noteChange(self, room: Room) -> None:
        if room.isGame and not self.state.isListDue:
            self.state.isListDue = True
            self.api.after(LIST_SECONDS, self.sendChange)

    async def sendChange(self) -> None:
        self.state.isListDue = False
        await self.sendGames()

    def planPoll(self) -> None:
        """No event tells of other nodes' games, so this looks for as long as anybody is in the hall."""
        hall = self.zone.findRoom(HALL)
        if not self.state.isPollDue and hall and not all(user.isAway for user in hall.users):
            self.state.isPollDue = True
            self.api.after(POLL_SECONDS, self.poll)

    async def poll(self) -> None:
        self.state.isPollDue = False
        self.planPoll()
        await self.sendGames()

    async def sendGames(self) -> None:
        games = await self.listGames()
        if games != self.state.listed and (hall := self.zone.findRoom(HALL)):
            self.state.listed = games
            self.api.sendResponse("games", games, [user for user in hall.users if not _isPlaying(user)])

    async def listGames(self) -> list[dict[str, Any]]:
        found = await self.api.findRooms(limit=MAX_SEARCHED)
        if len(found) == MAX_SEARCHED:
            found += await self.api.findRooms(hasSpace=True, limit=MAX_SEARCHED)
        rooms = list(
            {room.id: room for room in found if room.isGame and room.userCount and not room.isWaiting}.values()
        )
        rooms.sort(key=lambda room: (room.isLocked, room.isFull))
        return [
            {
                "id": room.id,
                "map": room.group,
                "players": [user.name for user in room.players],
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

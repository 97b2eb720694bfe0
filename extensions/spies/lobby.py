"""The hall, and the list of games."""

from itertools import count
from typing import Any

import attrs

from reynard import JoinMe, Refusal, User, UserJoin, ZoneExtension, command, event

from . import rules, sight
from .maps import Settings
from .table import PlayerCount, Table, checkFree

HALL = "Hall"
LIST_SECONDS = 0.5


@attrs.define
class Desk:
    listed: list[dict[str, Any]] | None = None
    """The list that the whole hall has, or None if some have another."""
    listTimer: int | None = None


class Lobby(ZoneExtension[Desk]):
    """Lists and makes games.

    `joinMe` leads to the room `Hall`, whose `publicMessage` is the general chat. Players stay in it during a game,
    which is a second room with a chat of its own. After a second login has taken a spy over, `joinMe` leads to the
    `Hall` only from the second time.
    """

    settings: Settings

    def start(self) -> None:
        # Raises in a zone without ratings: better now than at the first match.
        _ = self.api.ratings
        if self.zone.findRoom(HALL) is None:
            self.api.createRoom(HALL, isLimbo=True, maxUsers=self.zone.maxUsers)

    @event
    def joinMe(self, request: JoinMe) -> None:
        if (hall := self.zone.findRoom(HALL)) and request.user not in hall:
            self.api.joinRoom(request.user, hall, leave=False)

    @command
    def getTime(self, user: User) -> float:
        """Gives the server's clock, in seconds."""
        return self.api.now()

    @command
    def getMaps(self, user: User) -> list[dict[str, Any]]:
        """Gives each map's `name`, `floors`, `chambers` and `items`."""
        return [sight.summaryOf(each) for each in self.settings.atlas.values()]

    @command
    async def getGames(self, user: User) -> list[dict[str, Any]]:
        """Gives up to 50 games, open ones first: `id`, `map`, `players`, `maxPlayers`, `isStarted`.

        A game whose players are all away is left out. Users who are in no game also get changes as the message `games`,
        up to twice a second.
        """
        if (games := sight.listOf(await self.api.findGames())) != self.state.listed:
            self.state.listed = None
        return games

    @command
    def createGame(self, user: User, map: str | None = None, maxPlayers: PlayerCount = rules.MAX_SPIES) -> int:
        """Makes a game, by default on the smallest map. Seats the caller, and gives its id."""
        checkFree(user)
        atlas = self.settings.atlas
        if (chosen := atlas.get(next(iter(atlas)) if map is None else map)) is None:
            raise Refusal("noSuchMap", "There is no map of that name.")
        name = next(name for number in count(user.id) if self.zone.findRoom(name := f"Game {number}") is None)
        room = self.api.createRoom(name, maxUsers=maxPlayers, group=chosen.name, extension=Table, settings=chosen)
        self.api.joinRoom(user, room, leave=False)
        return room.id

    @command
    async def joinGame(self, user: User, game: int) -> None:
        """Seats the caller in a game that has not started."""
        checkFree(user)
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
        if self.state.listTimer is None:
            self.state.listTimer = self.api.every(LIST_SECONDS, self.sendGames)

    async def sendGames(self) -> None:
        if not (hall := self.zone.findRoom(HALL)) or not hall.users:
            self.api.cancel(self.state.listTimer)
            self.state.listTimer = None
        elif (games := sight.listOf(await self.api.findGames())) != self.state.listed:
            self.state.listed = games
            self.api.sendResponse("games", games, [user for user in hall.users if len(user.rooms) == 1])

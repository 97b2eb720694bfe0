"""The list of a game's rooms on all nodes, kept fresh for those who watch it."""

from collections.abc import Callable
from itertools import count, islice
from typing import Any

from ...core import events
from ...core.clock import Cancellable
from ...core.limits.work import currentPayer
from ...core.listing import RoomQuery
from ...core.messages.descriptions import describeRoom
from ...core.messages.notices import CoreEvent
from ...core.model import Room, User, deliver
from ...core.refusal import Refusal
from ..feature import Feature, FeatureZone, answers
from . import requests
from .options import MatchOptions

_INTERVAL = 0.5
_MAX_LISTED = 50
_SEARCHED = 200

Listed = list[dict[str, Any]]


async def findGames(zone: FeatureZone, group: str | None, isOpen: Callable[[Room], bool] | None = None) -> list[Room]:
    """Open rooms first, and the oldest first. Rooms that nobody is attending are left out."""

    async def search(onlyOpen: bool, limit: int) -> list[Room]:
        local = list(islice(zone.rooms.index.inOrder(group, onlyOpen, onlyAttended=True), limit))
        return await zone.remoteRooms.addTo(local, RoomQuery({}, group, onlyOpen, limit, onlyAttended=True))

    if isOpen is None:
        found = [*await search(True, _SEARCHED), *await search(False, _SEARCHED)]
        return list({room.id: room for room in found}.values())
    # No index knows what the caller counts as open, so the search widens until it has enough.
    for limit in (2 * _MAX_LISTED * 8**tries for tries in count()):
        found = await search(False, limit)
        if len(found) < limit or sum(map(isOpen, found)) >= _MAX_LISTED:
            break
    return sorted(found, key=lambda room: not isOpen(room))


class GameLists(Feature[MatchOptions]):
    """Reads each watched list once in an interval, however many watch it and however often its rooms change."""

    name = "gameLists"

    def __init__(self, zone: FeatureZone, options: MatchOptions) -> None:
        super().__init__(zone, options)
        self._watchers: dict[str, dict[User, Listed | None]] = {}
        """By game, with the list that each has."""
        self._timer: Cancellable | None = None

    def close(self) -> None:
        self._watchers.clear()
        if self._timer is not None:
            self._timer.cancel()

    def handleEvent(self, event: events.Event) -> None:
        if isinstance(event, events.UserLost | events.LogOut):
            for watchers in self._watchers.values():
                watchers.pop(event.user, None)

    def remind(self, user: User) -> None:
        self.unpackUser(user, self.packUser(user) or [])

    def packUser(self, user: User) -> list[str] | None:
        return [game for game, watchers in self._watchers.items() if user in watchers] or None

    def unpackUser(self, user: User, data: list[str]) -> None:
        for game in data:
            self._watch(user, game, None)

    async def read(self, game: str) -> Listed:
        choices, rooms = self.options.game(game).choices, await findGames(self.zone, game)
        return [
            {
                **describeRoom(room),
                "isOpen": room.isOpen,
                "players": [{"name": room.displayName(user), "isBot": user.isBot} for user in room.players],
                "where": {name: room.variables[name] for name in choices if name in room.variables},
            }
            for room in rooms[:_MAX_LISTED]
        ]

    def _watch(self, user: User, game: str, known: Listed | None) -> None:
        self._watchers.setdefault(game, {})[user] = known
        self._plan()

    def _plan(self) -> None:
        if self._timer is None and any(self._watchers.values()) and not self.zone.runtime.isStopping:
            self._timer = self.world.clock.callLater(_INTERVAL, lambda: self.zone.runtime.startTask(self._refresh()))

    async def _refresh(self) -> None:
        # The work is for all watchers, not for the one whose request started the timer.
        currentPayer.set(None)
        try:
            for game, watchers in list(self._watchers.items()):
                if game not in self.options.games:
                    self._watchers.pop(game, None)
                elif not all(user.isAway for user in watchers):
                    self._tell(game, watchers, await self.read(game))
        finally:
            self._timer = None
            self._plan()

    def _tell(self, game: str, watchers: dict[User, Listed | None], games: Listed) -> None:
        event = CoreEvent("gamesChanged", None, {"game": game, "games": games})
        # Most watchers share one object, which is compared once.
        isStale = {key: known != games for key, known in {id(known): known for known in watchers.values()}.items()}
        present = [user for user in watchers if not user.isAway]
        deliver(event, [user for user in present if isStale[id(watchers[user])]])
        watchers.update(dict.fromkeys(present, games))

    @answers(requests.GetGames)
    async def _getGames(self, user: User, request: requests.GetGames) -> dict[str, Any]:
        games = await self.read(request.game)
        self.zone.rooms.listing.chargeForPage(user, len(games))
        if request.watch and user.isLoggedIn:
            self._watch(user, request.game, games)
        elif request.watch is False:
            self._watchers.get(request.game, {}).pop(user, None)
        return {"games": games, "mayCreate": self._mayCreate(request.game)}

    def _mayCreate(self, game: str) -> bool:
        try:
            self.zone.checkAllowed(requests.CreateGame(game))
        except Refusal:
            return False
        return self.options.game(game).allowCreateGame

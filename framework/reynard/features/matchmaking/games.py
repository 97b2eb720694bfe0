"""Makes the rooms of the configured games, within their quotas."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from ...core import events
from ...core.data.values import merged
from ...core.messages.descriptions import describeRoom
from ...core.model import Room, User
from ...core.names import cleanName
from ...core.refusal import Refusal
from ...core.requests import CreateRoom, Request
from ...core.roomoptions import Claim
from ...core.roomquota import RoomQuota, checkQuota, makerFor
from ..feature import Feature, FeatureZone, answers
from ..variables.feature import Variables
from . import requests
from .options import MatchOptions

_DOUBLE_CLICK_SECONDS = 2


def screenName(zone: FeatureZone, user: User, displayName: str | None) -> None:
    if displayName is not None:
        name = cleanName(displayName, zone.runtime.world.limits.maxNameLength)
        zone.features.checkShown(user, name)
        zone.features.checkName(name)


class Games(Feature[MatchOptions]):
    name = "games"

    def __init__(self, zone: FeatureZone, options: MatchOptions) -> None:
        super().__init__(zone, options)
        self._rooms: defaultdict[str, set[Room]] = defaultdict(set)
        """This node's, listed or not, by game."""
        self.neverLeft: set[Room] = set()
        """Rooms that were opened here, and that no player has left."""
        self._lastAsked: dict[User, tuple[requests.CreateGame, Room, float]] = {}

    async def load(self) -> None:
        for room in self.zone.rooms.index.byId.values():
            self._note(room)

    def _note(self, room: Room) -> None:
        if room.group in self.options.games:
            self._rooms[room.group].add(room)

    def handleEvent(self, event: events.Event) -> None:
        if isinstance(event, events.NewRoom):
            self._note(event.room)
        elif isinstance(event, events.RoomLost):
            self._rooms.get(event.room.group, set()).discard(event.room)
            self.neverLeft.discard(event.room)
        elif isinstance(event, events.UserExit):
            self._lastAsked.pop(event.user, None)
            if event.playerId is not None:
                self.neverLeft.discard(event.room)

    def checkRequest(self, user: User, request: Request) -> None:
        if isinstance(request, CreateRoom) and request.group in self.options.games:
            raise Refusal("notAllowed", "Only matchmaking makes rooms in that group.")

    def open(
        self,
        game: str,
        where: Mapping[str, Any] | None = None,
        owner: User | None = None,
        isListed: bool = True,
        maxPlayers: int | None = None,
    ) -> Room:
        zone, kind, limits = self.zone, self.options.game(game), self.world.limits
        if kind.maxRooms is not None and len(self._rooms[game]) >= kind.maxRooms:
            raise Refusal("tooManyRooms", "There is no room for another game. Try again later.")
        if where:
            if zone.features.get(Variables) is None:
                raise Refusal("notAllowed", "This zone has no variables.")
            merged({}, where, limits)
        number = self.world.roomIds.last + 1
        while zone.public.findRoom(name := f"{game[: limits.maxNameLength - 12]} {number}") is not None:
            number += 1
        options, lifetime = kind.roomOptions(game, isListed, maxPlayers), kind.roomLifetime
        room = zone.openRoom(name, options, kind.extension, owner, lifetime, kind.expiresAfter)
        self.neverLeft.add(room)
        if where:
            zone.features.need(Variables).setOfRoom(room, where, None, Claim(None, isPrivate=True))
        return room

    def create(self, user: User, request: requests.CreateGame, leave: bool = True) -> Room:
        """Makes a room that the user owns, and seats them."""
        zone = self.zone
        self.options.game(request.game).checkSize(request.maxPlayers)
        self._checkQuotas(user, request.game, user.room if leave else None)
        room = self.open(request.game, request.where, user, request.isListed, request.maxPlayers)
        room._maker = makerFor(user)
        self._note(room)
        try:
            zone.checkSeating(room)
            zone.rooms.join(user, room, leave=leave, asSpectator=request.asSpectator, displayName=request.displayName)
        except Refusal:
            zone.rooms.destroy(room)
            raise
        return room

    def _checkQuotas(self, user: User, game: str, leaving: Room | None) -> None:
        kind, rooms = self.options.game(game), self._rooms[game]
        # A room that closes as the user leaves it makes way for the new one.
        closing = leaving if leaving and leaving.lifetime == "untilEmpty" and len(leaving.users) == 1 else None
        quota = RoomQuota(user, perUser=kind.maxRoomsPerUser, perAddress=kind.maxRoomsPerAddress)
        checkQuota(quota, rooms - {closing})

    @answers(requests.CreateGame)
    def _createGame(self, user: User, request: requests.CreateGame) -> dict[str, Any]:
        if not self.options.game(request.game).allowCreateGame:
            raise Refusal("notAllowed", "This game does not let clients create rooms: it has no allowCreateGame.")
        now = self.world.clock.monotonic()
        if user in self._lastAsked:
            earlier, room, time = self._lastAsked[user]
            if earlier == request and now - time < _DOUBLE_CLICK_SECONDS:
                return describeRoom(room)
        self.options.game(request.game).checkChoices(request.where)
        screenName(self.zone, user, request.displayName)
        room = self.create(user, request)
        self._lastAsked[user] = request, room, now
        return describeRoom(room)

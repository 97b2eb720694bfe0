"""Join-or-create. It is one step, so any number of requests at once fill each room before they make the next."""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from ...core.admission import meetsCondition, wouldMeetAbsent
from ...core.data.codec import encode
from ...core.data.values import merged
from ...core.listing import RoomQuery
from ...core.messages.descriptions import describeRoom
from ...core.model import Room, User
from ...core.refusal import Refusal
from ..feature import Feature, answers
from ..nodes import Move
from ..variables.feature import Variables
from . import requests
from .games import Games, screenName
from .options import MatchOptions

_CANDIDATES = 10
_JUST_TAKEN = ("noSuchRoom", "roomFull", "roomLocked", "wrongPassword", "notEligible")


class QuickJoins(Feature[MatchOptions]):
    name = "quickJoins"

    def find(self, user: User, game: str, where: Mapping[str, Any]) -> Room | None:
        """The user's own room of that game, unless its match is over, or else the oldest open one that suits them."""
        variables, kicks = self.zone.features.get(Variables), self.zone.rooms.kicks
        hasBlockAmong = self.zone.features.hasBlockAmong
        self.options.game(game)
        self.zone.rooms.checkPresent(user)
        others: Callable[[], Iterable[Room]]
        if not where:
            room, others = self.zone.public.firstFreeRoom(game), partial(self.zone.rooms.index.inOrder, game, True)
        elif variables is None:
            raise Refusal("notAllowed", "This zone has no variables.")
        else:
            merged({}, where, self.world.limits)
            room = next(iter(variables.find(RoomQuery(where, game, hasSpace=True, limit=1))), None)
            others = partial(variables.find, RoomQuery(where, game, hasSpace=True, limit=self.world.limits.maxRooms))

        def suits(room: Room) -> bool:
            isBarred = kicks.secondsLeft(user, room) or hasBlockAmong(user.key, room.users)
            return meetsCondition(user, room) and not (isBarred or wouldMeetAbsent(room))

        if room is not None and user not in room and not suits(room):
            room = next(filter(suits, others()), None)
        own = (each for each in user.rooms if each.group == game and each.matchPhase != "over")
        return next((each for each in own if each is room or not each.isSpectator(user)), room)

    def seat(self, user: User, game: str, where: Mapping[str, Any], displayName: str | None = None) -> Room:
        room = self.find(user, game, where) or self.zone.features.need(Games).open(game, where)
        if user not in room:
            self.zone.checkSeating(room)
            self.zone.rooms.join(user, room, asker="matchmaking", displayName=displayName)
        return room

    @answers(requests.QuickJoin)
    async def _quickJoin(self, user: User, request: requests.QuickJoin) -> dict[str, Any]:
        zone, game, where = self.zone, request.game, request.where

        def isServedHere() -> bool:
            mayMove = zone.otherNodes.ready() and zone.moves.isFreeToGo(user, user.room)
            return not mayMove or self.find(user, game, where) is not None

        async def find() -> dict[str, Any] | None:
            return (
                describeRoom(self.seat(user, game, where, request.displayName))
                if isServedHere()
                else await self._joinElsewhere(user, request)
            )

        async def make() -> dict[str, Any]:
            joined = describeRoom(room := self.seat(user, game, where, request.displayName))
            await zone.remoteRooms.publishNow(room)
            return joined

        self.options.game(game).checkChoices(where)
        screenName(zone, user, request.displayName)
        if isServedHere():
            return describeRoom(self.seat(user, game, where, request.displayName))
        # One node at a time may make a room of a kind, so that players are not left apart.
        kind = hashlib.blake2b(encode((game, sorted(where.items()))), digest_size=12).hexdigest()
        return await zone.otherNodes.findOrMake(kind, find, make)

    async def _joinElsewhere(self, user: User, request: requests.QuickJoin) -> dict[str, Any] | None:
        zone = self.zone
        after: int | None = 0
        while after is not None:
            rooms, after = await zone.remoteRooms.search(
                RoomQuery(request.where, request.game, True, _CANDIDATES, after)
            )
            for room in rooms:
                # Blocks are known on their owner's node, so the room's node looks too.
                if zone.features.hasBlockAmong(user.key, room.users):
                    continue
                try:
                    if (node := zone.otherNodes.nodeOf(room)) in zone.otherNodes.ready():
                        return await zone.moves.toRoom(
                            user,
                            Move(node, room.id, user.room, isAsked=True),
                            "matchmaking",
                            displayName=request.displayName,
                        )
                except Refusal as refusal:
                    if refusal.code not in _JUST_TAKEN:
                        raise
        return None

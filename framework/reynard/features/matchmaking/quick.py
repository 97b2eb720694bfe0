"""Join-or-create. It is one step, so any number of requests at once fill each room before they make the next."""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from ...core.data.codec import encode
from ...core.data.values import isSame, merged
from ...core.listing import RoomQuery
from ...core.messages.descriptions import describeRoom
from ...core.model import Room, User
from ...core.refusal import Refusal
from ...core.requests import CreateRoom, Request
from ...core.roomoptions import Claim
from ..feature import Feature, FeatureZone, answers
from ..nodes import Move
from ..variables.feature import Variables
from . import requests
from .options import MatchOptions

_CANDIDATES = 10
_JUST_TAKEN = ("noSuchRoom", "roomFull", "roomLocked", "wrongPassword")


def openGame(zone: FeatureZone, options: MatchOptions, game: str) -> Room:
    world, kind = zone.runtime.world, options.game(game)
    number = world.roomIds.last + 1
    while zone.public.findRoom(name := f"{game[: world.limits.maxNameLength - 12]} {number}") is not None:
        number += 1
    return zone.openRoom(name, kind.roomOptions(game), kind.extension)


class QuickJoins(Feature[MatchOptions]):
    name = "quickJoins"

    def checkRequest(self, user: User, request: Request) -> None:
        if isinstance(request, CreateRoom) and request.group in self.options.games:
            raise Refusal("notAllowed", "Only matchmaking makes rooms in that group.")

    def find(self, user: User, game: str, where: Mapping[str, Any]) -> Room | None:
        """The user's own room of that game, or else the oldest that has a place and has not kicked them."""
        variables, kicks = self.zone.features.get(Variables), self.zone.rooms.kicks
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
        if room is not None and user not in room and kicks.secondsLeft(user, room):
            room = next((each for each in others() if not kicks.secondsLeft(user, each)), None)
        return next(
            (own for own in user.rooms if own.group == game and (own is room or not own.isSpectator(user))), room
        )

    def seat(self, user: User, game: str, where: Mapping[str, Any]) -> Room:
        zone, room = self.zone, self.find(user, game, where)
        if room is None:
            room = openGame(zone, self.options, game)
            if where:
                zone.features.need(Variables).setOfRoom(room, where, None, Claim(None, isPrivate=True))
        if user not in room:
            zone.checkSeating(room)
            zone.rooms.join(user, room, asker="matchmaking")
        return room

    def _checkChoices(self, request: requests.QuickJoin) -> None:
        """They become the server's variables, which an extension will trust."""
        choices = self.options.game(request.game).choices
        for name, value in request.where.items():
            if not any(isSame(value, choice) for choice in choices.get(name, ())):
                raise Refusal("badRequest", f"This game does not offer that as {name[:50]!r}.")

    @answers(requests.QuickJoin)
    async def _quickJoin(self, user: User, request: requests.QuickJoin) -> dict[str, Any]:
        zone, game, where = self.zone, request.game, request.where

        def isServedHere() -> bool:
            mayMove = zone.otherNodes.ready() and zone.moves.isFreeToGo(user, user.room)
            return not mayMove or self.find(user, game, where) is not None

        async def find() -> dict[str, Any] | None:
            return (
                describeRoom(self.seat(user, game, where))
                if isServedHere()
                else await self._joinElsewhere(user, request)
            )

        async def make() -> dict[str, Any]:
            joined = describeRoom(room := self.seat(user, game, where))
            await zone.remoteRooms.publishNow(room)
            return joined

        self._checkChoices(request)
        if isServedHere():
            return describeRoom(self.seat(user, game, where))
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
                try:
                    if (node := zone.otherNodes.nodeOf(room)) in zone.otherNodes.ready():
                        return await zone.moves.toRoom(
                            user, Move(node, room.id, user.room, isAsked=True), "matchmaking"
                        )
                except Refusal as refusal:
                    if refusal.code not in _JUST_TAKEN:
                        raise
        return None

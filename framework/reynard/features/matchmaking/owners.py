"""What the owner of a room, or a moderator, may do to it."""

from typing import Any

from ...core.admission import isRunBy
from ...core.messages.descriptions import describeRoom
from ...core.model import Room, User
from ...core.refusal import Refusal
from ...core.requests import RoomRef
from ..feature import Feature, answers
from . import requests
from .options import MatchOptions


class Owners(Feature[MatchOptions]):
    name = "owners"

    def _roomRunBy(self, user: User, reference: RoomRef | None) -> Room:
        room = self.zone.rooms.joined(user, reference)
        if not isRunBy(room, user):
            raise Refusal("notAllowed", f"Only the owner of {room.name} can do that.")
        return room

    def checkResize(self, user: User, room: Room, maxUsers: int | None, maxSpectators: int | None) -> None:
        self.zone.rooms.checkClientSize(maxUsers, maxSpectators)
        if (kind := self.options.games.get(room.group)) is not None and not user.hasRole("moderator"):
            kind.checkSize(maxUsers, maxSpectators)

    @answers(requests.ChangeRoom)
    def _changeRoom(self, user: User, request: requests.ChangeRoom) -> dict[str, Any]:
        room = self._roomRunBy(user, request.room)
        self.checkResize(user, room, request.maxUsers, request.maxSpectators)
        self.zone.rooms.change(room, request.isLocked, request.maxUsers, request.maxSpectators)
        return describeRoom(room)

    @answers(requests.KickFromRoom)
    def _kickFromRoom(self, user: User, request: requests.KickFromRoom) -> None:
        room, target = self._roomRunBy(user, request.room), self.findUser(request.name)
        if target not in room:
            raise Refusal("noSuchUser", f"{target.name} is not in {room.name}.")
        if target is user or (target.hasRole("moderator") and target.hasRole(user.role)):
            raise Refusal("notAllowed", f"You cannot put {target.name} out.")
        if {user.key, target.key} <= (room._matchSeats or {}).keys() and not user.hasRole("moderator"):
            raise Refusal("matchUnderWay", "You cannot put another player out during a match.")
        self.zone.rooms.unreserve(room, target.key)
        self.zone.rooms.kicks.add(target, room, self.options.kickDuration)
        self.zone.rooms.leave(target, room, "kicked")

"""Finds this node's rooms and users by a match expression, among what the asker may see."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from typing import Any, ClassVar

from ...core import requests
from ...core.messages.descriptions import describeRoom, describeUser
from ...core.model import Room, User
from ...core.refusal import Refusal
from ...features.feature import thoseWhoSee
from ...features.matchmaking.requests import QuickJoin
from ...features.variables import requests as variableRequests
from ...features.variables.feature import Variables, showsVariablesTo
from ...runtime.zone import RunningZone
from ...sessions.protocolrequest import ProtocolRequest
from ..smartfox import Data
from . import shapes
from .client import Client
from .expressions import MAX_CONDITIONS, Expression
from .parameters import read
from .shapes import Id
from .subjects import ROOM_PROPERTIES, USER_PROPERTIES, roomMatches, userMatches

MAX_LOOK_UPS = 20_000
# A look-up costs about as much as reading this many bytes of a request.
_BYTES_PER_LOOK_UP = 8


class _Budget:
    """The work of one search, which counts against its client's `maxBytesPerSecond`."""

    def __init__(self, zone: RunningZone, user: User) -> None:
        self._world, self._session, self._spent = zone.runtime.world, user.session, 0

    def __enter__(self) -> "_Budget":
        self._session.checkCredit(self._world)
        return self

    def __exit__(self, *error: object) -> None:
        self._session.charge(self._world, self._spent * _BYTES_PER_LOOK_UP)

    def spend(self, lookUps: int) -> None:
        self._spent += lookUps
        if self._spent > MAX_LOOK_UPS:
            raise Refusal("tooLarge", "That search takes too long. Name a smaller group, or use fewer conditions.")


def _sizeFor(zone: RunningZone, limit: int | None) -> int:
    return zone.rooms.listing.sizeFor(limit if limit and limit > 0 else zone.runtime.world.limits.maxRoomListPage)


def _inGroups(zone: RunningZone, groups: list[str] | None, onlyOpen: bool) -> Iterator[Room]:
    if len(groups or ()) > (limit := zone.runtime.world.limits.maxWatchedGroups):
        raise Refusal("badRequest", f"You can search at most {limit} groups.")
    names: Iterable[str | None] = [None] if groups is None else dict.fromkeys(groups)
    return chain.from_iterable(zone.rooms.index.inOrder(name, onlyOpen) for name in names)


def _matchingRooms(
    zone: RunningZone, user: User, rooms: Iterable[Room], conditions: list[Any], budget: _Budget
) -> Iterator[tuple[Room, Mapping[str, Any]]]:
    """Each with the variables that `findRooms` would show the user. The expression sees no others."""
    expression = Expression(conditions, ROOM_PROPERTIES)
    mayFind = zone.features.get(Variables) is not None and "findRooms" not in zone.plan.options.forbid
    for room in rooms:
        budget.spend(1 + expression.cost)
        variables = room.variables if user in room or (mayFind and showsVariablesTo(room, user)) else {}
        if roomMatches(expression, room, variables):
            yield room, variables


class FindRooms(variableRequests.FindRooms, ProtocolRequest, kw_only=True):
    expression: list[Any]

    def serve(self, zone: RunningZone, user: User) -> list[Data]:
        # An expression can list every room.
        zone.checkAllowed(requests.GetRoomList())
        with _Budget(zone, user) as budget:
            rooms = _inGroups(zone, None if self.group is None else [self.group], onlyOpen=False)
            found = list(islice(_matchingRooms(zone, user, rooms, self.expression, budget), _sizeFor(zone, self.limit)))
        zone.rooms.listing.chargeForPage(user, len(found))
        return [{**describeRoom(room), "variables": variables} for room, variables in found]


class FindSeat(QuickJoin, ProtocolRequest, kw_only=True):
    """Gives the oldest room that matches and that would take the user, or None. `game` is the first of the groups."""

    standsFor: ClassVar[type] = QuickJoin
    groups: list[str] | None
    rooms: list[int] | None
    expression: list[Any]
    onlyGames: bool

    def serve(self, zone: RunningZone, user: User) -> Data | None:
        with _Budget(zone, user) as budget:
            rooms: Iterable[Room] = _inGroups(zone, self.groups, onlyOpen=True)
            if self.rooms is not None:
                budget.spend(len(self.rooms))
                rooms = (room for room in map(zone.public.findRoom, self.rooms) if room and room.isOpen)
            for room, _ in _matchingRooms(zone, user, rooms, self.expression, budget):
                if user not in room and (room.isGame or not self.onlyGames):
                    budget.spend(MAX_CONDITIONS + room.userCount)
                    if zone.features.hasBlockAmong(user.key, room.users):
                        continue
                    with suppress(Refusal):
                        zone.rooms.findSeat(user, room, None, asSpectator=False, asker="matchmaking")
                        return describeRoom(room)
        return None


class FindUsers(ProtocolRequest):
    """Among those who share a room with the asker. With `isWide`, also in the rooms that anybody may enter."""

    expression: list[Any]
    room: int | None
    groups: list[str] | None
    limit: int | None
    isWide: bool

    def serve(self, zone: RunningZone, user: User) -> list[Data]:
        expression = Expression(self.expression, USER_PROPERTIES)

        def showsMembers(room: Room) -> bool:
            isPublic = self.isWide and room.isListed and not (room.hasPassword or room.isLocked)
            return not room.isLimbo and (isPublic or user in room)

        def isSearched(room: Room) -> bool:
            return self.room in (None, room.id) and (groups is None or room.group in groups)

        def matching(candidates: Iterable[User]) -> Iterator[Data]:
            for other in candidates:
                budget.spend((1 + expression.cost) * max(1, len(other.rooms)))
                rooms = list(filter(showsMembers, other.rooms))
                variables = other.variables if rooms or other is user else {}
                isAmong = any(map(isSearched, rooms)) or (self.room is None and groups is None)
                if isAmong and userMatches(expression, other, rooms, variables):
                    yield {**describeUser(other), "variables": variables}

        groups = None if self.groups is None else set(self.groups)
        with _Budget(zone, user) as budget:
            if self.room is not None:
                room = zone.public.findRoom(self.room)
                candidates: Iterable[User] = room.users if room and showsMembers(room) else ()
            else:
                candidates = zone.users.byKey.values() if self.isWide else thoseWhoSee(user)
            found = list(islice(matching(candidates), _sizeFor(zone, self.limit)))
        zone.rooms.listing.chargeForPage(user, len(found))
        return found


def findRooms(client: Client, parameters: Data) -> None:
    def found(rooms: list[Data]) -> None:
        client.sendList(Id.findRooms, fr=[client.describe(room, room["variables"]) for room in rooms])

    group, limit = read(parameters, "g", str, None), read(parameters, "l", int, None)
    request = FindRooms({}, group, limit=limit, expression=read(parameters, "e", list, []))
    client.submit(request, found, partial(client.sendError, "findRooms"))


def findUsers(client: Client, parameters: Data) -> None:
    def found(users: list[Data]) -> None:
        client.sendList(Id.findUsers, fu=[shapes.user(user, client.types) for user in users])

    room, group = read(parameters, "r", int, None), read(parameters, "g", str, None)
    expression, limit = read(parameters, "e", list, []), read(parameters, "l", int, None)
    request = FindUsers(expression, room, None if group is None else [group], limit, client.options.listUsers)
    client.submit(request, found, partial(client.sendError, "findUsers"))

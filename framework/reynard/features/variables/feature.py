"""User and room variables, object messages, and finding rooms by their variables."""

import bisect
import heapq
from collections.abc import Hashable, Iterator, Mapping
from itertools import islice
from typing import Any

import attrs

from ...core import events
from ...core.data.values import isSame, merged
from ...core.listing import RoomQuery, merge
from ...core.messages.chat import checkObject
from ...core.messages.descriptions import describeRoom, describeUser
from ...core.messages.notices import CoreEvent
from ...core.model import Room, User, deliver
from ...core.refusal import Refusal
from ...core.requests import Request
from ...core.roomoptions import Claim
from ...interfaces import OptionalSection
from ..feature import Feature, FeatureZone, answers, thoseWhoSee
from . import requests

# Looking at a room costs about as much as reading this many bytes of a request.
_BYTES_PER_ROOM = 8


@attrs.frozen
class VariableOptions(OptionalSection):
    """Variables of users and rooms, which clients can set and search by, and object messages."""


class Variables(Feature[VariableOptions]):
    name = "variables"

    def __init__(self, zone: FeatureZone, options: VariableOptions) -> None:
        super().__init__(zone, options)
        # Each holds rooms in the order of their ids.
        self._roomsWith: dict[Hashable, list[Room]] = {}
        self._roomsClaimedBy: dict[str, list[Room]] = {}
        # Rooms with passwords are kept apart, so that not even the cost of a client's search depends on them.
        self._secretRoomsWith: dict[Hashable, list[Room]] = {}
        self._secretRooms: set[Room] = set()
        for room in zone.public.rooms:
            self._enter(room)

    def handleEvent(self, event: events.Event) -> None:
        match event:
            case events.NewRoom(room):
                self._enter(room)
            case events.RoomLost(room):
                self._withdraw(room)
            case events.RoomChanged(room) if room.hasPassword != (room in self._secretRooms):
                self._withdraw(room)
                self._enter(room)
            case events.UserExit(user, room) if room in self._roomsClaimedBy.get(user.key, ()):
                self._dropClaims(room, user.key, alsoPersistent=False)
            case events.UserLost(user) | events.LogOut(user):
                for room in list(self._roomsClaimedBy.get(user.key, ())):
                    self._dropClaims(room, user.key, alsoPersistent=True)

    async def load(self) -> None:
        """A restored room may hold variables of somebody who has not come back with it."""
        for key in [key for key in self._roomsClaimedBy if self.zone.public.userByKey(key) is None]:
            for room in list(self._roomsClaimedBy[key]):
                self._dropClaims(room, key, alsoPersistent=True)

    def checkRequest(self, user: User, request: Request) -> None:
        if isinstance(request, requests.SetUserVariables):
            # It will cause a turn in each of the user's rooms.
            for room in user.rooms:
                self.zone.checkBacklog(room)

    def setOfUser(self, user: User, changes: Mapping[str, Any], byServer: bool = True) -> None:
        self.zone.rooms.checkPresent(user)
        before, user.variables = user.variables, merged(user.variables, changes, self.world.limits, byServer)
        if changed := _difference(before, user.variables):
            deliver(CoreEvent("userVariables", None, {"user": user.id, "changes": changed}), thoseWhoSee(user))
            self.zone.publish(events.UserVariablesChanged(user, user.rooms, dict(changed)))

    def setOfRoom(self, room: Room, changes: Mapping[str, Any], owner: User | None, claim: Claim) -> None:
        """As the server, which may overwrite anything."""
        self.zone.rooms.checkExists(room)
        if owner is not None:
            self.zone.rooms.checkInside(owner, room)
        self.write(
            room, merged(room.variables, changes, self.world.limits, byServer=True), dict.fromkeys(changes, claim)
        )

    def _dropClaims(self, room: Room, key: str, alsoPersistent: bool) -> None:
        if not room.isDestroyed:
            claims = room._claims.items()
            gone = {name for name, claim in claims if claim.owner == key and (alsoPersistent or not claim.isPersistent)}
            self.write(room, {name: value for name, value in room.variables.items() if name not in gone}, {})

    def write(self, room: Room, variables: Mapping[str, Any], claims: Mapping[str, Claim]) -> None:
        changed, oldClaims = _difference(room.variables, variables), room._claims
        self._withdraw(room)
        # Replaced and never changed in place, so that a saved room and a sent message can share them.
        room.variables, room._claims = variables, {name: claims.get(name) or oldClaims[name] for name in variables}
        self._enter(room)
        if changed:
            deliver(CoreEvent("roomVariables", room.id, {"changes": changed}), room.users)
        if changed or room._claims != oldClaims:
            self.zone.rooms.listing.touched(room)
            self.zone.publish(events.RoomVariablesChanged(room, dict(changed)))

    def _entries(self, room: Room) -> Iterator[tuple[dict[Any, list[Room]], Hashable]]:
        roomsWith = self._secretRoomsWith if room in self._secretRooms else self._roomsWith
        for name, value in room.variables.items() if room.isListed else ():
            if isinstance(value, str | int | float):
                yield roomsWith, _term(name, value)
        for owner in {claim.owner for claim in room._claims.values()} - {None}:
            yield self._roomsClaimedBy, owner

    def _enter(self, room: Room) -> None:
        if room.hasPassword:
            self._secretRooms.add(room)
        for index, key in self._entries(room):
            rooms = index.setdefault(key, [])
            place = bisect.bisect_left(rooms, room.id, key=_idOf)
            if rooms[place : place + 1] != [room]:
                rooms.insert(place, room)

    def _withdraw(self, room: Room) -> None:
        for index, key in self._entries(room):
            del index[key][bisect.bisect_left(index[key], room.id, key=_idOf)]
            if not index[key]:
                del index[key]
        self._secretRooms.discard(room)

    def find(self, query: RoomQuery) -> list[Room]:
        """Among this node's rooms, the oldest first."""
        where, after, seeker = query.where, query.after, query.seeker
        if not 1 <= len(where) <= self.world.limits.maxVariables:
            raise Refusal("badRequest", f"`where` takes from 1 to {self.world.limits.maxVariables} variables.")
        if not all(isinstance(value, str | int | float) for value in where.values()):
            raise Refusal("badRequest", "Rooms are found by strings, numbers and booleans.")
        terms = [_term(*pair) for pair in where.items()]

        def fits(room: Room) -> bool:
            return (
                query.group in (None, room.group)
                and (room.isOpen or not query.hasSpace)
                and all(_term(term[0], room.variables.get(term[0])) == term for term in terms)
            )

        # Only rooms that have the rarest of the values are looked at.
        public, secret = (
            min((index.get(term, []) for term in terms), key=len) for index in (self._roomsWith, self._secretRoomsWith)
        )
        if seeker is not None:
            secret = sorted(self._secretRooms & {*seeker.rooms, *self.zone.rooms.ownedBy(seeker)}, key=_idOf)
        candidates = heapq.merge(_above(public, after), _above(secret, after), key=_idOf)
        found = list(islice(filter(fits, candidates), query.limit))
        if seeker is not None:
            end = bisect.bisect_right(public, found[-1].id, key=_idOf) if len(found) == query.limit else len(public)
            looked = end - bisect.bisect_right(public, after, key=_idOf) + len(secret)
            seeker.session.charge(self.world, looked * len(terms) * _BYTES_PER_ROOM)
        return found

    @answers(requests.FindRooms)
    async def _findRooms(self, user: User, request: requests.FindRooms) -> dict[str, Any]:
        user.session.checkCredit(self.world)
        size = self.zone.rooms.listing.sizeFor(request.limit)
        query = RoomQuery(request.where, request.group, request.hasSpace, size + 1, request.after or 0, user)
        rooms, next = merge(self.find(query), await self.zone.remoteRooms.search(query), size)
        self.zone.rooms.listing.chargeForPage(user, len(rooms))
        # A room may have closed or got a password while the other nodes were asked.
        shown = [room for room in rooms if not room.isDestroyed and showsVariablesTo(room, user)]
        return {"rooms": [{**describeRoom(room), "variables": room.variables} for room in shown], "next": next}

    @answers(requests.SetUserVariables)
    def _setUserVariables(self, user: User, request: requests.SetUserVariables) -> None:
        self.setOfUser(
            user, self.zone.features.screenedChanges(user, request.variables, user.variables), byServer=False
        )

    @answers(requests.SetRoomVariables)
    def _setRoomVariables(self, user: User, request: requests.SetRoomVariables) -> None:
        room = self.zone.rooms.find(request.room or 0)
        if room.owner is not user:
            self.zone.rooms.checkInside(user, room)
        claims = {}
        for name, value in request.variables.items():
            old = room._claims.get(name)
            isServers = old is not None and old.owner is None
            if old is not None and old.owner != user.key and (old.isPrivate or (isServers and value is None)):
                raise Refusal("notAllowed", f"The variable {name!r} belongs to somebody else.")
            if not (isServers or (old is not None and request.keepOwner)):
                claims[name] = Claim(user.key, request.isPrivate, request.isPersistent)
        changes = self.zone.features.screenedChanges(user, request.variables, room.variables)
        self.write(room, merged(room.variables, changes, self.world.limits), claims)
        self.zone.idle.acted(user, room)

    @answers(requests.ObjectMessage)
    def _objectMessage(self, user: User, request: requests.ObjectMessage) -> None:
        room = self.zone.rooms.joined(user, request.room)
        checkObject(request.object, self.world.limits)
        if request.to is None:
            recipients = [other for other in room.users if other is not user]
        else:
            recipients = list(dict.fromkeys(self.findUser(each) for each in dict.fromkeys(request.to)))
            if not all(other in room for other in recipients):
                raise Refusal("noSuchUser", "Not all of those are in the room.")
        features = self.zone.features
        # A player's objects are their moves, and a mute must not end their game.
        sent = features.filtered(request.object) if room.playerId(user) else features.screened(user, request.object)
        deliver(CoreEvent("objectMessage", room.id, {"user": describeUser(user), "object": sent}), recipients)
        self.zone.idle.acted(user, room)


def showsVariablesTo(room: Room, user: User) -> bool:
    return not room.hasPassword or user in room or user.key == room.ownerKey


def _idOf(room: Room) -> int:
    return room.id


def _above(rooms: list[Room], id: int) -> Iterator[Room]:
    return map(rooms.__getitem__, range(bisect.bisect_right(rooms, id, key=_idOf), len(rooms)))


def _term(name: str, value: Any) -> tuple[str, bool, Any]:
    # Python takes True for 1, and JSON does not.
    return name, type(value) is bool, value


def _difference(before: Mapping[str, Any], after: Mapping[str, Any]) -> dict[str, Any]:
    changed = {name: value for name, value in after.items() if not isSame(before.get(name), value)}
    return changed | {name: None for name in before if name not in after}

"""A zone's rooms in the directory: this node's entries, and searches of the other nodes'."""

import hashlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import attrs
import msgspec

from ...core.data.codec import encode
from ...core.listing import NOTHING, Found, RoomQuery, merge
from ...core.model import Room, User
from ...core.names import foldName
from ...core.refusal import Refusal
from ...core.roomoptions import Seat
from ...core.rooms import noSuchRoom
from ...extension.result import Answer
from ...features.nodes import RemoteRooms, remote
from ...runtime.inputs import CallInput
from ...runtime.zone import RunningZone
from ..errors import DirectoryDown, unavailable
from ..membership.node import Node
from ..mobility import canMove
from .redis import DirectoryEntry
from .summaries import RemoteRoom, RoomSummary
from .users import UserDirectory

_decode = msgspec.msgpack.Decoder(RoomSummary).decode
_MAX_ID = 2**53
_MAX_FOUND = 1000
# In bytes of requests. Redis may walk a thousand rooms for one search.
_SEARCH_COST = 4096


class RoomDirectory(RemoteRooms):
    def __init__(self, node: Node, zone: RunningZone, users: UserDirectory) -> None:
        self._node, self._zone, self._world, self._proxyFor = node, zone, zone.runtime.world, users.proxyFor
        self.channel = f"rooms:{zone.name}"
        """On which changes to the entries are published."""
        self._prefix = f"{zone.name}/room/"
        self._entered: set[int] = set()
        # A watcher who has since moved may have seen a change that was undone before the directory got it.
        self._changed: set[int] = set()
        # Rooms whose entries are yet to be removed. During an outage only those that have one, so that none pile up.
        self._destroyed: dict[int, Room] = {}

    def _index(self, *term: object) -> str:
        return f"{self._zone.name}/{hashlib.blake2b(encode(term), digest_size=12).hexdigest()}"

    def _indexesFor(self, where: Mapping[str, Any], group: str | None, hasSpace: bool, isSecret: bool) -> list[str]:
        """The variables of rooms with passwords have indexes of their own, which no client's search touches."""
        # 2.0 finds 2, as it does on one node.
        values = {
            name: int(value) if type(value) is float and abs(value) < _MAX_ID and value.is_integer() else value
            for name, value in where.items()
        }
        kind = "secret" if isSecret else "variable"
        return [self._index(group, hasSpace), *(self._index(kind, *pair) for pair in values.items())]

    def changed(self, room: Room, isNew: bool) -> None:
        (self._changed.discard if room.isDestroyed else self._changed.add)(room.id)
        if room.isDestroyed and (room.id in self._entered or self._node.isConnected):
            self._entered.discard(room.id)
            self._destroyed[room.id] = room
        self._node.publisher.changed(f"{self._prefix}{room.id}", self, takesOver=isNew)

    def touched(self, room: Room) -> None:
        self._node.publisher.changed(f"{self._prefix}{room.id}", self)

    async def publishNow(self, room: Room) -> None:
        with suppress(DirectoryDown):
            await self._node.publisher.write(f"{self._prefix}{room.id}", self)

    def republish(self) -> None:
        for room in (*self._zone.rooms.index.byId.values(), *self._destroyed.values()):
            self.touched(room)

    def entryFor(self, key: str) -> DirectoryEntry | None:
        id = int(key.removeprefix(self._prefix))
        if (room := self._destroyed.pop(id, None) or self._zone.rooms.index.byId.get(id)) is None:
            return DirectoryEntry("remove", key)
        data = encode(RoomSummary.of(room, self._node.id))
        channel = self.channel if room.isListed else ""
        if room.isDestroyed:
            return DirectoryEntry("remove", key, id, data, channel)
        self._entered.add(id)
        isVisible = id in self._changed
        self._changed.discard(id)
        indexes = self._listingsOf(room) if room.isListed else [self._index("code", room.code, None)]
        indexes += [self._index("kept", userKey, None) for userKey in room._keptKeys]
        return DirectoryEntry("put", key, id, data, channel, indexes, mustPublish=isVisible)

    def _listingsOf(self, room: Room) -> list[str]:
        values = {name: value for name, value in room.variables.items() if isinstance(value, str | int | float)}
        indexes = [*self._indexesFor(values, None, False, room.hasPassword), self._index(room.group, False)]
        indexes.append(self._index("name", foldName(room.name)))
        if room.isOpen:
            indexes += self._index(None, True), self._index(room.group, True)
        if room._isAttendedGame:
            indexes += self._index("attended", None, None), self._index("attended", room.group, None)
        return indexes

    def refused(self, key: str) -> None:
        """Redis may have come back with an old snapshot. The store, and not the directory, says whose a room is."""
        if self._node.lease.isHeld():
            self._node.publisher.changed(key, self, takesOver=True)

    def copyOf(self, summary: RoomSummary) -> RemoteRoom:
        proxyFor, names = self._proxyFor, summary.displayNames
        seats = {proxyFor(user): Seat(number, displayName=names.get(user.id)) for user, number in summary.players}
        return RemoteRoom(summary, proxyFor(summary.owner) if summary.owner else None, seats)

    def isForeign(self, summary: RoomSummary) -> bool:
        return summary.node != self._node.id and summary.id not in self._zone.rooms.index.byId

    def foreignAmong(self, found: Iterable[bytes]) -> list[RemoteRoom]:
        return [self.copyOf(summary) for summary in map(_decode, found) if self.isForeign(summary)]

    async def find(self, nameOrId: str | int, seeker: User | None = None) -> RemoteRoom:
        if (room := await self._lookUp(nameOrId, seeker)) is not None:
            return room
        # It may be between two nodes, or have only just come here.
        here = self._zone.rooms.findFor(seeker, nameOrId) if seeker else self._zone.public.findRoom(nameOrId)
        raise unavailable() if self._node.isAdopting or here else noSuchRoom()

    async def findByCode(self, code: str) -> Room | None:
        async for _ in self._node.attempts():
            if rooms := await self._withCode(code):
                return rooms[0]
        if self._node.isAdopting:
            raise unavailable()
        return None

    async def _withCode(self, code: str | None) -> list[RemoteRoom]:
        found, _ = await self._node.directory.search([self._index("code", code, None)], 0, 2)
        return self.foreignAmong(found)

    def keepCodeUnique(self, room: Room) -> None:
        async def check() -> None:
            with suppress(DirectoryDown):
                while await self._node.publisher.write(f"{self._prefix}{room.id}", self):
                    if not await self._withCode(room.code) or room.isDestroyed:
                        return
                    self._zone.rooms.replaceRoomCode(room)

        self._zone.runtime.startTask(check())

    async def keptFor(self, user: User, after: int, limit: int) -> Found:
        if not canMove(user):
            return NOTHING
        self._node.checkConnected()
        await self._node.untilRepublished()
        index = self._index("kept", user.key, None)
        found, end = await self._node.directory.search([index], min(after, _MAX_ID), limit)
        if self._node.isAdopting:
            raise unavailable()
        return Found(self.foreignAmong(found), end)

    async def _lookUp(self, nameOrId: str | int, seeker: User | None) -> RemoteRoom | None:
        """Of several rooms of that name, the one with the lowest id."""

        def decodeIfKnown(data: bytes) -> RoomSummary | None:
            summary = _decode(data)
            return summary if seeker is None or self.copyOf(summary)._isKnownTo(seeker) else None

        if isinstance(nameOrId, int):
            issuer = self._node.issuerOf("room", nameOrId)
            summary = await self._node.findElsewhere(f"{self._prefix}{nameOrId}", decodeIfKnown, issuer)
            return self.copyOf(summary) if summary else None
        if len(nameOrId) > 4 * self._world.limits.maxNameLength:
            return None
        async for _ in self._node.attempts():
            found, _ = await self._node.directory.search([self._index("name", foldName(nameOrId))], 0, 2)
            if rooms := self.foreignAmong(found):
                return rooms[0]
        return None

    async def fetch(self, query: RoomQuery, isSecret: bool = False) -> Found:
        """Refuses while Redis is down. With `isSecret`, `where` finds the rooms with passwords and no others."""
        indexes = self._indexesFor(query.where, query.group, query.hasSpace, isSecret)
        if query.onlyAttended:
            indexes.append(self._index("attended", query.group, None))
        found, end = await self._node.directory.search(indexes, min(max(query.after, 0), _MAX_ID), query.limit)
        return Found(self.foreignAmong(found), end)

    async def search(self, query: RoomQuery) -> Found:
        if query.seeker is not None:
            if not canMove(query.seeker):
                return NOTHING
            query.seeker.session.charge(self._world, _SEARCH_COST)
        with suppress(DirectoryDown):
            self._node.checkConnected()
            rooms, end = await self.fetch(query)
            if query.seeker is not None:
                # A node of an earlier release does not keep the rooms with passwords apart.
                rooms = [room for room in rooms if not room.hasPassword]
            elif query.where and not query.hasSpace:
                secret, secretEnd = await self.fetch(query, isSecret=True)
                rooms, end = [*rooms, *secret], min(filter(None, (end, secretEnd)), default=None)
            return Found(rooms, end)
        return NOTHING

    async def addTo(self, local: list[Room], query: RoomQuery) -> list[Room]:
        limit, found = min(query.limit, _MAX_FOUND), list[Room]()
        after: int | None = 0
        while after is not None and len(found) < limit:
            elsewhere = await self.search(attrs.evolve(query, after=after, limit=limit))
            found += merge([room for room in local if room.id > after], elsewhere, limit)[0]
            after = elsewhere.end
        return [room for room in found if not room.isDestroyed][:limit]

    async def firstEntries(self, count: int) -> tuple[list[bytes], int | None]:
        """Undecoded, so that they are cheap to compare with the last ones. Empty while Redis is down."""
        if self._node.peers:
            with suppress(DirectoryDown):
                return await self._node.directory.search([self._index(None, False)], 0, count)
        return [], None

    async def call(self, roomId: int, method: str, arguments: bytes) -> Any:
        room = await self.find(roomId)
        return await self._node.messenger.ask(room.summary.node, self.callHere, roomId, method, arguments)

    @remote("SharedZone.callHere")
    async def callHere(self, roomId: int, method: str, arguments: bytes) -> Any:
        zone = self._zone
        room, answer = zone.rooms.find(roomId), Answer(zone.runtime.loop, lambda refusal: None)
        zone.runnerOf(room).enqueue(CallInput(method, arguments), zone.noteCall(None, room, answer.settle))
        return await answer

    def checkOpening(self) -> None:
        if self._node.me.state in ("draining", "stopping") and self._node.readyPeers:
            raise Refusal("unavailable", "This node is about to stop, and takes no new rooms. Try again.")

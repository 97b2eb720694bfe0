"""A zone's rooms in the directory: this node's entries, and searches of the other nodes'."""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any

import msgspec

from ...core.data.codec import encode
from ...core.indexes import RoomIndex
from ...core.model import Room, User
from ...core.names import foldName
from ...core.roomoptions import Seat
from ...core.world import World
from ...features.nodes import UserSummary
from ...interfaces import DirectoryEntry
from ..errors import DirectoryDown
from ..membership.node import Node
from .summaries import RemoteRoom, RoomSummary

_decode = msgspec.msgpack.Decoder(RoomSummary).decode
_MAX_ID = 2**53


class RoomDirectory:
    def __init__(
        self, node: Node, world: World, zoneName: str, rooms: RoomIndex, proxyFor: Callable[[UserSummary], User]
    ) -> None:
        self._node, self._world, self._zoneName, self._rooms, self._proxyFor = node, world, zoneName, rooms, proxyFor
        self.channel = f"rooms:{zoneName}"
        """On which changes to the entries are published."""
        self._prefix = f"{zoneName}/room/"
        self._entered: set[int] = set()
        # A watcher who has since moved may have seen a change that was undone before the directory got it.
        self._changed: set[int] = set()
        # Rooms whose entries are yet to be removed. During an outage only those that have one, so that none pile up.
        self._destroyed: dict[int, Room] = {}

    def _index(self, *term: object) -> str:
        return f"{self._zoneName}/{hashlib.blake2b(encode(term), digest_size=12).hexdigest()}"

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
        for room in (*self._rooms.byId.values(), *self._destroyed.values()):
            self.touched(room)

    def entryFor(self, key: str) -> DirectoryEntry | None:
        id = int(key.removeprefix(self._prefix))
        if (room := self._destroyed.pop(id, None) or self._rooms.byId.get(id)) is None:
            return DirectoryEntry("remove", key)
        data = encode(RoomSummary.of(room, self._node.id))
        if room.isDestroyed:
            return DirectoryEntry("remove", key, id, data, self.channel)
        self._entered.add(id)
        values = {name: value for name, value in room.variables.items() if isinstance(value, str | int | float)}
        indexes = [*self._indexesFor(values, None, False, room.hasPassword), self._index(room.group, False)]
        indexes.append(self._index("name", foldName(room.name)))
        if room.isOpen:
            indexes += self._index(None, True), self._index(room.group, True)
        isVisible = id in self._changed
        self._changed.discard(id)
        return DirectoryEntry("put", key, id, data, self.channel, indexes, isNews=isVisible)

    def refused(self, key: str) -> None:
        """Redis may have come back with an old snapshot. The store, and not the directory, says whose a room is."""
        if self._node.lease.isHeld():
            self._node.publisher.changed(key, self, takesOver=True)

    def copyOf(self, summary: RoomSummary) -> RemoteRoom:
        proxyFor = self._proxyFor
        seats = {proxyFor(user): Seat(number) for user, number in summary.players}
        return RemoteRoom(summary, proxyFor(summary.owner) if summary.owner else None, seats)

    def isForeign(self, summary: RoomSummary) -> bool:
        return summary.node != self._node.id and summary.id not in self._rooms.byId

    def foreignAmong(self, found: Iterable[bytes]) -> list[RemoteRoom]:
        return [self.copyOf(summary) for summary in map(_decode, found) if self.isForeign(summary)]

    async def locate(self, nameOrId: str | int) -> RemoteRoom | None:
        """Of several rooms of that name, the one with the lowest id."""
        if isinstance(nameOrId, int):
            issuer = self._node.issuerOf("room", nameOrId)
            summary = await self._node.findElsewhere(f"{self._prefix}{nameOrId}", _decode, issuer)
            return self.copyOf(summary) if summary else None
        if len(nameOrId) > 4 * self._world.limits.maxNameLength:
            return None
        async for _ in self._node.attempts():
            found, _ = await self._node.directory.search([self._index("name", foldName(nameOrId))], 0, 2)
            if rooms := self.foreignAmong(found):
                return rooms[0]
        return None

    async def fetch(
        self,
        where: Mapping[str, Any],
        group: str | None,
        hasSpace: bool,
        after: int,
        limit: int,
        isSecret: bool = False,
    ) -> tuple[list[RemoteRoom], int | None]:
        """Other nodes' rooms, and the id up to which it has looked, unless it has come to the end."""
        indexes = self._indexesFor(where, group, hasSpace, isSecret)
        found, end = await self._node.directory.search(indexes, min(max(after, 0), _MAX_ID), limit)
        return self.foreignAmong(found), end

    async def search(
        self,
        where: Mapping[str, Any],
        group: str | None,
        hasSpace: bool,
        after: int,
        limit: int,
        isClient: bool = False,
    ) -> tuple[list[RemoteRoom], int | None]:
        """Like `fetch`, but finds nothing while Redis is down. A client finds no room that has a password."""
        if self._node.isConnected:
            with suppress(DirectoryDown):
                rooms, end = await self.fetch(where, group, hasSpace, after, limit)
                if isClient:
                    # A node of an earlier release does not keep them apart.
                    return [room for room in rooms if not room.hasPassword], end
                if where and not hasSpace:
                    secret, secretEnd = await self.fetch(where, group, hasSpace, after, limit, isSecret=True)
                    rooms, end = rooms + secret, min(filter(None, (end, secretEnd)), default=None)
                return rooms, end
        return [], None

    async def firstEntries(self, count: int) -> tuple[list[bytes], int | None]:
        """Undecoded, so that they are cheap to compare with the last ones. Empty while Redis is down."""
        if self._node.peers:
            with suppress(DirectoryDown):
                return await self._node.directory.search([self._index(None, False)], 0, count)
        return [], None

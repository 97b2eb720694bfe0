"""The other nodes' part of the room list: its pages, and its changes for those here who watch it."""

import asyncio
from collections.abc import Iterable

import msgspec

from ...core.data.codec import encode
from ...core.listing import NOTHING, Found, RemoteListing, RoomQuery
from ...core.model import Room, User
from ...runtime.inputs import Done
from ...runtime.vetoes import finish
from ...runtime.zone import RunningZone
from ..errors import DirectoryDown
from ..membership.node import Node
from ..membership.waiting import waitAtMost
from ..mobility import canMove
from .rooms import RoomDirectory
from .summaries import RoomSummary

_decode = msgspec.msgpack.Decoder(list[tuple[int, RoomSummary]]).decode
_ADDED, _REMOVED = 0, 2
_PAGE = 200
_FETCH_DISCOUNT = 8
# Well within the time for which a seat is held.
_PATIENCE_IN_BEATS = 3


class ClusterListing(RemoteListing):
    """Redis keeps no message for a subscriber who is away, so after a break the watched groups are read again."""

    def __init__(self, node: Node, zone: RunningZone, rooms: RoomDirectory) -> None:
        self._node, self._zone, self._rooms, self._channel = node, zone, rooms, rooms.channel
        self._firstEntries: tuple[list[bytes], int | None] = [], None
        self._firstPage = NOTHING
        self._isWanted = self._isStale = False
        self._caughtUp = asyncio.Event()
        self._caughtUp.set()
        # The group of each room that a watcher may have, by its id.
        self._shown: dict[int, str] = {}
        # What is heard during a catch-up is more recent than what that reads.
        self._heardMeanwhile: set[int] | None = None

    def changed(self, room: Room, isNew: bool) -> None:
        if isNew:
            # It may have come from another node, whose news of it no longer counts.
            self._shown.pop(room.id, None)
            if self._heardMeanwhile is not None:
                self._heardMeanwhile.add(room.id)
        self._rooms.changed(room, isNew)

    def touched(self, room: Room) -> None:
        self._rooms.touched(room)

    def isShownTo(self, user: User) -> bool:
        return canMove(user)

    def firstPage(self) -> Found:
        return self._firstPage

    async def fetchFirstPage(self) -> None:
        entries, end = fetched = await self._rooms.firstEntries(self._zone.rooms.listing.sizeFor(None) + 1)
        if fetched != self._firstEntries:
            self._firstEntries, self._firstPage = fetched, Found(self._rooms.foreignAmong(entries), end)

    def fetchPage(self, user: User, query: RoomQuery, isWatching: bool, done: Done) -> None:
        async def fetch() -> Found:
            if isWatching:
                await self.untilSubscribed()
            found = await self._rooms.search(query)
            self._showing(found.rooms)
            # Redis sends the variables too, which the client is spared.
            user.session.charge(world, sum(len(encode(room.variables)) for room in found.rooms) // _FETCH_DISCOUNT)
            return found

        world = self._zone.runtime.world
        if canMove(user) and len(query.group or "") <= 4 * world.limits.maxNameLength:
            finish(self._zone.runtime, fetch(), done)
        else:
            done(NOTHING, None)

    def subscribe(self) -> None:
        self._isWanted = True
        self._node.channels.subscribe(self._channel, self._heard)

    def unsubscribeIfIdle(self) -> None:
        if not self._zone.rooms.listing.watchedGroups:
            self._isWanted = self._isStale = False
            self._caughtUp.set()
            self._shown.clear()
            self._node.channels.unsubscribe(self._channel)
            # The copies of other nodes' rooms would go out of date.
            self._zone.rooms.listing.dropUnsent()

    async def untilSubscribed(self) -> None:
        """So that no change falls between a page and the watch that begins with it."""
        if self._node.isConnected:
            subscribed = self._node.channels.subscribe(self._channel, self._heard)
            await waitAtMost(self._node.options.requestTimeout, subscribed.wait())

    def _showing(self, rooms: Iterable[Room]) -> None:
        if self._isWanted:
            self._shown.update((room.id, room.group) for room in rooms)

    def mayHaveMissedSome(self) -> None:
        if self._isWanted:
            self._isStale = True
            self._caughtUp.clear()

    async def untilCaughtUp(self) -> None:
        """For a watcher who is about to leave, since the next node may have missed nothing."""
        if self._node.isConnected and not self._caughtUp.is_set():
            await waitAtMost(_PATIENCE_IN_BEATS * self._node.options.heartbeat, self._caughtUp.wait())

    async def catchUp(self) -> None:
        if not self._isStale:
            return
        self._isStale = False
        missing, heard, groups = self._shown.copy(), set[int](), self._zone.rooms.listing.watchedGroups
        self._heardMeanwhile = heard
        try:
            await self.untilSubscribed()
            for group in groups:
                after: int | None = 0
                while after is not None:
                    rooms, after = await self._rooms.fetch(RoomQuery({}, group, False, _PAGE, after))
                    for room in rooms:
                        missing.pop(room.id, None)
                        if room.id not in heard:
                            self._tell(_ADDED, room)
        except DirectoryDown:
            self.mayHaveMissedSome()
            raise
        finally:
            self._heardMeanwhile = None
        for id in missing.keys() - heard:
            if missing[id] in groups or None in groups:
                # Of a room that is gone, watchers get only the id.
                summary = RoomSummary("", id, "", missing[id], maxUsers=1, lifetime="kept")
                self._tell(_REMOVED, self._rooms.copyOf(summary))
        if not self._isStale:
            self._caughtUp.set()

    def _heard(self, message: bytes) -> None:
        for kind, summary in _decode(message):
            if self._heardMeanwhile is not None:
                self._heardMeanwhile.add(summary.id)
            if self._rooms.isForeign(summary):
                self._tell(kind, self._rooms.copyOf(summary))

    def _tell(self, kind: int, room: Room) -> None:
        if kind == _REMOVED:
            room.isDestroyed = True
            self._shown.pop(room.id, None)
        else:
            self._showing([room])
        self._zone.rooms.listing.tellWatchers(room, kind == _ADDED)

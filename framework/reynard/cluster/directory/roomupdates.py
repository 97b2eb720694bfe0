"""Changes to other nodes' rooms, for those here who watch the room list."""

import asyncio
from collections.abc import Callable, Collection, Iterable

import msgspec

from ..errors import DirectoryDown
from ..membership.node import Node
from ..membership.waiting import waitAtMost
from .rooms import RoomDirectory
from .summaries import RemoteRoom, RoomSummary

_decode = msgspec.msgpack.Decoder(list[tuple[int, RoomSummary]]).decode
_ADDED, _REMOVED = 0, 2
_PAGE = 200
# Well within the time for which a seat is held.
_PATIENCE_IN_BEATS = 3


class RoomUpdates:
    """Redis keeps no message for a subscriber who is away, so after a break the watched groups are read again."""

    def __init__(self, node: Node, rooms: RoomDirectory, tellWatchers: Callable[[RemoteRoom, bool], None]) -> None:
        self._node, self._rooms, self._channel, self._tellWatchers = node, rooms, rooms.channel, tellWatchers
        self._isWanted = self._isStale = False
        self._caughtUp = asyncio.Event()
        self._caughtUp.set()
        # The group of each room that a watcher may have, by its id.
        self._shown: dict[int, str] = {}
        # What is heard during a catch-up is more recent than what that reads.
        self._heardMeanwhile: set[int] | None = None

    def subscribe(self) -> None:
        self._isWanted = True
        self._node.channels.subscribe(self._channel, self._heard)

    def unsubscribe(self) -> None:
        self._isWanted = self._isStale = False
        self._caughtUp.set()
        self._shown.clear()
        self._node.channels.unsubscribe(self._channel)

    async def untilSubscribed(self) -> None:
        """So that no change falls between a page and the watch that begins with it."""
        if self._node.isConnected:
            subscribed = self._node.channels.subscribe(self._channel, self._heard)
            await waitAtMost(self._node.options.requestTimeout, subscribed.wait())

    def showing(self, rooms: Iterable[RemoteRoom]) -> None:
        if self._isWanted:
            self._shown.update((room.id, room.group) for room in rooms)

    def cameHere(self, id: int) -> None:
        self._shown.pop(id, None)
        if self._heardMeanwhile is not None:
            self._heardMeanwhile.add(id)

    def mayHaveMissedSome(self) -> None:
        if self._isWanted:
            self._isStale = True
            self._caughtUp.clear()

    async def untilCaughtUp(self) -> None:
        """For a watcher who is about to leave, since the next node may have missed nothing."""
        if self._node.isConnected and not self._caughtUp.is_set():
            await waitAtMost(_PATIENCE_IN_BEATS * self._node.options.heartbeat, self._caughtUp.wait())

    async def catchUp(self, groups: Collection[str | None]) -> None:
        if not self._isStale:
            return
        self._isStale = False
        missing, heard = self._shown.copy(), set[int]()
        self._heardMeanwhile = heard
        try:
            await self.untilSubscribed()
            for group in groups:
                after: int | None = 0
                while after is not None:
                    rooms, after = await self._rooms.fetch({}, group, False, after, _PAGE)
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

    def _tell(self, kind: int, room: RemoteRoom) -> None:
        if kind == _REMOVED:
            room.isDestroyed = True
            self._shown.pop(room.id, None)
        else:
            self.showing([room])
        self._tellWatchers(room, kind == _ADDED)

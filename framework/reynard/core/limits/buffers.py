"""Bounds the memory that clients make the server hold: output not yet read, and requests not yet answered."""

import gc
import heapq
import sys
from collections import defaultdict
from itertools import compress
from typing import Protocol

import msgspec

from ..clock import Clock
from .limitlog import LimitLog
from .options import Limits
from .share import Share

_CONTAINERS = frozenset((dict, list))
SMALL = 4096
"""Less than this is part of what any connection costs, and is not counted."""


class ClockAndLimits(Protocol):
    """A reload replaces the limits, so they are looked up each time."""

    clock: Clock
    limits: Limits


class Holder(Protocol):
    def shed(self) -> None:
        """Lets go of what it holds."""


class Buffers:
    def __init__(self, world: ClockAndLimits, log: LimitLog) -> None:
        self._world, self._log = world, log
        self._held: dict[Holder, tuple[Share, int]] = {}
        self._isShedDue = False
        self.total = self.pending = 0

    def report(self, holder: Holder, share: Share, size: int) -> None:
        """`size` is all that the holder has now. It must report 0 before it goes."""
        if (earlier := self._held.pop(holder, None)) is not None:
            earlier[0].buffered -= earlier[1]
            self.total -= earlier[1]
        if size >= SMALL:
            self._held[holder] = share, size
            self._add(share, size)

    def addPending(self, share: Share, size: int) -> None:
        """Requests cannot be shed once they are taken. `checkPending` keeps them to half of each limit."""
        share.pending += size
        self.pending += size
        self._add(share, size)

    def checkPending(self, share: Share) -> None:
        limits = self._world.limits
        if not share.isExempt and 2 * share.pending >= limits.maxBufferedBytesPerAddress:
            raise self._log.refusal(share, "maxBufferedBytesPerAddress", "busy", "Too many requests are waiting.")
        if 2 * self.pending >= limits.maxBufferedBytes:
            raise self._log.refusal(None, "maxBufferedBytes", "busy", "Too many requests are waiting.")

    def _add(self, share: Share, size: int) -> None:
        share.buffered += size
        self.total += size
        if size > 0 and not self._isShedDue and (self._isOver(share, 1) or self._isFull(1)):
            # Not now, since this may be the middle of a room operation.
            self._isShedDue = True
            self._world.clock.callSoon(self._shed)

    def _isOver(self, share: Share, part: float) -> bool:
        return not share.isExempt and share.buffered > part * self._world.limits.maxBufferedBytesPerAddress

    def _isFull(self, part: float) -> bool:
        return self.total > part * self._world.limits.maxBufferedBytes

    def _shed(self) -> None:
        """The largest holder of the largest share goes first. It frees a tenth more than it must, to run seldom."""
        self._isShedDue = False
        holders: defaultdict[Share, list[Holder]] = defaultdict(list)
        for holder, (share, _) in sorted(self._held.items(), key=lambda item: item[1][1]):
            holders[share].append(holder)
        heap = [(-share.buffered, id(share), share) for share in holders]
        heapq.heapify(heap)
        while heap:
            share = heapq.heappop(heap)[2]
            isOver = self._isOver(share, 0.9)
            if holders[share] and (isOver or self._isFull(0.9)):
                limit = "maxBufferedBytesPerAddress" if isOver else "maxBufferedBytes"
                self._log.note(limit, "Data for a client at %s was dropped for %s", share.network or "loopback", limit)
                self.report(holder := holders[share].pop(), share, 0)
                holder.shed()
                heapq.heappush(heap, (-share.buffered, id(share), share))


def weightOf(request: msgspec.Struct) -> int:
    """The memory of a decoded request, up to twenty times its size on the wire. Keys are left out."""
    weight, level = 0, list(msgspec.structs.astuple(request))
    while level:
        weight += sum(map(sys.getsizeof, level))
        level = gc.get_referents(*compress(level, map(_CONTAINERS.__contains__, map(type, level))))
    return weight

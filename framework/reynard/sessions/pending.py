"""Counts one session's unanswered requests against its own limits, and against those of its address."""

from ..core.limits.buffers import SMALL, weightOf
from ..core.limits.work import Payer
from ..core.model import Session
from ..core.refusal import Refusal
from ..core.requests import Request

# What a waiting request takes beside its data.
_OVERHEAD = 500
# A smaller one cannot hold much, and weighing takes as long as decoding.
WEIGHED_FROM = 200
UNCOUNTED = -1
"""The size of a request that has not been added."""


class Pending:
    __slots__ = ("_bytes", "_count", "_payer", "_reported")

    def __init__(self) -> None:
        self._bytes = self._count = self._reported = 0
        self._payer: Payer | None = None

    def add(self, session: Session, request: Request, size: int) -> int:
        """Gives the size to `remove`, or raises `Refusal`."""
        if (payer := self._payer) is not None:
            limits = payer.shares.world.limits
            if self._bytes >= limits.maxPendingBytes or session.queue.waiting >= limits.maxPendingRequests:
                raise Refusal("busy", "Too many of your requests are waiting.")
            if self._reported:
                payer.shares.buffers.checkPending(payer.share)
        size = max(size, weightOf(request)) if size > WEIGHED_FROM else size or 1
        if payer is None:
            payer = session.payer
            assert payer is not None
            if size > 16 * SMALL:
                payer.shares.buffers.checkPending(payer.share)
            self._payer = payer
            payer.open += 1
        self._bytes += size
        self._count += 1
        if self._count > 1 or size >= SMALL:
            self._report(payer)
        return size

    def remove(self, size: int) -> None:
        # One that is `UNCOUNTED`, or has come along from another node, was never added here.
        if size > 0 and (payer := self._payer) is not None:
            self._bytes -= size
            self._count -= 1
            if self._reported:
                self._report(payer)
            if not self._count:
                payer.open -= 1
                self._payer = None

    def _report(self, payer: Payer) -> None:
        weight = self._bytes + _OVERHEAD * self._count
        weight = weight if weight >= SMALL else 0
        payer.shares.buffers.addPending(payer.share, weight - self._reported)
        self._reported = weight

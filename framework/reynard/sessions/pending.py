"""Counts one session's unanswered requests against its own limits, and against those of its address."""

from ..core.limits.buffers import SMALL, weightOf
from ..core.limits.options import Limits
from ..core.limits.work import Payer
from ..core.model import Session
from ..core.refusal import Refusal
from ..core.requests import Request

# What a waiting request takes beside its data.
_OVERHEAD = 500
# A smaller one cannot hold much, and weighing takes as long as decoding.
_WEIGHED_FROM = 200


class Pending:
    __slots__ = ("_bytes", "_count", "_payer", "_reported")

    def __init__(self) -> None:
        self._bytes = self._count = self._reported = 0
        self._payer: Payer | None = None

    def add(self, session: Session, request: Request, size: int, limits: Limits) -> int:
        """Gives the size to `remove`, or raises `Refusal`."""
        if self._bytes >= limits.maxPendingBytes or (
            self._count and session.queue.waiting >= limits.maxPendingRequests
        ):
            raise Refusal("busy", "Too many of your requests are waiting.")
        if self._payer is None:
            assert session.payer is not None
            self._payer = session.payer
            self._payer.open += 1
        elif self._reported:
            self._payer.shares.buffers.checkPending(self._payer.share)
        size = size or 1
        if size > _WEIGHED_FROM and (size := max(size, weightOf(request))) > 16 * SMALL and not self._count:
            try:
                self._payer.shares.buffers.checkPending(self._payer.share)
            except Refusal:
                self._release()
                raise
        self._bytes += size
        self._count += 1
        if self._count > 1 or size >= SMALL:
            self._report()
        return size

    def remove(self, size: int) -> None:
        # A request that has come along from another node was never added here.
        if size:
            self._bytes -= size
            self._count -= 1
            if self._reported:
                self._report()
            if not self._count:
                self._release()

    def _release(self) -> None:
        assert self._payer is not None
        self._payer.open -= 1
        self._payer = None

    def _report(self) -> None:
        assert self._payer is not None
        weight = self._bytes + _OVERHEAD * self._count
        weight = weight if weight >= SMALL else 0
        self._payer.shares.buffers.addPending(self._payer.share, weight - self._reported)
        self._reported = weight

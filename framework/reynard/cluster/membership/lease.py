"""A node's right to its durable rooms. It is kept in the store, which is what enforces it, and so needs no Redis.

Each commit of a node renews its row. A row that stands still for too long is deleted by another node, and from then
on the store refuses its owner everything. Times are measured on one node's own clock, and never compared.
"""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress

import attrs

from ...config.cluster import ClusterOptions
from ...core.refusal import Refusal
from ...interfaces import IClusterStore
from .waiting import waitAtMost

log = logging.getLogger("reynard.cluster")

_REMEMBERED = 1000


@attrs.define
class _Row:
    version: int
    silence: float
    hasMoved: bool
    renewedAfter: float


class Lease:
    def __init__(
        self, store: IClusterStore, node: str, options: ClusterOptions, nodeWent: Callable[[bool], None]
    ) -> None:
        """`nodeWent` is told whether it is this node that has evicted the other."""
        self.isLost = asyncio.Event()
        self.gone: deque[str] = deque(maxlen=_REMEMBERED)
        """Nodes whose lease has been removed from the store. They cannot get it back."""
        self._store = store
        self._node = node
        self._heartbeat = options.heartbeat
        # A renewal is seen up to a beat late, and so is the end of the silence.
        self._term = options.lease - 2 * options.heartbeat
        self._nodeWent = nodeWent
        self._heldUntil = 0.0
        self._rows: dict[str, _Row] = {}
        self._lookedAt = time.monotonic()
        self._readAt = 0.0
        self._hurry = asyncio.Event()
        self._looked = asyncio.Event()

    def isHeld(self) -> bool:
        """While this is true, no other node can have taken this one's rooms."""
        # The loop's own clock would be stale after a pause.
        return time.monotonic() < self._heldUntil

    @property
    def isAnybodyLate(self) -> bool:
        return not self.isHeld() or any(
            row.silence > 1.5 * self._heartbeat or not row.hasMoved for row in self._rows.values()
        )

    @property
    def unproven(self) -> list[str]:
        """The nodes that have a lease in the store, but have not been seen to renew it."""
        return [node for node, row in self._rows.items() if not row.hasMoved]

    def lookSoon(self) -> None:
        self._hurry.set()

    async def nextLook(self) -> None:
        await waitAtMost(1.5 * self._heartbeat, self._looked.wait())

    async def areAllAlive(self) -> bool:
        """Waits for every other node to renew its lease, which takes up to two heartbeats."""
        asked = time.monotonic()
        for _ in range(3):
            await self.nextLook()
            if all(row.renewedAfter >= asked for row in self._rows.values()):
                return True
        return False

    async def keepRenewing(self) -> None:
        while not self._store.isEvicted:
            await waitAtMost(self._lookedAt + self._heartbeat - time.monotonic(), self._hurry.wait())
            self._hurry.clear()
            with suppress(Refusal):
                await self.renew()
        self.lose()

    def lose(self) -> None:
        self._heldUntil = 0
        self.isLost.set()

    async def renew(self) -> None:
        began, before = time.monotonic(), self._lookedAt
        self._lookedAt = began
        await self._store.commitOwn(":cluster", {})
        self._heldUntil = began + self._term
        # Time in which this node was paused, or the store was down, is not held against the others.
        await self._look(min(began - before, 2 * self._heartbeat))

    async def _look(self, elapsed: float) -> None:
        began = time.monotonic()
        roll = await self._store.roll()
        before, self._readAt = self._readAt, began
        roll.pop(self._node, None)
        enrolled = len(roll)
        for node, version in list(roll.items()):
            if node not in self._rows or self._rows[node].version != version:
                # It may have been renewed only just now, after this look began.
                self._rows[node] = _Row(version, self._lookedAt - time.monotonic(), node in self._rows, before)
                continue
            self._rows[node].silence += elapsed
            if self._rows[node].silence >= self._term - 0.001 and await self._store.evict(node, version):
                log.warning("The node %s has let its lease run out. Its rooms go to the others", node)
                del roll[node]
        if gone := self._rows.keys() - roll.keys():
            self.gone += gone
            self._rows = {node: row for node, row in self._rows.items() if node in roll}
            self._nodeWent(len(roll) < enrolled)
        looked, self._looked = self._looked, asyncio.Event()
        looked.set()

    async def giveUp(self) -> None:
        self._heldUntil = 0
        with suppress(Refusal):
            await self._store.evict(self._node, None)

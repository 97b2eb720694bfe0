"""Serves the addresses that wait for a password hash round-robin, so that a crowd at one cannot delay another."""

import asyncio
from collections import OrderedDict, deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from ...core.refusal import Refusal
from ...core.world import World


class FairQueue:
    def __init__(self, world: World) -> None:
        self._world = world
        self._free = self._threads = world.limits.maxHashThreads
        self._queues: OrderedDict[str, deque[asyncio.Future[None]]] = OrderedDict()

    @asynccontextmanager
    async def take(self, network: str) -> AsyncIterator[None]:
        turn = asyncio.get_running_loop().create_future()
        self._queues.setdefault(network, deque()).append(turn)
        if self._threads - self._free + sum(map(len, self._queues.values())) > self._world.limits.maxQueuedPasswords:
            self._refuseGreediest(network)
        self._grant()
        try:
            await turn
            yield
        finally:
            if turn.done() and not turn.cancelled() and turn.exception() is None:
                self._free += 1
                self._grant()

    def _refuseGreediest(self, newcomer: str) -> None:
        network = max(self._queues, key=lambda each: (len(self._queues[each]), each == newcomer))
        turn = self._queues[network].pop()
        if not self._queues[network]:
            del self._queues[network]
        self._world.shares.log.note("maxQueuedPasswords", "A login from %s was refused for maxQueuedPasswords", network)
        if not turn.done():
            turn.set_exception(Refusal("busy", "Too many people are logging in. Try again in a moment."))

    def _grant(self) -> None:
        while self._free and self._queues:
            network, queue = self._queues.popitem(last=False)
            turn = queue.popleft()
            if queue:
                self._queues[network] = queue
            if not turn.done():
                self._free -= 1
                turn.set_result(None)

"""Measures the server's clock and the round-trip time."""

import asyncio
import contextlib
import math
import statistics
import time
from collections import deque
from collections.abc import Awaitable, Callable

from reynard.core.refusal import Refusal

_FIRST_SAMPLES, _KEPT_SAMPLES = 3, 7
_REFRESH_SECONDS = 2


class ServerClock:
    """It has no timer. Timed updates prompt it, so it rests when they do."""

    def __init__(self, askTime: Callable[[], Awaitable[float]], now: Callable[[], float] = time.monotonic) -> None:
        self.roundTripTime: float | None = None
        self._askTime, self._now = askTime, now
        self._offset: float | None = None
        # Each is a round trip and the offset that it gave.
        self._samples: deque[tuple[float, float]] = deque(maxlen=_KEPT_SAMPLES)
        self._measuredAt = -math.inf
        self._refreshing: asyncio.Task[None] | None = None

    @property
    def time(self) -> float | None:
        return None if self._offset is None else self._now() + self._offset

    async def measure(self) -> None:
        while not await self._takeSample() or len(self._samples) < _FIRST_SAMPLES:
            pass

    def refresh(self) -> None:
        isIdle = self._refreshing is None or self._refreshing.done()
        if isIdle and self._now() - self._measuredAt >= _REFRESH_SECONDS:
            self._refreshing = asyncio.create_task(self._measureQuietly())

    def restart(self) -> None:
        """A new connection may take another way, to another node."""
        self._samples, self._measuredAt = deque(maxlen=_KEPT_SAMPLES), -math.inf
        if self._offset is not None:
            self.refresh()

    async def _measureQuietly(self) -> None:
        with contextlib.suppress(Refusal):
            await self.measure()

    async def _takeSample(self) -> bool:
        """False if the connection was replaced meanwhile, so that the trip says nothing."""
        samples, sentAt = self._samples, self._now()
        self._measuredAt = sentAt
        try:
            serverTime = await self._askTime()
        except Refusal as refusal:
            if refusal.code != "outcomeUnknown":
                raise
            return False
        if samples is not self._samples:
            return False
        trip = self._now() - sentAt
        samples.append((trip, serverTime - sentAt - trip / 2))
        # The quickest trip has waited least in either direction.
        self._offset = min(samples)[1]
        self.roundTripTime = statistics.median_high(trip for trip, _ in samples)
        return True

"""Measures how late the event loop runs, and keeps five minutes of samples of the server's load."""

from bisect import bisect_left
from collections import deque
from typing import Any

from ..runtime.services import Runtime
from ..transports.connection import ConnectionManager

LAG_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, float("inf"))
_TICK_SECONDS = 0.1
KEPT_SAMPLES = 300


class Sampler:
    def __init__(self, runtime: Runtime, connectionManager: ConnectionManager) -> None:
        self.samples: deque[dict[str, Any]] = deque(maxlen=KEPT_SAMPLES)
        """About one a second."""
        self.lagCounts = [0] * len(LAG_BUCKETS)
        self.lagSum = 0.0
        self._runtime = runtime
        self._connectionManager = connectionManager
        self._stopwatch = runtime.meter.stopwatch
        self._worstLag = 0.0
        self._totals = self._readTotals()

    def start(self) -> None:
        self._runtime.world.clock.callLater(_TICK_SECONDS, self._tick, self._stopwatch() + _TICK_SECONDS)

    def _readTotals(self) -> tuple[float, int, int]:
        return self._stopwatch(), self._runtime.meter.requests, self._connectionManager.flusher.messages

    def _tick(self, due: float) -> None:
        now = self._stopwatch()
        lag = max(0.0, now - due)
        self.lagCounts[bisect_left(LAG_BUCKETS, lag)] += 1
        self.lagSum += lag
        self._worstLag = max(self._worstLag, lag)
        if now - self._totals[0] >= 1 - _TICK_SECONDS / 2:
            self._sample()
        self.start()

    def _sample(self) -> None:
        earlier, self._totals = self._totals, self._readTotals()
        seconds, received, sent = (now - then for now, then in zip(self._totals, earlier, strict=True))
        zones = [zone.public for zone in self._runtime.zones.values()]
        now = self._runtime.world.clock.now()
        # The system's time may have been set back, and the samples must stay in order.
        while self.samples and self.samples[-1]["time"] >= now:
            self.samples.pop()
        self.samples.append(
            {
                "time": now,
                "users": sum(zone.userCount for zone in zones),
                "rooms": sum(zone.roomCount for zone in zones),
                "connections": len(self._connectionManager.connections),
                "received": round(received / seconds, 1),
                "sent": round(sent / seconds, 1),
                "lag": round(self._worstLag, 4),
            }
        )
        self._worstLag = 0

"""One timer for the heartbeats of all connections, since a timer for each would take 700 bytes."""

import asyncio
from collections import OrderedDict
from collections.abc import Callable
from typing import Protocol

# The loop's timers are exact only to the millisecond.
_SLACK = 0.001


class HasHeartbeat(Protocol):
    def beat(self) -> None: ...


class Heartbeats:
    def __init__(self, loop: asyncio.AbstractEventLoop, interval: Callable[[], float]) -> None:
        self._loop = loop
        self._interval = interval
        # The longest wait comes first.
        self._since: OrderedDict[HasHeartbeat, float] = OrderedDict()
        self._timer: asyncio.Handle | None = None
        self._due = 0.0

    def add(self, connection: HasHeartbeat) -> None:
        self._since[connection] = self._loop.time()
        self._arm()

    def remove(self, connection: HasHeartbeat) -> None:
        self._since.pop(connection, None)

    def _arm(self) -> None:
        if not self._since:
            return
        due = next(iter(self._since.values())) + self._interval()
        if self._timer is not None:
            if self._due <= due:
                return
            # A reload has shortened the interval.
            self._timer.cancel()
        self._due, self._timer = due, self._loop.call_at(due, self._beatDue)

    def _beatDue(self) -> None:
        self._timer = None
        now = self._loop.time()
        latest = now + _SLACK - self._interval()
        try:
            for _ in range(len(self._since)):
                connection, since = next(iter(self._since.items()), (None, now))
                if connection is None or since > latest:
                    break
                self._since[connection] = now
                self._since.move_to_end(connection)
                connection.beat()
        finally:
            self._arm()

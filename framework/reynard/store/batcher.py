"""Group commit: what is asked for while one transaction runs goes into the next, together."""

import asyncio
import logging
from collections.abc import Callable
from typing import Any

from ..core.limits.logthrottle import LogThrottle
from .database import Database, OutcomeUnknown
from .errors import UNKNOWN, conflict, unavailable
from .futures import settle
from .worker import Worker

log = logging.getLogger("reynard.store")

MAX_QUEUED = 20_000
MAX_QUEUED_BYTES = 64 * 1024 * 1024
# A transaction and its sync take the CPU time of several moves. So once commits overlap, and would make an unbroken
# series of small transactions, these begin at least this many seconds apart.
_BUSY_INTERVAL = 0.005

Step = Callable[[list[Any]], list[Any]]
"""A method of the database, which gives an outcome for each of its operations."""
_Batch = dict[Step, dict["asyncio.Future[Any]", Any]]
"""Each step's operations, under the futures that wait for them."""


class Batcher:
    """Lives on the loop, and hands the worker one batch at a time, so nothing here needs a lock."""

    def __init__(self, loop: asyncio.AbstractEventLoop, database: Database, deadline: float) -> None:
        self.worker = Worker(loop)
        self.isIdle = asyncio.Event()
        """Set while everything that was submitted has its answer."""
        self.isIdle.set()
        self._loop = loop
        self._database = database
        self._deadline = deadline
        self._queue: _Batch = {}
        self._queued = self._queuedBytes = 0
        self._running: _Batch = {}
        self._startedAt = 0.0
        self._delay: asyncio.TimerHandle | None = None
        self._isStalled = False
        # For the log, which tells when the store fails and when it is back.
        self._logThrottle = LogThrottle(loop.time)
        self._refused = 0
        self._isOutageLogged = self._cannotWrite = False

    def submit(self, step: Step, operation: Any, size: int, future: "asyncio.Future[Any]") -> None:
        if self._isStalled:
            self._refuse({step: {future: operation}}, "the database still does not answer")
        elif self._queued >= MAX_QUEUED or self._queuedBytes + size > MAX_QUEUED_BYTES:
            self._refuse({step: {future: operation}}, "too much is waiting for the database")
        else:
            self._queue.setdefault(step, {})[future] = operation
            self._queued += 1
            self._queuedBytes += size
            if self.isIdle.is_set():
                self.isIdle.clear()
                # The rest of this turn of the loop may add to the batch.
                self._loop.call_soon(self._startNext)
            elif self._delay is not None and step != self._database.commit:
                self._delay.cancel()
                self._delay = None
                self._loop.call_soon(self._startNext)

    def _startNext(self) -> None:
        self._running, self._startedAt, self._delay = self._takeQueue(), self._loop.time(), None
        if self._running:
            batch = self._running
            self.worker.run(lambda: self._execute(batch), self._finished, self._deadline, self._giveUp)
        else:
            self.isIdle.set()

    def _takeQueue(self) -> _Batch:
        taken, self._queue, self._queued, self._queuedBytes = self._queue, {}, 0, 0
        return taken

    def _execute(self, batch: _Batch) -> dict[Step, list[Any] | Exception]:
        """On the worker. Commits go first, so a read sees every commit that was asked for before it."""
        database = self._database
        results: dict[Step, list[Any] | Exception] = {}
        steps: tuple[Step, ...] = database.commit, database.evict, database.read, database.scan, database.expired
        for step in filter(batch.__contains__, steps):
            try:
                results[step] = step(list(batch[step].values()))
            except Exception as error:
                results[step] = error
        return results

    def _finished(self, results: dict[Step, list[Any] | Exception]) -> None:
        if self._isStalled:
            self._isStalled = False
            self._database.resume()
            return
        for step, outcomes in results.items():
            requests, isCommit = self._running[step], step == self._database.commit
            if isinstance(outcomes, Exception):
                cause = self._database.backend.explain(outcomes)
                self._refuse({step: requests}, cause, isinstance(outcomes, OutcomeUnknown))
                continue
            self._logRecovery(isCommit)
            for future, outcome in zip(requests, outcomes, strict=True):
                settle(future, conflict() if isCommit and outcome is None else outcome)
        wait = self._startedAt + _BUSY_INTERVAL - self._loop.time()
        # A read needs no sync, so it never waits for this.
        if wait > 0 and self._running.keys() == self._queue.keys() == {self._database.commit}:
            self._delay = self._loop.call_later(wait, self._startNext)
        else:
            self._startNext()

    def _giveUp(self) -> None:
        self._isStalled = True
        self._database.abandon()
        cause = f"the database did not answer within {self._deadline:g} seconds"
        self._refuse(self._running, cause, isUnknown=True)
        self._refuse(self._takeQueue(), cause)
        self._running = {}
        self.isIdle.set()

    def _refuse(self, batch: _Batch, cause: str, isUnknown: bool = False) -> None:
        self._refused += sum(map(len, batch.values()))
        self._cannotWrite |= self._database.commit in batch
        if self._logThrottle.isDue():
            name = self._database.backend.name
            log.error("The store %s is unavailable (%d refused so far): %s", name, self._refused, cause)
            self._isOutageLogged = True
        for step, requests in batch.items():
            for future in requests:
                settle(future, unavailable(UNKNOWN) if isUnknown and step == self._database.commit else unavailable())

    def _logRecovery(self, isCommit: bool) -> None:
        # A full disk can still be read.
        self._cannotWrite &= not isCommit
        if self._isOutageLogged and not self._cannotWrite:
            log.info("The store %s works again (%d refused)", self._database.backend.name, self._refused)
            self._isOutageLogged, self._refused = False, 0

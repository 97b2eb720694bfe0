"""Group commit: what is asked for while one transaction runs goes into the next, together."""

import asyncio
from collections.abc import Callable
from typing import Any, NamedTuple

from .backend import Backend
from .database import Database, OutcomeUnknown
from .errors import UNKNOWN, conflict, unavailable
from .futures import settle
from .outages import OutageLog
from .statements import Commit, Evict, Operation, Read, Scan
from .worker import Worker

MAX_QUEUED = 20_000
MAX_QUEUED_BYTES = 64 * 1024 * 1024


class _Request(NamedTuple):
    operation: Operation
    future: "asyncio.Future[Any]"


class Batcher:
    """Lives on the loop, and hands the worker one batch at a time, so nothing here needs a lock."""

    def __init__(
        self, loop: asyncio.AbstractEventLoop, worker: Worker, backend: Backend, database: Database, deadline: float
    ) -> None:
        self._loop = loop
        self._worker = worker
        self._explain = backend.explain
        self._database = database
        self._deadline = deadline
        self._outages = OutageLog(backend.name, loop.time)
        self._queue: list[_Request] = []
        self._queuedBytes = 0
        self._running: list[_Request] = []
        self._isStalled = False
        self._drained = asyncio.Event()
        self._drained.set()

    def submit(self, operation: Operation, size: int, future: "asyncio.Future[Any]") -> None:
        request = _Request(operation, future)
        if self._isStalled:
            self._refuse([request], "the database still does not answer")
        elif len(self._queue) >= MAX_QUEUED or self._queuedBytes + size > MAX_QUEUED_BYTES:
            self._refuse([request], "too much is waiting for the database")
        else:
            self._queue.append(request)
            self._queuedBytes += size
            if self._drained.is_set():
                self._drained.clear()
                # The rest of this turn of the loop may add to the batch.
                self._loop.call_soon(self._startNext)

    async def drain(self) -> None:
        """Returns when everything that was submitted has its answer."""
        await self._drained.wait()

    def _startNext(self) -> None:
        batch = self._running = self._takeQueue()
        if batch:
            self._worker.run(lambda: self._execute(batch), self._finished, self._deadline, self._giveUp)
        else:
            self._drained.set()

    def _takeQueue(self) -> list[_Request]:
        taken, self._queue, self._queuedBytes = self._queue, [], 0
        return taken

    def _execute(self, batch: list[_Request]) -> list[tuple[list[_Request], list[Any] | Exception]]:
        """On the worker. Commits go first, so a read sees every commit that was asked for before it."""
        database = self._database
        steps: dict[type, Callable[[list[Any]], list[Any]]] = {
            Commit: lambda commits: [version or conflict() for version in database.commit(commits)],
            Evict: lambda evictions: [database.evict(eviction) for eviction in evictions],
            Read: database.read,
            Scan: lambda scans: [database.scan(scan) for scan in scans],
        }
        results: list[tuple[list[_Request], list[Any] | Exception]] = []
        for kind, step in steps.items():
            if requests := [request for request in batch if type(request.operation) is kind]:
                try:
                    results.append((requests, step([request.operation for request in requests])))
                except Exception as error:
                    results.append((requests, error))
        return results

    def _finished(self, results: list[tuple[list[_Request], list[Any] | Exception]]) -> None:
        if self._isStalled:
            self._isStalled = False
            self._database.resume()
            return
        for requests, outcomes in results:
            if isinstance(outcomes, Exception):
                self._refuse(requests, self._explain(outcomes), isinstance(outcomes, OutcomeUnknown))
                continue
            self._outages.succeeded(isinstance(requests[0].operation, Commit))
            for request, outcome in zip(requests, outcomes, strict=True):
                settle(request.future, outcome)
        self._startNext()

    def _giveUp(self) -> None:
        self._isStalled = True
        self._database.abandon()
        cause = f"the database did not answer within {self._deadline:g} seconds"
        self._refuse(self._running, cause, isUnknown=True)
        self._refuse(self._takeQueue(), cause)
        self._running = []
        self._drained.set()

    def _refuse(self, requests: list[_Request], cause: str, isUnknown: bool = False) -> None:
        self._outages.failed(cause, len(requests), any(isinstance(each.operation, Commit) for each in requests))
        for operation, future in requests:
            settle(future, unavailable(UNKNOWN) if isUnknown and isinstance(operation, Commit) else unavailable())

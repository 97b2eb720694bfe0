"""A thread for blocking work that the loop can stop waiting for."""

import asyncio
import contextlib
import queue
import threading
import time
from collections.abc import Callable
from typing import Any

_SHARE_INTERVAL = 0.002
_SHARE = 0.001


class Worker:
    """Runs jobs in order. It is a daemon, unlike an executor's threads, so a hung disk cannot hold up the exit."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop = loop
        self._jobs: queue.SimpleQueue[Callable[[], object] | None] = queue.SimpleQueue()
        threading.Thread(target=self._serve, name="reynard-store", daemon=True).start()

    def run(
        self, work: Callable[[], Any], done: Callable[[Any], None], seconds: float, late: Callable[[], None]
    ) -> None:
        """Calls `done` on the loop with the result or the exception. Before that, `late` if `seconds` have passed."""
        self._jobs.put(_Job(self._loop, work, done, seconds, late).run)

    def stop(self, last: Callable[[], None]) -> None:
        """Ends the thread after the jobs that it has, and `last`."""
        self._jobs.put(last)
        self._jobs.put(None)

    def _serve(self) -> None:
        while job := self._jobs.get():
            job()
            # Or its batch would stay in memory until the next one.
            del job


class _Job:
    def __init__(
        self,
        loop: asyncio.AbstractEventLoop,
        work: Callable[[], Any],
        done: Callable[[Any], None],
        seconds: float,
        late: Callable[[], None],
    ) -> None:
        self._loop = loop
        self._work = work
        self._done = done
        self._late = late
        self._deadline = loop.time() + seconds
        self._hasEnded = threading.Event()
        self._watchLater()

    def run(self) -> None:
        try:
            outcome = self._work()
        except Exception as error:
            outcome = error
        self._hasEnded.set()
        # The loop may have closed.
        with contextlib.suppress(RuntimeError):
            self._loop.call_soon_threadsafe(self._finish, outcome)

    def _finish(self, outcome: Any) -> None:
        self._timer.cancel()
        self._done(outcome)

    def _watchLater(self) -> None:
        self._timer = self._loop.call_later(_SHARE_INTERVAL, self._watch, time.monotonic(), time.thread_time())

    def _watch(self, since: float, cpuSince: float) -> None:
        # A busy loop drops the GIL at each system call and has it back before a waiting thread wakes. That also
        # restarts the wait after which the thread could demand it, so the job would starve unless the loop pauses.
        isBusy = time.thread_time() - cpuSince > (time.monotonic() - since) / 2
        if self._hasEnded.wait(_SHARE if isBusy else 0):
            return
        if self._loop.time() < self._deadline:
            self._watchLater()
        else:
            self._late()

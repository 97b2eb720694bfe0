"""A thread for blocking work that the loop can stop waiting for."""

import asyncio
import contextlib
import queue
import threading
import time
from collections.abc import Callable
from typing import Any

from .futures import settle

# While a job runs, a busy loop pauses for `_PAUSE` seconds after each `_WATCH_INTERVAL`.
_WATCH_INTERVAL = 0.002
_PAUSE = 0.001


class Worker:
    """Runs jobs in order. It is a daemon, unlike an executor's threads, so a hung disk cannot hold up the exit."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop = loop
        self._jobs: queue.SimpleQueue[Callable[[], object] | None] = queue.SimpleQueue()
        self._watches: dict[threading.Lock, asyncio.TimerHandle] = {}
        threading.Thread(target=self._serve, name="reynard-store", daemon=True).start()

    def run(
        self, work: Callable[[], Any], done: Callable[[Any], None], seconds: float, late: Callable[[], None]
    ) -> None:
        """Calls `done` on the loop with the result or the exception. Before that, `late` if `seconds` have passed."""
        # Held until the job has ended. An Event would do, but is written in Python.
        (running := threading.Lock()).acquire()
        self._watchLater(running, self._loop.time() + seconds, late)
        self._jobs.put(lambda: self._perform(work, running, done))

    def call(self, work: Callable[[], None], seconds: float) -> "asyncio.Future[None]":
        """As `run`, for a caller that awaits. Raises `TimeoutError` if it is late."""
        future: asyncio.Future[None] = self._loop.create_future()
        late = TimeoutError(f"no answer within {seconds:g} seconds")
        self.run(work, lambda outcome: settle(future, outcome), seconds, lambda: settle(future, late))
        return future

    def stop(self, last: Callable[[], None]) -> None:
        """Ends the thread after the jobs that it has, and `last`."""
        self._jobs.put(last)
        self._jobs.put(None)

    def _serve(self) -> None:
        while job := self._jobs.get():
            job()
            # Or its batch would stay in memory until the next one.
            del job

    def _perform(self, work: Callable[[], Any], running: threading.Lock, done: Callable[[Any], None]) -> None:
        try:
            outcome = work()
        except Exception as error:
            outcome = error
        running.release()
        # The loop may have closed.
        with contextlib.suppress(RuntimeError):
            self._loop.call_soon_threadsafe(self._finish, running, done, outcome)

    def _finish(self, running: threading.Lock, done: Callable[[Any], None], outcome: Any) -> None:
        self._watches.pop(running).cancel()
        done(outcome)

    def _watchLater(self, running: threading.Lock, deadline: float, late: Callable[[], None]) -> None:
        since, cpuSince = time.monotonic(), time.thread_time()

        def watch() -> None:
            # A busy loop drops the GIL at each system call and has it back before a waiting thread wakes. That also
            # restarts the wait after which the thread could demand it, so the job would starve unless the loop pauses.
            isBusy = time.thread_time() - cpuSince > (time.monotonic() - since) / 2
            if running.acquire(timeout=_PAUSE if isBusy else 0):
                return
            if self._loop.time() < deadline:
                self._watchLater(running, deadline, late)
            else:
                late()

        self._watches[running] = self._loop.call_later(_WATCH_INTERVAL, watch)

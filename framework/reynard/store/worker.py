"""A thread for blocking work that the loop can stop waiting for."""

import asyncio
import contextlib
import queue
import threading
from collections.abc import Callable
from typing import Any


class Worker:
    """Runs jobs in order. It is a daemon, unlike an executor's threads, so a hung disk cannot hold up the exit."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop = loop
        self._jobs: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        threading.Thread(target=self._serve, name="reynard-store", daemon=True).start()

    def run(
        self, work: Callable[[], Any], done: Callable[[Any], None], seconds: float, late: Callable[[], None]
    ) -> None:
        """Calls `done` on the loop with the result or the exception. Before that, `late` if `seconds` have passed."""
        outcome: list[Any] = []

        def job() -> None:
            try:
                outcome.append(work())
            except Exception as error:
                outcome.append(error)
            # The loop may have closed.
            with contextlib.suppress(RuntimeError):
                self._loop.call_soon_threadsafe(finish)

        def finish() -> None:
            timer.cancel()
            done(outcome.pop())

        # If the outcome is there, it was the loop that was slow.
        timer = self._loop.call_later(seconds, lambda: None if outcome else late())
        self._jobs.put(job)

    def stop(self, last: Callable[[], None] | None = None) -> None:
        """Ends the thread after the jobs that it has, and `last`."""
        if last is not None:
            self._jobs.put(last)
        self._jobs.put(None)

    def _serve(self) -> None:
        while job := self._jobs.get():
            job()
            del job

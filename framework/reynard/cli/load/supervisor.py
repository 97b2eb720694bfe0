"""Runs a crowd in a thread, so that no scenario can keep the display, Ctrl-C or the deadline from working."""

import asyncio
import gc
import logging
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable

from ..errors import CommandError
from .crowd import PARTING, Crowd

_SPARE_DESCRIPTORS = 64


def supervise(crowd: Crowd, show: Callable[[], None]) -> bool:
    """Returns when the run is over, and gives whether it was interrupted. The crowd's thread may never end."""
    done = threading.Event()
    stoppedAt: float | None = None

    def interrupt(*details: object) -> None:
        nonlocal stoppedAt
        stoppedAt = stoppedAt or time.monotonic()
        crowd.isStopping = True

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, interrupt)
    for name in ("reynard.client", "asyncio"):
        logging.getLogger(name).addHandler(_Blamer(crowd))
    # With Python's defaults, full collections would show as the server's latency.
    gc.freeze()
    gc.set_threshold(50_000, 10, 100)
    thread = threading.Thread(target=_run, args=(crowd, done), daemon=True)
    thread.start()
    while not done.wait(0.25):
        show()
        patience = PARTING if stoppedAt else crowd.plan.timeout
        if (blocked := time.monotonic() - crowd.lastBeatAt) > patience:
            frames = reversed(list(traceback.walk_stack(sys._current_frames().get(thread.ident or 0))))
            where = crowd.placeIn(frames)
            crowd.tally.failed("scenarioBlocked", f"No client could run for {blocked:.0f} s. It was busy at {where}")
            crowd.atEnd = crowd.atEnd or crowd.totals()
            break
    return stoppedAt is not None


def _run(crowd: Crowd, done: threading.Event) -> None:
    try:
        from uvloop import new_event_loop
    except ImportError:
        loop = asyncio.new_event_loop()
    else:
        loop = new_event_loop()
    try:
        # Not asyncio.run, which waits for every task, even one that refuses to be cancelled.
        loop.run_until_complete(crowd.run())
    except BaseException as error:
        crowd.blame(error)
    finally:
        done.set()


class _Blamer(logging.Handler):
    """A listener that fails does so for every message of every client. That is a count, not a flood of tracebacks."""

    def __init__(self, crowd: Crowd) -> None:
        super().__init__(logging.ERROR)
        self._crowd = crowd

    def emit(self, record: logging.LogRecord) -> None:
        if record.exc_info and record.exc_info[1]:
            self._crowd.blame(record.exc_info[1])
        else:
            self._crowd.tally.failed("clientError", record.getMessage())


def reserveDescriptors(clients: int) -> None:
    if os.name == "posix":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        needed = clients + _SPARE_DESCRIPTORS
        try:
            if 0 <= soft < needed:
                resource.setrlimit(resource.RLIMIT_NOFILE, (needed, hard))
        except (ValueError, OSError):
            raise CommandError(
                f"{clients} clients need {needed} open files, and this process may have {hard if hard > 0 else soft}. "
                "Raise the hard limit (ulimit -Hn), or lower --clients."
            ) from None

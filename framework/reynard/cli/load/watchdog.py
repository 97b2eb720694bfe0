"""Runs a load test in a thread, so that no scenario can keep the display, Ctrl-C or the deadline from working."""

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
from .run import STOP_TIMEOUT, LoadRun

_SPARE_DESCRIPTORS = 64


def runWithWatchdog(run: LoadRun, show: Callable[[], None]) -> bool:
    """Returns when the run is over, and gives whether it was interrupted. The clients' thread may never end."""
    done = threading.Event()
    stoppedAt: float | None = None

    def interrupt(*details: object) -> None:
        nonlocal stoppedAt
        stoppedAt = stoppedAt or time.monotonic()
        run.isStopping = True

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, interrupt)
    for name in ("reynard.client", "asyncio"):
        logging.getLogger(name).addHandler(_ErrorCounter(run))
    # With Python's defaults, full collections would show as the server's latency.
    gc.freeze()
    gc.set_threshold(50_000, 10, 100)
    thread = threading.Thread(target=_runLoop, args=(run, done), daemon=True)
    thread.start()
    while not done.wait(0.25):
        show()
        timeout = STOP_TIMEOUT if stoppedAt else run.plan.timeout
        if (blocked := time.monotonic() - run.lastPollAt) > timeout:
            frames = reversed(list(traceback.walk_stack(sys._current_frames().get(thread.ident or 0))))
            where = run.scenarioLineIn(frames)
            run.tally.failed("scenarioBlocked", f"No client could run for {blocked:.0f} s. It was busy at {where}")
            run.atEnd = run.atEnd or run.totals()
            break
    return stoppedAt is not None


def _runLoop(run: LoadRun, done: threading.Event) -> None:
    try:
        from uvloop import new_event_loop
    except ImportError:
        loop = asyncio.new_event_loop()
    else:
        loop = new_event_loop()
    try:
        # Not asyncio.run, which waits for every task, even one that refuses to be cancelled.
        loop.run_until_complete(run.drive())
    except BaseException as error:
        run.countError(error)
    finally:
        done.set()


class _ErrorCounter(logging.Handler):
    """Counts logged errors and prints none, since a faulty listener fails for every message of every client."""

    def __init__(self, run: LoadRun) -> None:
        super().__init__(logging.ERROR)
        self._run = run

    def emit(self, record: logging.LogRecord) -> None:
        if record.exc_info and record.exc_info[1]:
            self._run.countError(record.exc_info[1])
        else:
            self._run.tally.failed("clientError", record.getMessage())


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

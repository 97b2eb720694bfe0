"""Logs a handler that is blocking the event loop. It runs in a thread, since a blocked loop can log nothing."""

import logging
import sys
import threading
import traceback

from ..runtime.timing import Meter

log = logging.getLogger("reynard.server")

_STUCK_SECONDS = 2


def watchLoop(meter: Meter, stopped: threading.Event) -> None:
    """Call it from the loop's thread."""
    loopThread = threading.get_ident()

    def watch() -> None:
        reported = None
        while not stopped.wait(_STUCK_SECONDS / 2):
            running, frame = meter.running, sys._current_frames()[loopThread]
            if running is not None and running is not reported and meter.stopwatch() - running[2] > _STUCK_SECONDS:
                runner, label, _ = reported = running
                place = "".join(traceback.format_stack(frame, limit=8)).rstrip()
                log.error("%s of %s is still blocking the event loop, at:\n%s", label, runner, place)
            del frame

    threading.Thread(target=watch, name="reynard-watchdog", daemon=True).start()

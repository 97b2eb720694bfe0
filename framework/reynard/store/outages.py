"""Tells the admin when the store fails and when it is back, without flooding the log."""

import logging
from collections.abc import Callable

from ..core.limits.logthrottle import LogThrottle

log = logging.getLogger("reynard.store")


class OutageLog:
    def __init__(self, name: str, now: Callable[[], float]) -> None:
        self._name = name
        self._logThrottle = LogThrottle(now)
        self._refused = 0
        self._isReported = False
        self._cannotWrite = False

    def failed(self, cause: str, count: int, isWrite: bool) -> None:
        self._refused += count
        self._cannotWrite |= isWrite
        if self._logThrottle.isDue():
            log.error("The store %s is unavailable (%d refused so far): %s", self._name, self._refused, cause)
            self._isReported = True

    def succeeded(self, isWrite: bool) -> None:
        # A full disk can still be read.
        self._cannotWrite &= not isWrite
        if self._isReported and not self._cannotWrite:
            log.info("The store %s works again (%d refused)", self._name, self._refused)
            self._isReported = False
            self._refused = 0

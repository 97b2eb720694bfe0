"""Counts how often each limit is reached, and logs it at most once a minute."""

import logging
from collections import Counter
from typing import Any

from ..clock import Clock
from ..refusal import Refusal
from .logthrottle import LogThrottle
from .share import Share

log = logging.getLogger("reynard.network")


class LimitLog:
    def __init__(self, clock: Clock) -> None:
        self.counts: Counter[str] = Counter()
        """By reason."""
        self._throttle = LogThrottle(clock.monotonic)

    def note(self, reason: str, text: str, *args: Any) -> None:
        self.counts[reason] += 1
        if self._throttle.isDue(reason):
            log.warning(f"{text} (%d so far)", *args, self.counts[reason])

    def refusal(self, share: Share | None, limit: str, code: str, message: str) -> Refusal:
        """Without a share, the limit is the whole server's."""
        self.note(limit, "A request was refused, since %s is at %s", share.network if share else "the server", limit)
        return Refusal(code, message)

from collections import deque
from typing import Annotated

import attrs
from msgspec import Meta

from ...core.limits import Seconds


@attrs.frozen(kw_only=True)
class FloodOptions:
    messages: Annotated[int, Meta(ge=1, le=10_000)] = 10
    seconds: Seconds = 5
    warnings: Annotated[int, Meta(ge=0)] = 3


class Pace:
    """How fast one user has been talking."""

    # Warnings are forgotten after so many of the limit's periods without one.
    _PERIODS_TO_FORGIVE = 12

    def __init__(self) -> None:
        self._times: deque[float] = deque()
        self._offences = 0
        self._lastOffence = 0.0

    def offencesAfter(self, now: float, options: FloodOptions) -> int:
        """Notes a message. Gives 0 if it may pass, or else how many have been stopped lately, with this one."""
        while self._times and self._times[0] <= now - options.seconds:
            self._times.popleft()
        if len(self._times) < options.messages:
            self._times.append(now)
            return 0
        isRecent = now - self._lastOffence < self._PERIODS_TO_FORGIVE * options.seconds
        self._offences, self._lastOffence = self._offences + 1 if isRecent else 1, now
        return self._offences

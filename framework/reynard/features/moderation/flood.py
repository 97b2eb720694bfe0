from collections import OrderedDict, deque
from collections.abc import Hashable
from typing import Annotated

import attrs
from msgspec import Meta

from ...core.limits import Seconds


@attrs.frozen(kw_only=True)
class FloodOptions:
    messages: Annotated[int, Meta(ge=1, le=10_000)] = 10
    seconds: Seconds = 5
    warnings: Annotated[int, Meta(ge=0)] = 3


# Warnings are forgotten after so many of the limit's periods without one.
_PERIODS_TO_FORGIVE = 12


class _Pace:
    def __init__(self) -> None:
        self._times: deque[float] = deque()
        self.lastHeard = 0.0
        self._offences = 0
        self._lastOffence = 0.0

    def offencesAfter(self, now: float, options: FloodOptions) -> int:
        """Notes a message. Gives 0 if it may pass, or else how many have been stopped lately, with this one."""
        self.lastHeard = now
        while self._times and self._times[0] <= now - options.seconds:
            self._times.popleft()
        if len(self._times) < options.messages:
            self._times.append(now)
            return 0
        isRecent = now - self._lastOffence < _PERIODS_TO_FORGIVE * options.seconds
        self._offences, self._lastOffence = self._offences + 1 if isRecent else 1, now
        return self._offences


class Paces:
    """How fast people have been talking. It outlasts a logout, or that would be a way round the limit."""

    def __init__(self) -> None:
        self._paces: OrderedDict[Hashable, _Pace] = OrderedDict()

    def offencesAfter(self, speaker: Hashable, now: float, options: FloodOptions) -> int:
        paces = self._paces
        while paces and next(iter(paces.values())).lastHeard < now - _PERIODS_TO_FORGIVE * options.seconds:
            paces.popitem(last=False)
        pace = paces.setdefault(speaker, _Pace())
        paces.move_to_end(speaker)
        return pace.offencesAfter(now, options)

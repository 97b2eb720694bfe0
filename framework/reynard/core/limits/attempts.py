"""Counts of attempts, for whatever could be guessed."""

from collections import OrderedDict
from collections.abc import Hashable

from ..refusal import Refusal
from ..world import World

_MAX_TALLIES = 100_000


class AttemptCounts:
    """Counts things for `attemptWindow` from the first of them."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._counts: OrderedDict[Hashable, tuple[float, int]] = OrderedDict()

    def hasReached(self, what: Hashable, limit: int) -> bool:
        end, count = self._counts.get(what, (0, 0))
        return count >= limit and end > self._world.clock.monotonic()

    def check(self, what: Hashable, limit: int) -> None:
        if self.hasReached(what, limit):
            left = self._counts[what][0] - self._world.clock.monotonic()
            raise Refusal("tooManyAttempts", f"Too many attempts. Try again in {int(left) + 1} seconds.")

    def add(self, what: Hashable) -> None:
        counts, now = self._counts, self._world.clock.monotonic()
        while counts and (len(counts) >= _MAX_TALLIES or next(iter(counts.values()))[0] <= now):
            counts.popitem(last=False)
        end, count = counts.get(what, (0, 0))
        counts[what] = (end, count + 1) if end > now else (now + self._world.limits.attemptWindow, 1)

"""Lets a burst of commands in a crowded room share one pass over the views.

A turn's patches go out before its messages and its answer. So while the pass is put off, each member's stream has a gap
for the patch, and everything else waits behind that.
"""

from collections.abc import Callable

from ..core.clock import Cancellable, Clock
from ..core.model import User
from .ordering import Gap

# After a pass, the next waits for this many times as long as that took.
_REST = 3
_LONGEST_HOLD = 0.05


class Bursts:
    def __init__(self, clock: Clock, settleSoon: Callable[[], None], settleNow: Callable[[], None]) -> None:
        """`settleSoon` waits for the turns that are queued. `settleNow` is for when one of them takes too long."""
        self.gap: Gap | None = None
        self.savedState: bytes | None = None
        """The state that the gap waits to show, in a durable room or during an `async` handler."""
        self._clock, self._settleSoon, self._settleNow = clock, settleSoon, settleNow
        self._deadline: Cancellable | None = None
        self._restUntil = self._heldSince = -1.0

    def putsOff(self, members: tuple[User, ...], isMoreQueued: bool) -> bool:
        now = self._clock.monotonic()
        if self.gap is not None:
            return now < self._heldSince + _LONGEST_HOLD
        if now > self._restUntil and not isMoreQueued:
            return False
        self.gap, self._heldSince = Gap({user.session: [] for user in members if not user.isBot}), now
        for session in self.gap.waiting:
            session.mark(self.gap)
        if (left := self._restUntil - now) > 0.001:
            self._clock.callLater(min(left, _LONGEST_HOLD), self._settleSoon)
        else:
            self._clock.callSoon(self._settleSoon)
        self._deadline = self._clock.callLater(_LONGEST_HOLD, self._settleNow)
        return True

    def settle(self, update: Callable[[], object]) -> None:
        """Sends what `update` sends, and then what has waited for it."""
        gap, self.gap, began = self.gap, None, self._clock.monotonic()
        if self._deadline is not None:
            self._deadline.cancel()
        self._deadline = self.savedState = None
        if gap is not None:
            gap.open()
        if update():
            self._restUntil = (now := self._clock.monotonic()) + _REST * (now - began)
        if gap is not None:
            gap()

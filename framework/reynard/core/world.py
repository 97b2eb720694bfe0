"""What the core takes from outside: time, entropy and ids."""

from collections.abc import Callable
from typing import Any, Protocol

import attrs

from .limits.options import Limits
from .limits.shares import Shares


class Cancellable(Protocol):
    def cancel(self) -> None:
        """Does nothing if the call has run or been cancelled."""


class Clock(Protocol):
    def now(self) -> float:
        """Seconds since 1970, for dates. It jumps when the system's time is set."""

    def monotonic(self) -> float:
        """Seconds since some moment, for durations. It never jumps, and means nothing to another process."""

    def callLater(self, delay: float, function: Callable[..., object], *args: Any) -> Cancellable: ...

    def callSoon(self, function: Callable[[], object]) -> object:
        """Runs `function` once the current turn of the event loop has done its reading."""


@attrs.define
class Ids:
    last: int = 0

    def take(self) -> int:
        self.last += 1
        return self.last

    def skipTo(self, used: int) -> None:
        self.last = max(self.last, used)


@attrs.define
class World:
    clock: Clock
    limits: Limits
    entropy: Callable[[int], bytes]
    userIds: Ids = attrs.Factory(Ids)
    roomIds: Ids = attrs.Factory(Ids)
    shares: Shares = attrs.Factory(Shares, takes_self=True)

"""Time, which is passed in so that tests can use a virtual clock."""

from collections.abc import Callable
from typing import Any, Protocol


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

"""What the core takes from outside: time, entropy and ids."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any, Protocol

import attrs

from .limits import Limits


class Cancellable(Protocol):
    def cancel(self) -> None:
        """Does nothing if the call has run or been cancelled."""


class Clock(Protocol):
    def now(self) -> float:
        """Seconds since 1970."""

    def callLater(self, delay: float, function: Callable[..., object], *args: Any) -> Cancellable: ...

    def callSoon(self, function: Callable[[], object]) -> object:
        """Runs `function` once the current turn of the event loop has done its reading."""


@attrs.define
class World:
    clock: Clock
    limits: Limits
    entropy: Callable[[int], bytes]
    userIds: Iterator[int] = attrs.Factory(lambda: itertools.count(1))
    roomIds: Iterator[int] = attrs.Factory(lambda: itertools.count(1))

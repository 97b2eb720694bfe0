"""Hooks that see everything going into and out of a turn, so that it can be recorded and replayed."""

from collections.abc import Awaitable, Callable
from typing import Any

from ..core.events import Event
from ..core.model import User
from ..core.refusal import Refusal
from .inputs import Input

Effect = tuple[Callable[..., object], tuple[Any, ...]]
"""A function and its arguments, to be called when the turn is released."""


def nameOf(work: Any) -> str:
    function = getattr(work, "func", work)
    return str(getattr(function, "__name__", type(function).__name__))


class TurnObserver:
    """Changes nothing and remembers nothing. The recorder and the replayer are subclasses."""

    startsWrites = True
    """False when replaying an old recording, from when writes began only once awaited and were not part of the turn."""

    def heard(self, event: Event) -> None:
        """An event has been queued for the room."""

    def turnBegan(self, input: Input, time: float) -> None:
        pass

    def turnEnded(self, effects: list[Effect], result: Any, refusal: Refusal | None) -> None:
        pass

    def turnWithdrawn(self) -> None:
        """The store refused the turn, so that it has left no trace."""

    def close(self) -> None:
        pass

    def readClock(self, now: float) -> float:
        return now

    def acted(self, *action: Any) -> None:
        """The handler is about to operate on a room or a user."""

    def outcome(self, question: tuple[Any, ...], begin: Callable[[], Awaitable[Any]], kind: Any = Any) -> Any:
        """Starts outside work, which `question` describes. `kind` is the function whose annotation types its result."""
        return begin()

    def looked(self, question: tuple[Any, ...], look: Callable[[], Any]) -> Any:
        """Reads plain data that is not in the room's state."""
        return look()

    def seatBot(self, seat: Callable[[], User]) -> User:
        return seat()


NO_OBSERVER = TurnObserver()

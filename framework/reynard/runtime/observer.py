"""The seam through which everything from outside reaches a turn, so that it can be recorded and replayed."""

from collections.abc import Awaitable, Callable
from typing import Any

from ..core.events import Event
from ..core.refusal import Refusal
from ..core.user import User
from .inputs import Input

Effect = tuple[Callable[..., object], tuple[Any, ...]]


def nameOf(work: Any) -> str:
    function = getattr(work, "func", work)
    return str(getattr(function, "__name__", type(function).__name__))


class TurnObserver:
    """This one lets everything through, and remembers nothing."""

    startsWrites = True
    """False in the replay of a recording whose writes began only when awaited, and never waited for the room."""

    def heard(self, event: Event) -> None:
        pass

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
        pass

    def outcome(self, question: tuple[Any, ...], begin: Callable[[], Awaitable[Any]], kind: Any = Any) -> Any:
        """Gives an awaitable. `kind` is the type of its result, or the function whose annotation says so."""
        return begin()

    def seatBot(self, seat: Callable[[], User]) -> User:
        return seat()


NO_OBSERVER = TurnObserver()

"""The seam through which everything from outside reaches a turn, so that it can be recorded and replayed."""

from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from zope.interface import implementer

from ..core.events import Event
from ..core.refusal import Refusal
from ..core.user import User
from ..interfaces import IStore
from .inputs import Input

if TYPE_CHECKING:
    from .host import Host

Effect = tuple[Callable[..., object], tuple[Any, ...]]


def nameOf(work: Any) -> str:
    function = getattr(work, "func", work)
    return str(getattr(function, "__name__", type(function).__name__))


class Witness:
    """This one lets everything through, and remembers nothing."""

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


NO_WITNESS = Witness()


@implementer(IStore)
class WitnessedStore:
    def __init__(self, host: "Host") -> None:
        self._host = host
        self._store = host.runtime.store

    def open(self) -> Awaitable[None]:
        return self._store.open()

    def close(self) -> Awaitable[None]:
        return self._store.close()

    def read(self, namespace: str, key: str) -> Any:
        return self._host.witness.outcome(("store.read", ascii(key)), partial(self._store.read, namespace, key))

    def scan(self, namespace: str, prefix: str, after: str | None, limit: int) -> Any:
        begin = partial(self._store.scan, namespace, prefix, after, limit)
        return self._host.witness.outcome(("store.list", ascii(prefix), ascii(after), limit), begin)

    def commit(self, namespace: str, expected: Mapping[str, int], writes: Mapping[str, bytes | None]) -> Any:
        question = ("store.write", {ascii(key): value for key, value in writes.items()})
        return self._host.witness.outcome(question, partial(self._store.commit, namespace, expected, writes))

"""Lets one coroutine await Deferreds and asyncio objects alike."""

import asyncio
from collections.abc import Coroutine, Generator
from typing import Any

from twisted.internet.defer import Deferred

from ..core.limits.work import payerNow

# Seconds charged to a client for each step of its task, for what cannot be timed: the loop and the store's thread.
_STEP_COST = 20e-6


class _Bridged(Coroutine[Any, Any, Any]):
    """Steps a coroutine for a Task, which would reject the Deferreds that it yields."""

    def __init__(self, coroutine: Any) -> None:
        self._coroutine = coroutine

    def __getattr__(self, name: str) -> Any:
        # Tasks read the name and the frame of their coroutine for their repr and their stack.
        return getattr(self._coroutine, name)

    def send(self, value: Any) -> Any:
        if (payer := payerNow()) is None:
            return _waitable(self._coroutine.send(value))
        payer.charge(_STEP_COST)
        return _waitable(payer.run(self._coroutine.send, value))

    def throw(self, *error: Any) -> Any:
        return _waitable(self._coroutine.throw(*error))

    def close(self) -> None:
        self._coroutine.close()

    def __await__(self) -> Generator[Any, None, Any]:
        return self._coroutine.__await__()  # type: ignore[no-any-return]


def _waitable(yielded: Any) -> Any:
    if not isinstance(yielded, Deferred):
        return yielded
    fired = asyncio.get_running_loop().create_future()

    def wake(result: Any) -> Any:
        if fired.cancelled():
            return None
        fired.set_result(None)
        # The coroutine takes the result from the Deferred itself.
        return result

    yielded.addBoth(wake)
    if fired.done():
        return None
    fired.add_done_callback(lambda _: yielded.cancel() if fired.cancelled() else None)
    return next(fired.__await__())


def makeTask(loop: asyncio.AbstractEventLoop, coroutine: Any, **options: Any) -> "asyncio.Task[Any]":
    """A task factory. It also covers the tasks that TaskGroup and gather start."""
    return asyncio.Task(_Bridged(coroutine), loop=loop, **options)

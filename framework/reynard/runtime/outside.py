"""Work that an extension does outside itself: `api.io` and `api.spawn`."""

import asyncio
import inspect
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, Protocol

from twisted.internet.defer import Deferred

from ..extension.errors import HANDLER_FAILURES
from ..extension.signatures import Method
from .inputs import Input, MethodInput
from .services import Runtime

currentTurn: ContextVar[object] = ContextVar("currentTurn", default=None)
"""Identifies the turn that the running code comes from. Tasks inherit it, so that turn may be over."""
_leftTurn: ContextVar[object] = ContextVar("leftTurn", default=False)


class Spawner(Protocol):
    """Takes the outcome of spawned work."""

    def enqueueUnanswered(self, input: Input) -> None: ...

    def logSpawnFailure(self, error: BaseException, isHandled: bool) -> None: ...


class OutsideWork:
    __slots__ = ("_isCancelled", "_runner", "_runtime", "_spawned")

    def __init__(self, runtime: Runtime, runner: Spawner) -> None:
        self._runtime = runtime
        self._runner = runner
        # Each with the names of the methods that may follow it.
        self._spawned: dict[asyncio.Task[None], list[str]] = {}
        self._isCancelled = False

    @property
    def isBusy(self) -> bool:
        return bool(self._spawned)

    @property
    def callbackNames(self) -> set[str]:
        return {name for names in self._spawned.values() for name in names}

    @property
    def isCurrent(self) -> bool:
        """Whether the code that is running now is outside work, and not a turn."""
        return _leftTurn.get() is currentTurn.get()

    async def run(self, work: Callable[[], Any]) -> Any:
        token = _leftTurn.set(currentTurn.get())
        try:
            result = work() if inspect.iscoroutinefunction(work) else await self._runtime.inThread(work)
            if isinstance(result, Deferred):
                raise TypeError("A function that returns a Deferred cannot run in a thread. Await it in an async def")
            return await result if inspect.isawaitable(result) else result
        finally:
            _leftTurn.reset(token)

    def spawn(self, work: Callable[[], Any], then: Method | None, failed: Method | None) -> None:
        """`then` and `failed` belong to the code that spawned, so that they can pack its result even after a reload."""
        if len(self._spawned) >= self._runtime.world.limits.maxSpawned:
            self._report(RuntimeError("Too much spawned work is under way (the limit maxSpawned)"), failed)
        elif not self._isCancelled:
            task = self._runtime.startTask(self._runSpawned(work, then, failed))
            self._spawned[task] = [method.name for method in (then, failed) if method is not None]
            task.add_done_callback(self._spawned.pop)

    def cancel(self) -> None:
        self._isCancelled = True
        for task in self._spawned:
            task.cancel()

    async def _runSpawned(self, work: Callable[[], Any], then: Method | None, failed: Method | None) -> None:
        try:
            self._continue(then, await self.run(work))
        except HANDLER_FAILURES as error:
            if not (self._isCancelled and isinstance(error, asyncio.CancelledError)):
                self._report(error, failed)

    def _report(self, error: BaseException, failed: Method | None) -> None:
        self._runner.logSpawnFailure(error, isHandled=failed is not None)
        if failed is not None:
            self._continue(failed, f"{type(error).__name__}: {error}")

    def _continue(self, method: Method | None, value: Any) -> None:
        if method is not None and not self._isCancelled:
            self._runner.enqueueUnanswered(MethodInput(method.name, method.pack((value,))))

"""Hands events and messages to those who listen or wait for them."""

import asyncio
import inspect
import logging
from collections.abc import Callable
from typing import Any

from reynard.core.refusal import Refusal

Listener = Callable[[Any], object]
Unsubscribe = Callable[[], None]

MAX_RUNNING_LISTENERS = 1000

log = logging.getLogger("reynard.client")


class Listeners:
    def __init__(self) -> None:
        self._byName: dict[str, dict[object, Listener]] = {}
        self._waiters: set[asyncio.Future[Any]] = set()
        self._running: set[asyncio.Task[object]] = set()
        self._ending: Refusal | None = None

    def __contains__(self, name: str) -> bool:
        return name in self._byName

    def add(self, name: str, listener: Listener) -> Unsubscribe:
        if not callable(listener):
            raise TypeError(f"The listener for {name} is not callable.")
        ticket = object()
        entries = self._byName.setdefault(name, {})
        entries[ticket] = listener

        def unsubscribe() -> None:
            if entries.pop(ticket, None) is not None and not entries:
                del self._byName[name]

        return unsubscribe

    def next(self, name: str, where: Callable[[Any], object] | None) -> asyncio.Future[Any]:
        waiter = asyncio.get_running_loop().create_future()
        if self._ending:
            _fail(waiter, self._ending)
            return waiter

        def offer(data: Any) -> None:
            try:
                if not waiter.done() and (where is None or where(data)):
                    waiter.set_result(data)
            except Exception as error:
                waiter.set_exception(error)

        def forget(_: object) -> None:
            unsubscribe()
            self._waiters.discard(waiter)

        unsubscribe = self.add(name, offer)
        self._waiters.add(waiter)
        waiter.add_done_callback(forget)
        return waiter

    def emit(self, name: str, data: Any) -> None:
        entries = self._byName.get(name)
        if entries is None:
            return
        for ticket, listener in list(entries.items()):
            if ticket in entries:
                self.notify(name, listener, data)

    def notify(self, name: str, listener: Listener, data: Any) -> None:
        try:
            result = listener(data)
        # A listener can't be cancelled while it runs, so a CancelledError is its own, like any other.
        except (Exception, asyncio.CancelledError):
            log.exception("A listener for %s failed", name)
        else:
            if inspect.iscoroutine(result):
                self._run(name, result)

    def end(self, refusal: Refusal) -> None:
        """Nothing more will come, so whoever waits, now or later, is refused."""
        self._ending = refusal
        for waiter in self._waiters:
            if not waiter.done():
                _fail(waiter, refusal)

    def _run(self, name: str, coroutine: Any) -> None:
        if len(self._running) >= MAX_RUNNING_LISTENERS:
            coroutine.close()
            log.error("A listener for %s was skipped: %d are still running", name, len(self._running))
            return

        def finished(task: asyncio.Task[object]) -> None:
            self._running.discard(task)
            if not task.cancelled() and task.exception():
                log.error("A listener for %s failed", name, exc_info=task.exception())

        task = asyncio.create_task(coroutine)
        self._running.add(task)
        task.add_done_callback(finished)


def _fail(waiter: asyncio.Future[Any], refusal: Refusal) -> None:
    waiter.set_exception(Refusal(refusal.code, refusal.message))
    # Counts as seen: a wait that its owner has abandoned is not worth a line in asyncio's log.
    waiter.exception()


class Listenable:
    """What a client and a room share: a client hears everything, a room what belongs to it."""

    def __init__(self) -> None:
        self._events = Listeners()
        self._messages = Listeners()

    def on(self, event: str, listener: Listener) -> Unsubscribe:
        """Calls `listener` with the data of each such event, and gives a function that unsubscribes.

        Beside the protocol's events there are `statusChanged`, with the new status, `reset`, and `error`, with the
        `Refusal` of a `send`. A listener runs after `user`, `rooms`, `users` and `state` have been updated. If it
        raises, that goes to the logger `reynard.client`, and the others still run. An `async def` listener runs as a
        task. Past 1,000 unfinished ones, further calls are logged and skipped.
        """
        return self._events.add(event, listener)

    def onMessage(self, name: str, listener: Listener) -> Unsubscribe:
        """Calls `listener` with the data of each such extension message."""
        return self._messages.add(name, listener)

    def nextEvent(self, event: str, *, where: Callable[[Any], object] | None = None) -> asyncio.Future[Any]:
        """The data of the next such event that `where` accepts. Listens from this call on, not from the `await`."""
        return self._events.next(event, where)

    def nextMessage(self, name: str, *, where: Callable[[Any], object] | None = None) -> asyncio.Future[Any]:
        """The data of the next such message that `where` accepts. Listens from this call on, not from the `await`."""
        return self._messages.next(name, where)

    def _endWaits(self, refusal: Refusal) -> None:
        self._events.end(refusal)
        self._messages.end(refusal)

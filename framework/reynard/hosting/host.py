"""Runs the handlers of one extension instance, and contains their failures."""

import asyncio
import inspect
import logging
from collections.abc import Awaitable, Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from ..core.lanes import Lane
from ..core.refusal import Refusal
from ..core.room import Room
from ..core.values import plain
from .api import Api, ZoneApi
from .extension import Extension
from .inputs import Done, HookInput, Input, TimerInput
from .outside import OutsideWork
from .randomness import SeededRandom
from .spec import Spec
from .timers import Timer, Timers

if TYPE_CHECKING:
    from .hostedzone import HostedZone

# sys.exit() in a game must not stop the server, nor a stray cancellation hold a room for ever.
HANDLER_FAILURES = (Exception, SystemExit, asyncio.CancelledError)


class Host:
    """Hosts a zone extension. `RoomHost` adds turns."""

    room: Room | None = None

    def __init__(self, zone: "HostedZone", name: str, spec: Spec, extension: Extension[Any]) -> None:
        self.zone = zone
        self.runtime = zone.runtime
        self.name = name
        self.spec = spec
        self.extension = extension
        self.isActive = True
        """False once the extension is on its way out: no more timers, calls or outside work."""
        self.hasStopped = False
        self._awaiting: set[asyncio.Task[None]] = set()
        self.timers = Timers(self.runtime.world, self._fire)
        self.outside = OutsideWork(self)
        self._seed = self.runtime.world.entropy(16)
        self.log = logging.LoggerAdapter(
            logging.getLogger(f"reynard.extension.{zone.name}.{name}"),
            {"zone": zone.name, "room": self.room.name if self.room else None},
        )
        vars(extension).update(api=self._makeApi(), zone=zone.public, log=self.log)

    def _makeApi(self) -> Api:
        return ZoneApi(self)

    def __str__(self) -> str:
        room = f", room {self.room.name!r}" if self.room else ""
        return f"{self.spec.cls.__name__} in zone {self.zone.name!r}{room}"

    @cached_property
    def random(self) -> SeededRandom:
        return SeededRandom(self._seed)

    def now(self) -> float:
        return self.runtime.world.clock.now()

    def checkActing(self) -> None:
        """Raises where the extension may not act."""

    def effect(self, action: Callable[..., object], *args: Any) -> None:
        """Does something that the world outside the extension sees."""
        action(*args)

    def ask(self, input: Input, done: Done) -> None:
        """Runs `input` as soon as the extension may. Not for use inside a handler or a room operation."""
        self.perform(input, done)

    def post(self, input: Input, done: Done) -> None:
        """Runs `input` later, from the top of the stack."""
        Lane(self.runtime.scheduler).push(partial(self.perform, input, done))

    def tell(self, input: Input) -> None:
        self.post(input, partial(self.unheard, input))

    def unheard(self, input: Input, result: Any, refusal: Refusal | None) -> None:
        """The end of an input that nobody waits for."""
        if refusal is not None and refusal.code != "internalError":
            self.log.warning("%s of %s ended in a refusal that nobody hears: %s", input.name, self, refusal)

    def stop(self, done: Done) -> None:
        def stopped(result: Any, refusal: Refusal | None) -> None:
            self.hasStopped = True
            done(result, refusal)

        self.retire()
        self.post(HookInput("stop"), stopped)

    async def finishHandlers(self) -> None:
        """Waits for the handlers that are under way, and for those that were queued behind them."""
        await asyncio.sleep(0)
        while self._awaiting:
            await asyncio.wait(self._awaiting)

    def retire(self) -> None:
        self.isActive = False
        self.timers.stop()
        self.outside.cancel()

    def _fire(self, timer: Timer) -> None:
        input = TimerInput(timer)

        def fired(result: Any, refusal: Refusal | None) -> None:
            self.unheard(input, result, refusal)
            self.timers.arm(timer.id)

        self.ask(input, fired)

    def perform(self, input: Input, done: Done) -> None:
        """Runs the handler now. Only an awaitable costs a Task."""
        try:
            result = input.invoke(self)
            if result is not None and inspect.isawaitable(result):
                self._awaiting.add(task := self.runtime.startTask(self._await(input, result, done)))
                task.add_done_callback(self._awaiting.discard)
                return
            result = self._finish(input, result)
        except HANDLER_FAILURES as error:
            done(None, self.refusalFor(input.name, error))
        else:
            done(result, None)

    async def _await(self, input: Input, pending: Awaitable[Any], done: Done) -> None:
        seconds = self.runtime.world.limits.handlerTimeout
        deadline = asyncio.timeout(seconds)
        try:
            async with deadline:
                result = await pending
            result = self._finish(input, result)
        except HANDLER_FAILURES as error:
            if deadline.expired():
                error.add_note(f"The handler ran longer than handlerTimeout ({seconds:g} s).")
            done(None, self.refusalFor(input.name, error))
        else:
            done(result, None)

    def _finish(self, input: Input, result: Any) -> Any:
        self.runtime.inspector.handlerReturned(self, input.name)
        return plain(result) if input.hasAnswer else None

    def refusalFor(self, name: str, error: BaseException) -> Refusal:
        # A TaskGroup wraps what its tasks raise.
        while isinstance(error, BaseExceptionGroup) and error.split(Refusal)[1] is None:
            error = error.exceptions[0]
        if isinstance(error, Refusal):
            return error
        self.log.error("%s of %s failed", name, self, exc_info=error)
        self.runtime.inspector.handlerFailed(error)
        return Refusal("internalError", "Something went wrong on the server.")

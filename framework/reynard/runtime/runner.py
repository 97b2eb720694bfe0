"""Calls the handlers of one extension, and contains their failures. A reload replaces the extension, not its runner."""

import asyncio
import inspect
import logging
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from ..core.limits.work import currentPayer
from ..core.model import Room, User
from ..core.refusal import Refusal
from ..durability.turnwrites import TurnWrites
from ..extension.common import Extension
from ..extension.errors import HANDLER_FAILURES, ExtensionError, HandlerEnded, internalError
from ..extension.randomness import SeededRandom
from ..loading.migration import revive, timerMismatch
from ..loading.plans import ExtensionPlan
from ..store.keyvalue import Entries
from .context import ZoneContext
from .inputs import CommandInput, Done, HookInput, Input, MethodInput, RouteInput, TimerInput
from .observer import NO_OBSERVER
from .outside import OutsideWork
from .timers import Timer, Timers
from .timing import Metered


class ExtensionRunner:
    """What `ZoneRunner` and `RoomRunner` share."""

    # Past 30 attributes, instances stop sharing their keys, and each room would take 1.5 kB more.
    __slots__ = (
        "__dict__",
        "__weakref__",
        "_awaiting",
        "_deadlines",
        "_isChecked",
        "_meter",
        "_random",
        "_randomKey",
        "log",
        "name",
        "turnWrites",
        "zone",
    )

    room: Room | None = None
    extension: Extension[Any]

    def __init__(self, zone: ZoneContext, name: str, plan: ExtensionPlan) -> None:
        self.zone = zone
        self.runtime, self._meter = zone.runtime, zone.runtime.meter
        self.name = name
        self._adopt(plan)
        self.turnWrites: TurnWrites | None = None
        """Of the turn that is under way in a durable room, once it has used the store."""
        self.isActive = True
        """False once the extension is being stopped: no more timers, calls or outside work."""
        self.isRunning = False
        """From a `start` that returned until `stop`."""
        self.hasStopped = False
        self.wasCutShort = False
        """Whether a shutdown has cancelled one of its handlers."""
        self.observer = NO_OBSERVER
        self.timers = Timers(self.runtime.world, self._fire)
        self.outside = OutsideWork(self.runtime, self)
        self._randomKey = self.runtime.world.entropy(16)
        self._random: SeededRandom | None = None
        self.log = logging.LoggerAdapter(
            logging.getLogger(f"reynard.extension.{zone.name}.{name}"),
            {"zone": zone.name, "room": self.room.name if self.room else None},
        )
        # Most rooms leave these empty, and an empty set is over three times the size.
        self._awaiting: dict[asyncio.Future[Any], None] = {}
        self._deadlines: dict[asyncio.Timeout, None] = {}
        self.isHurried = False

    def __str__(self) -> str:
        room = f", room {self.room.name!r}" if self.room else ""
        return f"{self.spec.cls.__name__} in zone {self.zone.name!r}{room}"

    @property
    def random(self) -> SeededRandom:
        # Made on demand, since every `random.Random` takes 2.5 kB.
        self._random = self._random or SeededRandom(self._randomKey)
        return self._random

    def _adopt(self, plan: ExtensionPlan) -> None:
        self.plan, self.spec = plan, plan.spec
        self.timings = self.runtime.meter.timings[self.zone.name, plan.spec.cls.__name__]
        # Whether anything looks at the extension after a handler has returned.
        self._isChecked = plan.spec.durable or self.runtime.inspector.watchesTurns

    def install(self, plan: ExtensionPlan, extension: Extension[Any]) -> None:
        """Makes `extension` the one that gets all input from now on. Its `start` must come first."""
        self._adopt(plan)
        self.extension = extension
        vars(extension).update(api=self._makeApi(), zone=self.zone.public, log=self.log)
        for timer in list(self.timers.byId.values()):
            if timer.isFromStart and timerMismatch(plan.spec, timer):
                self.timers.cancel(timer.id)

    def successor(self, plan: ExtensionPlan) -> Extension[Any]:
        """An instance of the class in `plan` that carries on from a copy of the present state."""
        for name in self.outside.callbackNames:
            try:
                plan.spec.method(name).checkArity(1)
            except TypeError as error:
                raise ExtensionError(f"spawned work is under way for {name}, but {error}. Keep the method") from None
        packed, _ = self.spec.codec.pack(self.extension.state)
        return revive(plan, packed, self.spec.codec.shape, self.timers.byId.values())

    def _makeApi(self) -> object:
        raise NotImplementedError

    def runOrQueue(self, input: Input, done: Done) -> None:
        """Runs `input` as soon as the extension may. Not for use inside a handler or a room operation."""
        raise NotImplementedError

    def enqueue(self, input: Input, done: Done) -> None:
        """Runs `input` later, from the top of the stack."""
        raise NotImplementedError

    def now(self) -> float:
        return self.runtime.world.clock.now()

    def checkInside(self, user: User, room: Room) -> None:
        self.zone.rooms.checkInside(user, room)

    def applyInputs(self, commands: list[CommandInput]) -> None:
        raise NotImplementedError

    def seenBy(self, user: User, path: str) -> list[tuple[Any, dict[str, Any]]]:
        raise NotImplementedError

    def checkActing(self) -> None:
        """Raises where the extension may not act."""

    def effect(self, action: Callable[..., object], *args: Any) -> None:
        """Does something that others see, such as sending. A room puts it off until its turn is released."""
        action(*args)

    def act(self, *action: Any) -> None:
        """Comes before an operation on rooms or users, which happens at once."""
        self.observer.acted(*action)

    def askOutside(self, question: tuple[Any, ...], begin: Callable[[], Awaitable[Any]], kind: Any = Any) -> Any:
        """Starts something that no rollback would take back, and gives an awaitable."""
        return self.observer.outcome(question, begin, kind)

    def destroyRoom(self, room: Room) -> None:
        self.act("destroyRoom", room.name)
        self.zone.rooms.destroy(room)

    def currentWrites(self) -> TurnWrites | None:
        """Where writes wait for the commit of a durable turn. None if they go straight to the store."""
        return None

    @property
    def store(self) -> Entries:
        return self.currentWrites() or self.runtime.store

    def beginWrite(self) -> TurnWrites | None:
        if (turnWrites := self.currentWrites()) is not None:
            turnWrites.isWriting = True
        return turnWrites

    def trackWrite(self, write: "asyncio.Future[Any]", turnWrites: TurnWrites | None) -> None:
        """A durable turn waits for its writes. Any others are finished before the extension stops."""
        if turnWrites is not None:
            turnWrites.track(write)
        elif not write.done():
            self._awaiting[write] = None
            write.add_done_callback(self._awaiting.pop)

    def unheardWrite(self, label: str, turnWrites: TurnWrites | None, refusal: Refusal) -> None:
        """A write that the handler did not await has failed. That fails a durable turn, and is otherwise logged."""
        if turnWrites is None:
            self.logUnanswered(MethodInput(label, b""), None, refusal)
        else:
            turnWrites.failure = turnWrites.failure or refusal

    def noteRoomMade(self, room: Room) -> None:
        """The extension has called `api.createRoom`."""

    def enqueueUnanswered(self, input: Input) -> None:
        self.enqueue(input, partial(self.logUnanswered, input))

    def logUnanswered(self, input: Input, result: Any, refusal: Refusal | None) -> None:
        """The `Done` of an input that nobody waits for: a refusal can only be logged."""
        if refusal is not None and refusal.code != "internalError" and self._isWorthLogging(input.name, Refusal):
            self.log.warning("%s of %s ended in a refusal that nobody hears: %s", input.name, self, refusal)

    def logSpawnFailure(self, error: BaseException, isHandled: bool) -> None:
        if isHandled:
            self.log.warning("spawn of %s failed: %r", self, error)
        else:
            self.logUnanswered(MethodInput("spawn", b""), None, self.refusalFor("spawn", error))

    async def finishHandlers(self) -> None:
        """Waits for the handlers that are under way, and for those that were queued behind them."""
        await asyncio.sleep(0)
        while self._awaiting:
            await asyncio.wait(self._awaiting)

    @property
    def isBusy(self) -> bool:
        return bool(self._awaiting)

    @property
    def workUnderWay(self) -> "list[asyncio.Future[Any]]":
        """The handlers and writes that have not ended."""
        return list(self._awaiting)

    def retire(self) -> None:
        self.isActive = False
        self.timers.stop()
        self.outside.cancel()

    def hurry(self) -> None:
        """Cancels every handler that waits, now or later, so that the hooks get the rest of the shutdown's time."""
        self.isHurried = True
        for deadline in self._deadlines:
            if not deadline.expired():
                deadline.reschedule(self.runtime.loop.time())

    def _fire(self, timer: Timer) -> None:
        if self.zone.isClosing:
            return
        input = TimerInput(timer)
        # The loop has kept the context of the request that set the timer, but its client is not charged for this.
        currentPayer.set(None)

        def fired(result: Any, refusal: Refusal | None) -> None:
            self.logUnanswered(input, result, refusal)
            self.timers.fired(timer)

        self.runOrQueue(input, fired)

    def callHandler(self, input: Input, done: Done) -> None:
        """Runs the handler now, and then `_commit`. Only an awaitable costs a Task."""
        label = input.labelIn(self)
        try:
            result = self._meter.run(self, label, input.invoke, self)
            if self.turnWrites is not None or (result is not None and inspect.isawaitable(result)):
                result = Metered(self._meter, self, label, result) if inspect.iscoroutine(result) else result
                self._beforeWaiting()
                task = self.runtime.startTask(self._await(input, result, done))
                self._awaiting[task] = None
                task.add_done_callback(self._awaiting.pop)
                return
            if result is not None or self._isChecked or type(input) is RouteInput:
                result = self._finish(input, label, result)
        except HANDLER_FAILURES as error:
            self._commit(input, done, None, self.refusalFor(label, error))
        else:
            self._commit(input, done, result, None)

    def _beforeWaiting(self) -> None:
        """The handler has given an awaitable, which has not begun."""

    def _commit(self, input: Input, done: Done, result: Any, refusal: Refusal | None) -> None:
        """Follows the handler, whether it has returned or raised."""
        done(result, refusal)

    async def _await(self, input: Input, pending: Any, done: Done) -> None:
        seconds, isHook = self.runtime.world.limits.handlerTimeout, isinstance(input, HookInput)
        deadline = asyncio.timeout(0 if self.isHurried and not isHook else seconds)
        if not isHook:
            self._deadlines[deadline] = None
        refusal = result = None
        try:
            async with deadline:
                result = await pending if inspect.isawaitable(pending) else pending
                if self.turnWrites is not None:
                    await self.turnWrites.finish()
            result = self._finish(input, input.labelIn(self), result)
        except HANDLER_FAILURES as error:
            if deadline.expired() and self.isHurried:
                self.wasCutShort = True
                error.add_note("The server is stopping, and half of shutdownTimeout has passed.")
            elif deadline.expired():
                error.add_note(f"The handler ran longer than handlerTimeout ({seconds:g} s).")
            result, refusal = None, self.refusalFor(input.labelIn(self), error)
        self._deadlines.pop(deadline, None)
        self._commit(input, done, result, refusal)

    def _finish(self, input: Input, label: str, result: Any) -> Any:
        if self.runtime.inspector.watchesTurns:
            self.runtime.inspector.handlerReturned(self, label)
        result = input.answerFrom(result, self.runtime.world.limits)
        if self.spec.durable:
            self.packState()
        return result

    def packState(self) -> None:
        raise NotImplementedError

    def refusalFor(self, name: str, error: BaseException) -> Refusal:
        # A TaskGroup wraps what its tasks raise.
        while isinstance(error, BaseExceptionGroup) and error.split((Refusal, HandlerEnded))[1] is None:
            error = error.exceptions[0]
        if isinstance(error, Refusal):
            return error
        if isinstance(error, HandlerEnded):
            return error.redirect
        self.reportFailure(name, error)
        return internalError()

    def _isWorthLogging(self, name: str, kind: object) -> bool:
        """What fails in one tick is likely to fail in each."""
        return self.spec.tickRate is None or self._meter.logThrottle.isDue((id(self.timings), name, kind))

    def reportFailure(self, name: str, error: BaseException) -> None:
        if self._isWorthLogging(name, type(error)):
            self.log.error("%s of %s failed", name, self, exc_info=error)
        where = {"zone": self.zone.name, "room": self.room.name if self.room else None}
        self.runtime.meter.failed(self, name, error, where | {"extension": self.spec.cls.__name__})
        self.runtime.inspector.handlerFailed(error)

"""Runs a zone extension. Its handlers run side by side, except that input waits while its code is being loaded."""

from functools import partial

from ..core.model import Room
from ..core.refusal import Refusal
from ..core.serialqueue import SerialQueue
from ..extension.api import ApiZone, ZoneApi
from ..loading.plans import ExtensionPlan
from .inputs import CallInput, Done, HookInput, Input
from .jobs import JobRunner
from .longtimers import LongTimers
from .runner import ExtensionRunner
from .timers import Timer


class ZoneRunner(ExtensionRunner):
    zone: ApiZone

    def __init__(self, zone: ApiZone, name: str, plan: ExtensionPlan) -> None:
        super().__init__(zone, name, plan)
        self._waiting: list[tuple[Input, Done]] = []
        self._isHolding = True
        self.roomsMadeByStart: list[Room] = []
        """Destroyed again if the reload that ran `start` is undone."""
        self._jobs: dict[str, JobRunner] = {}
        self._longTimers = LongTimers(self)

    def noteRoomMade(self, room: Room) -> None:
        if self._isHolding and not self.isRunning:
            self.roomsMadeByStart.append(room)

    def _makeApi(self) -> ZoneApi:
        return ZoneApi(self, self.zone)

    def runOrQueue(self, input: Input, done: Done) -> None:
        if self._mustWait(input):
            self._waiting.append((input, done))
        elif self.hasStopped:
            done(None, Refusal("unknownCommand", "That extension has been removed.") if input.hasAnswer else None)
        else:
            self.callHandler(input, done)

    def enqueue(self, input: Input, done: Done) -> None:
        SerialQueue(self.runtime.scheduler).push(partial(self.runOrQueue, input, done))

    def _mustWait(self, input: Input) -> bool:
        """A call that a zone extension may be waiting for goes ahead, since holding it would be a deadlock."""
        return self._isHolding and not (
            isinstance(input, CallInput) and (input.fromRoom is None or input.fromRoom in self.zone.calledRooms)
        )

    def holdInput(self) -> None:
        self._isHolding = True

    def admitInput(self) -> None:
        self._isHolding, self.roomsMadeByStart = False, []
        self.reconsider()

    def reconsider(self) -> None:
        """Queues the held input that need not wait any longer."""
        waiting, self._waiting = self._waiting, []
        for input, done in waiting:
            if self._mustWait(input):
                self._waiting.append((input, done))
            else:
                self.enqueue(input, done)

    async def schedule(self, isFirstStart: bool) -> None:
        """Follows each load of the code, once the zone's rooms are open."""
        await self._longTimers.carryOn(isFirstStart)
        self._jobs |= {name: JobRunner(self, name) for name in self.spec.jobs if name not in self._jobs}
        for job in self._jobs.values():
            job.wake()

    def _fire(self, timer: Timer) -> None:
        super()._fire(timer)
        if not self.zone.isClosing:
            self._longTimers.fired(timer)

    def retire(self) -> None:
        super().retire()
        for job in self._jobs.values():
            job.stop()

    async def start(self) -> Refusal | None:
        self.timers.beginStart()
        refusal = await self.runtime.waitFor(partial(self.callHandler, HookInput("start")))
        self.timers.endStart()
        self.isRunning = refusal is None
        return refusal

    async def stop(self) -> None:
        if self.isRunning:
            self.isRunning = False
            await self.runtime.waitFor(partial(self.callHandler, HookInput("stop")))

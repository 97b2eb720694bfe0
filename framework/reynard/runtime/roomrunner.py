"""The way into a room's queue: commands and events wait here for their turn, which `turn.py` then runs."""

from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

from ..core import events
from ..core.model import Room
from ..core.refusal import Refusal
from ..durability.seathold import SeatHold
from ..extension.api import ApiZone, RoomApi
from ..loading.plans import ExtensionPlan
from ..store.errors import unavailable
from .inputs import CommandInput, Done, EventInput, Input
from .realtime.tickrunner import TickRunner
from .roomlifecycle import RoomLifecycle


class ZoneOfRooms(ApiZone, Protocol):
    @property
    def roomRunners(self) -> "dict[Room, RoomRunner]": ...


class RoomRunner(TickRunner):
    zone: ZoneOfRooms

    def __init__(self, zone: ZoneOfRooms, room: Room, plan: ExtensionPlan) -> None:
        super().__init__(zone, room, plan)
        self.lifecycle = RoomLifecycle(self, self._leaveZone)

    def _makeApi(self) -> RoomApi:
        return RoomApi(self, self.zone)

    @property
    def mayTick(self) -> bool:
        isOpen = self.isActive and not (self.zone.isClosing or self.lifecycle.isAsleep)
        return isOpen and bool(self.room._seats) and not self.room.isWaiting

    def _leaveZone(self) -> None:
        # At a shutdown it stays, so that the server can report the rooms that were not saved.
        if not self.runtime.isStopping and self.zone.roomRunners.get(self.room) is self:
            del self.zone.roomRunners[self.room]

    def checkBacklog(self) -> None:
        """Raises if a client may not add to this room's queue."""
        if self.queue.busy and self.queue.waiting >= self.runtime.world.limits.maxQueuedCommands:
            raise Refusal("busy", "Too many commands are waiting in this room.")
        if self.record.isWaiting:
            raise unavailable()

    def checkSeating(self) -> None:
        """Raises if a client may not take or change a seat here."""
        self.checkBacklog()
        if self.breakdown is not None:
            raise self.breakdown.with_traceback(None)
        if self.isBehind:
            raise unavailable()

    def onceStoreWorks(self, seat: Callable[[], Any]) -> Any:
        """Gives `seat()`, or an awaitable of it. A `userJoin` cannot be refused, so the store is tried first."""

        async def tryFirst() -> Any:
            await self.zone.repository.checkWritable()
            return seat()

        return tryFirst() if self._commitsFirst else seat()

    def deliverEvent(self, event: events.Event) -> None:
        if not self.isActive:
            return
        self.observer.heard(event)
        input = EventInput(event)
        done: Done = partial(self.logUnanswered, input)
        if isinstance(event, events.UserJoin):
            self.roster.expect(event.user)
            if self.ticker is not None:
                self.ticker.inputs.expect(event.user)
        elif isinstance(event, events.UserExit):
            self.views.forget(event.user)
            if self.ticker is not None:
                self.ticker.inputs.forget(event.user)
        elif isinstance(event, events.UserBack) and self.bursts is not None:
            self.bursts.include(event.user)
        if self._commitsFirst and (
            isinstance(event, events.UserJoin)
            or (isinstance(event, events.UserBack) and self.roster.hasOtherSession(event.user))
        ):
            hold = SeatHold(event.user.session, self.runtime.world.clock, self._isWaitingForStore)
            done = partial(self._seatSaved, input, hold.release)
        self.enqueue(input, done)
        if isinstance(event, events.RoomLost):
            self.lifecycle.roomLost()

    def _isWaitingForStore(self) -> bool:
        return self.record.isWaiting or self.isBehind

    def _seatSaved(self, input: Input, release: Callable[[], None], result: Any, refusal: Refusal | None) -> None:
        """Lets the user hear of their seat, now or once the store has it."""
        if self.isBehind:
            self._withheld.insert(0, (release, ()))
        else:
            release()
        self.logUnanswered(input, result, refusal)

    def runOrQueue(self, input: Input, done: Done) -> None:
        if self.views.timed is not None and type(input) is CommandInput and self._keepsForTick(input, done):
            return
        if self.queue.busy or self.lifecycle.isAsleep:
            self.queue.run(partial(self._runQueued, input, done))
        else:
            self.queue.busy = True
            self.runTurn(input, done, True)

    def enqueue(self, input: Input, done: Done) -> None:
        self.queue.push(partial(self._runQueued, input, done))

    def _runQueued(self, input: Input, done: Done) -> None:
        if self.lifecycle.isAsleep and self.breakdown is None:
            self.lifecycle.wake(input, partial(self._answerAndFree, done))
        elif type(input) is CommandInput and (payer := input.user.session.payer) is not None:
            payer.run(partial(self.runTurn, input, done), True)
        else:
            self.runTurn(input, done, True)

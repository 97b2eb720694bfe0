"""A room's fixed step."""

from collections.abc import Callable
from typing import Protocol

from ...core.clock import Cancellable, Clock
from ...core.limits.work import currentPayer
from ...core.refusal import Refusal
from ..inputs import Done, Input, TickInput
from .inputqueues import InputQueues
from .phases import Phase, TickPhases
from .tickreading import InputRoom, TickReader

# All in seconds.
_CATCH_UP = 0.25
# While the room catches up, views are left out for at most this long.
_LONGEST_SILENCE = 0.1
# So that rounding does not put a tick after the moment at which it is due.
_EARLY = 1e-6


class TickingRoom(InputRoom, Protocol):
    @property
    def mayTick(self) -> bool: ...
    def runOrQueue(self, input: Input, done: Done) -> None: ...
    def logUnanswered(self, input: Input, result: object, refusal: Refusal | None) -> None: ...


class Ticker:
    """Tick number n is due n steps after the first, however late the ones between have run."""

    def __init__(
        self,
        room: TickingRoom,
        clock: Clock,
        phases: TickPhases,
        rate: float,
        patchRate: float | None,
        overran: Callable[[int], None],
    ) -> None:
        self.rates = rate, patchRate
        self.inputs = InputQueues(rate)
        self._reader = TickReader(rate, room)
        self.finished = 0
        """How many ticks have run, for the test kit."""
        self._room, self._clock, self._phases, self._overran = room, clock, phases, overran
        self._rate, self._shownShare = rate, min(1, (patchRate or rate) / rate)
        self._began = self._shownAt = 0.0
        self._count = self._shownCount = 0
        self._timer: Cancellable | None = None
        # None while the room rests.
        self._phase: Phase | None = None
        self._isStopped = False

    @property
    def isResting(self) -> bool:
        return not self._room.mayTick

    def wake(self) -> None:
        if self._phase is None and not self._isStopped and self._room.mayTick:
            self._phase = self._phases.join(self._rate, now := self._clock.monotonic())
            self._began, self._count, self._shownCount = self._phase.latestStep(now), 0, -1
            self._arm()

    def stop(self) -> None:
        self._isStopped = True
        self._rest()
        if self._timer is not None:
            self._timer.cancel()

    def _rest(self) -> None:
        self._reader.release()
        if self._phase is not None:
            self._phases.leave(self._phase)
        self._phase = None

    def _arm(self) -> None:
        self._count += 1
        if not self._isStopped:
            left = self._began + self._count / self._rate - self._clock.monotonic()
            self._timer = self._clock.callLater(max(0, left - _EARLY), self._fire)

    def _fire(self) -> None:
        # The loop has kept the context of some client's request, who is not charged for this.
        currentPayer.set(None)
        self._reader.read()
        if not self._room.mayTick:
            self._rest()
            return
        now = self._clock.monotonic()
        alsoDue = int((now - self._began) * self._rate) - self._count
        if (skipped := alsoDue - int(_CATCH_UP * self._rate)) > 0:
            self._count += skipped
            self._overran(skipped)
        shownCount = int(self._count * self._shownShare)
        isShown = shownCount > self._shownCount and (alsoDue <= 0 or now - self._shownAt > _LONGEST_SILENCE)
        if isShown:
            self._shownCount, self._shownAt = shownCount, now
        time = self._clock.now() - (now - self._began - self._count / self._rate)
        tick = TickInput(self.inputs.take(), time if isShown else None)

        def ticked(result: object, refusal: Refusal | None) -> None:
            self.finished += 1
            self._room.logUnanswered(tick, result, refusal)
            self._arm()

        self._reader.noteSenders([command.user for command in tick.commands])
        finished = self.finished
        self._room.runOrQueue(tick, ticked)
        if self.finished == finished:
            self._reader.release()

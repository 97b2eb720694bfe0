"""Lets a burst of commands, events and timers in a crowded room share one pass over the views.

A turn's patches go out before its messages and its answer. So while the pass is put off, each member's stream has a gap
for the patch, and everything else waits behind that. Somebody who joins meanwhile is sent their own view at once.
"""

from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from functools import partial
from typing import Protocol

from ..core.clock import Cancellable, Clock
from ..core.events import UserJoin
from ..core.model import Room, User
from ..core.serialqueue import SerialQueue
from ..durability.saver import RoomSaver
from ..extension.errors import HANDLER_FAILURES, ExtensionError
from ..matches.holder import MatchHolder
from ..sync.views import Views
from .inputs import CallInput, CommandInput, EventInput, Input, LoadedExtension, MethodInput, TimerInput
from .ordering import Gap
from .roster import Roster

# After a pass, the next waits for this many times as long as that took.
_REST = 3
_LONGEST_HOLD = 0.05
_SHARING = (CommandInput, EventInput, TimerInput, MethodInput, CallInput)


class CrowdedRoom(LoadedExtension, Protocol):
    queue: SerialQueue
    roster: Roster
    views: Views
    saver: RoomSaver | None
    packedState: tuple[bytes, int]

    @property
    def room(self) -> Room: ...
    @property
    def match(self) -> MatchHolder | None: ...
    @property
    def isInTurn(self) -> bool: ...
    def encodedState(self) -> bytes | None: ...
    def packState(self) -> None: ...
    def updateViews(self) -> bool: ...
    def refreshViews(self) -> None: ...


class Bursts:
    def __init__(self, runner: CrowdedRoom, clock: Clock) -> None:
        self.gap: Gap | None = None
        """None between bursts."""
        self._runner, self._clock = runner, clock
        # The state that the gap waits to show, in a durable room or during an `async` handler.
        self._earlierState: bytes | None = None
        # The same during any handler, which may put members out. That is rare, so this one is not checked.
        self._stateBeforeTurn: bytes | None = None
        # Whose `userJoin` the burst's latest turn is. They have no gap until the next one begins.
        self._joiner: User | None = None
        self._deadline: Cancellable | None = None
        self._restUntil = self._heldSince = -1.0

    def beforeTurn(self, input: Input) -> None:
        """Only during a burst."""
        if type(input) not in _SHARING:
            self.showAll()
            return
        self._stateBeforeTurn = self._runner.encodedState()
        joined, self._joiner = self._joiner, _joinerOf(input)
        if joined is not None:
            self.include(joined)

    def beforeWaiting(self) -> None:
        """The last moment before a handler is half done. If the state cannot be kept for showing, it is shown now."""
        if self.gap is not None and self._earlierState is None:
            try:
                self._runner.packState()
            except ExtensionError:
                self._showCommitted()
            else:
                self._earlierState = self._runner.packedState[0]

    def afterTurn(self, input: Input | None) -> None:
        """Sends the views, or puts them off."""
        runner = self._runner
        if type(input) not in _SHARING or not self._putsOff():
            self.showAll()
            return
        self._joiner, self._stateBeforeTurn = _joinerOf(input), None
        if self.gap is None:
            self._begin()
        self._earlierState = None if runner.saver is None else runner.saver.checkpoint.state
        if self._joiner is not None and runner.roster.isInAudience(self._joiner):
            runner.views.showOnly([self._joiner], runner.extension.state)

    def _putsOff(self) -> bool:
        now = self._clock.monotonic()
        if self.gap is not None:
            return now < self._heldSince + _LONGEST_HOLD
        return now <= self._restUntil or self._runner.queue.waiting > 0

    def _begin(self) -> None:
        self.gap = Gap({user.session: [] for user in self._viewers() if not user.isBot})
        self._heldSince, self._runner.room._beforeLeaving = self._clock.monotonic(), self._catchUp
        for session in self.gap.waiting:
            session.mark(self.gap)
        if (left := self._restUntil - self._heldSince) > 0.001:
            self._clock.callLater(min(left, _LONGEST_HOLD), self._runner.refreshViews)
        else:
            self._clock.callSoon(self._runner.refreshViews)
        self._deadline = self._clock.callLater(_LONGEST_HOLD, self.end)

    def _viewers(self) -> list[User]:
        return [user for user in self._runner.roster.audience() if user is not self._joiner]

    def include(self, user: User) -> None:
        """For a member who has just been sent a whole view."""
        isViewer = user is not self._joiner and self._runner.roster.isInAudience(user)
        if self.gap is not None and isViewer and not user.isBot:
            self.gap.add(user.session)

    def _catchUp(self, leavers: Sequence[User]) -> None:
        """Sends members who are about to leave the patch that has been put off, and what has waited for it."""
        assert self.gap is not None
        users = [user for user in leavers if user.session in self.gap.waiting]
        packed, rest = self._earlierState or self._stateBeforeTurn, self.gap.openFor(user.session for user in users)
        # A state that is not data, or does not fit its annotations, cannot be had back.
        if (users := [user for user in users if user.isLoggedIn]) and (packed or not self._runner.isInTurn):
            with suppress(*HANDLER_FAILURES):
                self._showTo(users, packed)
        rest()

    def showAll(self) -> None:
        """Between turns, in a burst or not."""
        self._settle(self._runner.updateViews)

    def end(self) -> None:
        """Sends the views that have been put off, without waiting for a slow handler or a slow store."""
        if self._earlierState is not None:
            self._showCommitted()
        elif self.gap is not None:
            self.showAll()

    def _showCommitted(self) -> None:
        self._settle(partial(self._showTo, self._viewers(), self._earlierState))

    def _showTo(self, users: list[User], packed: bytes | None) -> None:
        runner = self._runner
        state = runner.extension.state if packed is None else runner.spec.codec.unpack(packed)
        with nullcontext() if runner.match is None else runner.match.asCommitted():
            runner.views.showOnly(users, state)

    def _settle(self, update: Callable[[], object]) -> None:
        """Sends what `update` sends, and then what has waited for it."""
        gap, self.gap, began = self.gap, None, self._clock.monotonic()
        if self._deadline is not None:
            self._deadline.cancel()
        self._deadline = self._earlierState = self._stateBeforeTurn = self._joiner = None
        self._runner.room._beforeLeaving = None
        if gap is not None:
            gap.open()
        if update():
            self._restUntil = (now := self._clock.monotonic()) + _REST * (now - began)
        if gap is not None:
            gap()


def _joinerOf(input: Input | None) -> User | None:
    return input.event.user if type(input) is EventInput and type(input.event) is UserJoin else None

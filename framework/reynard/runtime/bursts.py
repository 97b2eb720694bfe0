"""Lets a burst of commands in a crowded room share one pass over the views.

A turn's patches go out before its messages and its answer. So while the pass is put off, each member's stream has a gap
for the patch, and everything else waits behind that.
"""

from collections.abc import Callable
from contextlib import nullcontext, suppress
from functools import partial
from typing import Protocol

from ..core.clock import Cancellable, Clock
from ..core.model import Room
from ..core.serialqueue import SerialQueue
from ..durability.saver import RoomSaver
from ..extension.errors import ExtensionError
from ..matches.holder import MatchHolder
from ..sync.views import Views
from .inputs import CommandInput, Input, LoadedExtension
from .ordering import Gap
from .roster import Roster

# After a pass, the next waits for this many times as long as that took.
_REST = 3
_LONGEST_HOLD = 0.05


class CrowdedRoom(LoadedExtension, Protocol):
    queue: SerialQueue
    roster: Roster
    views: Views
    saver: RoomSaver | None

    @property
    def room(self) -> Room: ...
    @property
    def match(self) -> MatchHolder | None: ...
    def updateViews(self) -> bool: ...
    def refreshViews(self) -> None: ...


class Bursts:
    def __init__(self, runner: CrowdedRoom, clock: Clock) -> None:
        self.gap: Gap | None = None
        """None between bursts."""
        self._runner, self._clock = runner, clock
        # The state that the gap waits to show, in a durable room or during an `async` handler.
        self._earlierState: bytes | None = None
        self._deadline: Cancellable | None = None
        self._restUntil = self._heldSince = -1.0

    def beforeTurn(self, input: Input) -> None:
        """During a burst. If the turn may be slow, the state is kept for showing."""
        runner = self._runner
        if type(input) is not CommandInput:
            self.showAll()
        elif runner.saver is None and input.command in runner.spec.asyncCommands and runner.extension.state is not None:
            with suppress(ExtensionError):
                self._earlierState = runner.spec.codec.pack(runner.extension.state)[0]

    def beforeWaiting(self) -> None:
        # Without an earlier state to show, this is the last moment before the handler is half done.
        if self._earlierState is None:
            self.end()

    def afterTurn(self, input: Input | None) -> None:
        """Sends the views, or puts them off."""
        if type(input) is CommandInput and self._putsOff():
            saver = self._runner.saver
            self._earlierState = None if saver is None else saver.checkpoint.state
        else:
            self.showAll()

    def _putsOff(self) -> bool:
        runner, now = self._runner, self._clock.monotonic()
        if self.gap is not None:
            return now < self._heldSince + _LONGEST_HOLD
        if now > self._restUntil and not runner.queue.waiting:
            return False
        self.gap, self._heldSince = Gap({user.session: [] for user in runner.room.users if not user.isBot}), now
        for session in self.gap.waiting:
            session.mark(self.gap)
        if (left := self._restUntil - now) > 0.001:
            self._clock.callLater(min(left, _LONGEST_HOLD), runner.refreshViews)
        else:
            self._clock.callSoon(runner.refreshViews)
        self._deadline = self._clock.callLater(_LONGEST_HOLD, self.end)
        return True

    def showAll(self) -> None:
        """Between turns, in a burst or not."""
        self._settle(self._runner.updateViews)

    def end(self) -> None:
        """Sends the views that have been put off, without waiting for a slow handler or a slow store."""
        runner = self._runner
        if self._earlierState is not None:
            state = runner.spec.codec.unpack(self._earlierState)
            with nullcontext() if runner.match is None else runner.match.asCommitted():
                self._settle(partial(runner.views.showEarlier, state, runner.roster.audience()))
        elif self.gap is not None:
            self.showAll()

    def _settle(self, update: Callable[[], object]) -> None:
        """Sends what `update` sends, and then what has waited for it."""
        gap, self.gap, began = self.gap, None, self._clock.monotonic()
        if self._deadline is not None:
            self._deadline.cancel()
        self._deadline = self._earlierState = None
        if gap is not None:
            gap.open()
        if update():
            self._restUntil = (now := self._clock.monotonic()) + _REST * (now - began)
        if gap is not None:
            gap()

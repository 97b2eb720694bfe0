"""What a room that ticks adds to its turns: its ticker, its inputs and lag compensation."""

from functools import partial
from typing import Any

from ...core.messages.notices import Failure
from ...core.model import User, deliver
from ...core.refusal import Refusal
from ...core.requests import Call
from ...extension.common import Extension
from ...extension.errors import HANDLER_FAILURES
from ...loading.plans import ExtensionPlan
from ..inputs import CommandInput, Done
from ..observer import Effect
from ..ordering import withoutGaps
from ..turn import TurnRunner
from .ticker import Ticker


class TickRunner(TurnRunner):
    __slots__ = ()

    def install(self, plan: ExtensionPlan, extension: Extension[Any]) -> None:
        super().install(plan, extension)
        rate, patchRate = plan.spec.tickRate, plan.spec.patchRate
        if rate is not None or self.views.timed is not None:
            self.views.beTimed()
        if self.ticker is not None and self.ticker.rates != (rate, patchRate):
            self.ticker.stop()
            self.ticker = None
        if self.ticker is None and rate is not None:
            self.ticker = Ticker(self, self._clock, rate, patchRate, partial(self._meter.overran, self))

    @property
    def mayTick(self) -> bool:
        raise NotImplementedError

    def resendView(self, user: User) -> None:
        if self.ticker is not None:
            self.ticker.inputs.expect(user)
        self.views.resend(user)

    def offerInput(self, user: User, call: Call) -> bool:
        """A short way past the session and the zone, for an input that neither would hold up or refuse."""
        room, timed = self.room, self.views.timed
        if (
            (user.room is not room if call.room is None else call.room != room.id)
            or call.ext is not None
            or call.cmd not in self.spec.tickInputs
            or user not in room._seats
            or user.session.queue.busy
            or self.queue.busy
            or self.record.isWaiting
            or self.runtime.isStopping
            or "call" in self.zone.plan.options.forbid
            or self.ticker is None
            or timed is None
        ):
            return False
        self._meter.requests += 1
        if call.seenAt is not None and (viewer := timed.viewers.get(user)) is not None:
            viewer.hasSeen(round(1000 * call.seenAt), False)
        self.ticker.inputs.add(CommandInput(user, call.cmd, call.arguments, None, None, 0, call.number, call.seenAt))
        if room.idleTimeout:
            self.zone.idle.acted(user, room)
        return True

    def _keepsForTick(self, command: CommandInput, done: Done) -> bool:
        if command.seenAt is not None and self.views.timed is not None:
            self.views.timed.hasSeen(command.user, command.seenAt)
        if self.ticker is None or command.command not in self.spec.tickInputs:
            return False
        refusal = None
        try:
            if command.requestId is not None:
                self.spec.commands[command.command].read(command.arguments)
            self.ticker.inputs.add(command)
            if self.room.idleTimeout:
                self.zone.idle.acted(command.user, self.room)
        except Refusal as error:
            refusal = error
        done(None, refusal)
        return True

    def applyInputs(self, commands: list[CommandInput]) -> None:
        """A durable room undoes the inputs that fail by going back, and applying the others again.

        A copy of the state before each input would slow down every tick.
        """
        failed: dict[CommandInput, tuple[Effect, tuple[Any, ...]]] = {}
        while True:
            known = len(failed)
            for command in commands:
                if known and command in failed:
                    # The inputs after it draw the same numbers as before, or each pass could fail others by chance.
                    failure, randomState = failed[command]
                    self.effect(failure[0], *failure[1])
                    self.random.setstate(randomState)
                elif (effect := self._applyInput(command)) is not None and self.saver is not None:
                    failed[command] = effect, self.random.getstate()
            if len(failed) == known or self.saver is None or not self._isRepeatable:
                return
            self.saver.rollBack()
            self.timers.beginTurn()
            if self.turnWrites is not None:
                self.turnWrites.close()
            self._effects, self.turnWrites = [], None

    def _applyInput(self, command: CommandInput) -> Effect | None:
        """One user's mistake must not fail the tick for the others. Gives what tells them of it."""
        effects, tick, self._input, failure = self._effects, self._input, command, None
        assert effects is not None
        count, inspector = len(effects), self.runtime.inspector
        timerChanges, matchState = len(self.timers.replaced or ()), None if self.match is None else self.match.state
        if inspector.watchesTurns:
            inspector.inputBegan(self)
        try:
            if command.user in self.room:
                if command.number is not None and self.views.timed is not None:
                    self.views.timed.lastInputs[command.user] = command.number
                command.invoke(self)
        except HANDLER_FAILURES as error:
            refusal = self.refusalFor(command.name, error)
            if inspector.watchesTurns and (self.saver is None or not self._isRepeatable):
                inspector.inputRefused(self, command.name, refusal)
            self.timers.undoAfter(timerChanges)
            if self.match is not None and matchState is not None:
                self.match.goBackTo(matchState)
            withoutGaps(effects[count:])
            failure = deliver, (Failure(None, refusal.code, refusal.message), (command.user,))
            effects[count:] = [failure]
        self._input = tick
        return failure

    def seenBy(self, user: User, path: str) -> list[tuple[Any, dict[str, Any]]]:
        timed, input = self.views.timed, self._input
        claim = input.seenAt if type(input) is CommandInput and input.user is user else None
        return [] if timed is None else list(timed.seenBy(user, path, claim).items())

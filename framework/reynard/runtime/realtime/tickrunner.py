"""What a room that ticks adds to its turns: its ticker, its inputs and lag compensation."""

from functools import partial
from typing import Any

from ...core.messages.notices import Failure
from ...core.model import User, deliver
from ...core.refusal import Refusal
from ...core.requests import InputCall
from ...extension.common import Extension
from ...extension.errors import HANDLER_FAILURES
from ...loading.plans import ExtensionPlan
from ..inputs import CommandInput, Done
from ..observer import Effect
from ..ordering import withoutGaps
from ..turn import TurnRunner
from .ticker import Ticker

_MAX_INPUT_BYTES = 8192
_Failed = dict[CommandInput, tuple[Effect, tuple[Any, ...]]]
"""With what tells its user, and the state of `random` after it."""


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
            overran = partial(self._meter.overran, self)
            self.ticker = Ticker(self, self._clock, self.runtime.tickPhases, rate, patchRate, overran)

    @property
    def mayTick(self) -> bool:
        raise NotImplementedError

    def resendView(self, user: User) -> None:
        if self.ticker is not None:
            self.ticker.inputs.expect(user)
        self.views.resend(user)

    @property
    def takesInputs(self) -> bool:
        isHeldUp = self.queue.busy or self.record.isWaiting or self.runtime.isStopping
        return not isHeldUp and "call" not in self.zone.plan.options.forbid

    def offerInput(self, user: User, call: InputCall) -> bool:
        """A short way past the session and the zone, for an input that neither would hold up or refuse."""
        room, timed, ticker = self.room, self.views.timed, self.ticker
        if (
            (user.room is not room if call.room is None else call.room != room.id)
            or call.cmd not in self.spec.tickInputs
            or user not in room._seats
            or user.session.queue.busy
            or ticker is None
            or timed is None
        ):
            return False
        self._meter.requests += 1
        if call.seenAt is not None and user in timed.viewers:
            timed.viewers[user].seenAt = call.seenAt
        ticker.inputs.add(CommandInput(user, call.cmd, call.data, None, None, 0, call.number, call.seenAt))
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
            if command.size > _MAX_INPUT_BYTES:
                raise Refusal("tooLarge", "That is too much for an input.")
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
        failed: _Failed = {}
        while True:
            known = len(failed)
            self._applyEach(commands, failed)
            if len(failed) == known or self.saver is None or not self._isRepeatable:
                return
            self.saver.rollBack()
            self.timers.beginTurn()
            if self.turnWrites is not None:
                self.turnWrites.close()
            self._effects, self.turnWrites = [], None

    def _applyEach(self, commands: list[CommandInput], failed: _Failed) -> None:
        """One user's mistake must not fail the tick for the others."""
        effects, timerChanges, tick, timed = self._effects, self.timers.replaced, self._input, self.views.timed
        assert effects is not None and timerChanges is not None
        inspector, seats, lastInputs = self.runtime.inspector, self.room._seats, timed.lastInputs if timed else {}
        for command in commands:
            if failed and command in failed:
                # The inputs after it draw the same numbers as before, or each pass could fail others by chance.
                failure, randomState = failed[command]
                effects.append(failure)
                self.random.setstate(randomState)
                continue
            if command.user not in seats:
                continue
            if command.number is not None:
                lastInputs[command.user] = command.number
            self._input, effectCount, timerCount = command, len(effects), len(timerChanges)
            matchState = None if self.match is None else self.match.state
            if inspector.watchesTurns:
                inspector.inputBegan(self)
            try:
                command.invoke(self)
            except HANDLER_FAILURES as error:
                failure = self._failureOf(command, error)
                self.timers.undoAfter(timerCount)
                if self.match is not None and matchState is not None:
                    self.match.goBackTo(matchState)
                withoutGaps(effects[effectCount:])
                effects[effectCount:] = [failure]
                if self.saver is not None:
                    failed[command] = failure, self.random.getstate()
        self._input = tick

    def _failureOf(self, command: CommandInput, error: BaseException) -> Effect:
        """What tells its user."""
        refusal, inspector = self.refusalFor(command.name, error), self.runtime.inspector
        if inspector.watchesTurns and (self.saver is None or not self._isRepeatable):
            inspector.inputRefused(self, command.name, refusal)
        return deliver, (Failure(None, refusal.code, refusal.message), (command.user,))

    def seenBy(self, user: User, path: str) -> list[tuple[Any, dict[str, Any]]]:
        timed, input = self.views.timed, self._input
        claim = input.seenAt if type(input) is CommandInput and input.user is user else None
        return [] if timed is None else list(timed.seenBy(user, path, claim).items())

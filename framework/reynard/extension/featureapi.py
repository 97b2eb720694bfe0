"""Runs a feature's work for an extension. Results are recorded, so that a replay can return them."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from ..core.model import Room
from ..core.refusal import Refusal
from ..durability.pendingratings import PendingRating
from ..durability.turnwrites import TurnWrites
from ..features.api import Work
from ..features.ratings.feature import Match
from ..runtime.runner import ExtensionRunner
from ..store.keyvalue import Entries
from .errors import HANDLER_FAILURES
from .result import Answer


class RunnerCalls:
    """Implements `ExtensionCalls`."""

    def __init__(self, runner: ExtensionRunner) -> None:
        self._runner = runner

    def start(self, label: str, work: Work, *args: Any) -> Awaitable[Any]:
        result: Awaitable[Any] = self._runner.askOutside((label, *args), partial(self._begin, label, work, args, None))
        return result

    def read(self, label: str, work: Work, *args: Any, turnWrites: TurnWrites | None = None) -> Awaitable[Any]:
        begin = partial(self._begin, label, work, args, turnWrites)
        result: Awaitable[Any] = self._runner.observer.outcome((label, *args), begin)
        return result

    def _begin(self, label: str, work: Work, args: Any, turnWrites: TurnWrites | None) -> Answer:
        runner = self._runner

        def unheard(refusal: Refusal) -> None:
            # A guest has no profile, and that is no reason to undo a turn.
            runner.unheardWrite(
                label, turnWrites if refusal.code in ("storeUnavailable", "conflict") else None, refusal
            )

        async def run() -> None:
            try:
                answer.settle(await work(*args), None)
            except HANDLER_FAILURES as error:
                if isinstance(error, asyncio.CancelledError) and (
                    runner.runtime.isStopping or turnWrites is not runner.turnWrites
                ):
                    answer.cancel()
                else:
                    answer.settle(None, runner.refusalFor(label, error))

        answer = Answer(runner.runtime.loop, unheard)
        task = runner.runtime.startTask(run())
        if turnWrites is not None:
            turnWrites.track(task)
        return answer

    def write(self, label: str, work: Work, *args: Any) -> Awaitable[Any]:
        async def step(turnWrites: TurnWrites) -> bool:
            await work(*args, store=turnWrites)
            return True

        async def write(*args: Any) -> Any:
            result = await work(*args, store=turnWrites)
            if turnWrites is not None:
                turnWrites.steps.append(step)
            return result

        turnWrites = self._runner.beginWrite()
        return self.read(label, write, *args, turnWrites=turnWrites)

    @property
    def room(self) -> Room | None:
        return self._runner.room

    @property
    def store(self) -> Entries:
        return self._runner.store

    def act(self, *action: Any) -> None:
        self._runner.act(*action)

    def effect(self, action: Callable[..., object], *args: Any) -> None:
        self._runner.effect(action, *args)

    def reportMatch(self, match: Match) -> None:
        self._runner.effect(PendingRating(self._runner, match))

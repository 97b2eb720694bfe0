"""One load test: connects its clients, runs the scenario for each, and stops them at the end."""

import asyncio
import inspect
import time
import traceback
from collections import Counter
from collections.abc import Iterable
from typing import Any

from ...client import Client
from ...core.refusal import Refusal
from .scenario import Scenario
from .session import CountedRefusal, MeasuredSession, Plan
from .tally import Tally, Totals

# How often the run checks on its clients, and measures how late its own event loop is.
_POLL_INTERVAL = 0.02
# For scenarios to end once they are cancelled, and for their connections to close.
STOP_TIMEOUT = 3


class LoadRun:
    """Runs in a thread of its own. The main thread reads it, and may set `isStopping`."""

    def __init__(self, plan: Plan, scenario: Scenario) -> None:
        self.plan = plan
        self.tally = Tally()
        self.isStopping = False
        self.beganAt = self.lastPollAt = time.monotonic()
        self.atFullLoad: Totals | None = None
        """When the last client had been started."""
        self.atEnd: Totals | None = None
        self.ranOutOfTime = False
        self.stalled: Counter[str] = Counter()
        """How many clients had long stopped making requests, by the line at which they were waiting."""
        self._scenario = scenario
        self._file = getattr(getattr(inspect.unwrap(scenario), "__code__", None), "co_filename", None)
        self._cpuAtStart = time.process_time()
        self._tasks: set[asyncio.Task[None]] = set()
        self._sessions: dict[asyncio.Task[Any], MeasuredSession] = {}

    def totals(self) -> Totals:
        tally, cpu = self.tally, time.process_time() - self._cpuAtStart
        return Totals(time.monotonic() - self.beganAt, tally.all.count, tally.sends, tally.received, cpu)

    def scenarioLineIn(self, frames: Iterable[tuple[Any, int]]) -> str:
        """The innermost line of the scenario's file among these frames, which go from the outside in."""
        lines = [line for frame, line in frames if frame.f_code.co_filename == self._file]
        return f"{self._file}:{lines[-1]}" if lines else "the scenario"

    async def drive(self) -> None:
        plan, started = self.plan, 0
        while not self.isStopping:
            elapsed = time.monotonic() - self.beganAt
            due = min(plan.clients, 1 + int(plan.clients * elapsed / plan.ramp)) if plan.ramp else plan.clients
            # The first goes alone, so that a wrong address costs one attempt.
            for number in range(started, due if self.tally.connected else 1):
                task = asyncio.create_task(self._runClient(number))
                self._tasks.add(task)
                task.add_done_callback(self._tasks.discard)
                started += 1
            if started == plan.clients and self.atFullLoad is None:
                self.atFullLoad = self.totals()
            await self._poll()
            if not self._tasks and (started == plan.clients or not self.tally.connected):
                break
            if self.tally.connected and time.monotonic() - self.beganAt >= plan.ramp + plan.seconds:
                self.ranOutOfTime = True
                break
        self.atEnd = self.totals()
        await self._finish(self.atEnd)

    async def _poll(self) -> None:
        before = time.monotonic()
        await asyncio.sleep(_POLL_INTERVAL)
        self.lastPollAt = time.monotonic()
        if self.atEnd is None:
            self.tally.lag.add(self.lastPollAt - before - _POLL_INTERVAL)

    async def _finish(self, end: Totals) -> None:
        # What is under way gets its answer or its timeout, or a server that froze near the end would pass.
        while (self.tally.unanswered or len(self._sessions) < len(self._tasks)) and not self.isStopping:
            await self._poll()
        for task, session in self._sessions.items() if self.ranOutOfTime else ():
            if session.lastRequestAt is None:
                self.tally.failed(
                    "noRequests", f"The scenario made no request. It was waiting at {self._waitingAt(task)}"
                )
            elif self.beganAt + end.seconds - session.lastRequestAt > self.plan.seconds / 2:
                self.stalled[self._waitingAt(task)] += 1
        for task in self._tasks:
            task.cancel()
        deadline = time.monotonic() + STOP_TIMEOUT
        while self._tasks and time.monotonic() < deadline:
            await self._poll()
        for task, session in self._sessions.items():
            self.tally.failed("scenarioHung", f"It did not end when it was cancelled, at {self._waitingAt(task)}")
            session.abort()

    def _waitingAt(self, task: asyncio.Task[Any]) -> str:
        frames = []
        coroutine: Any = task.get_coro()
        while frame := getattr(coroutine, "cr_frame", None):
            frames.append((frame, frame.f_lineno))
            coroutine = coroutine.cr_await
        return self.scenarioLineIn(frames)

    async def _runClient(self, number: int) -> None:
        tally, task = self.tally, asyncio.current_task()
        assert task is not None
        try:
            session = await MeasuredSession.open(self.plan, tally, lambda: self.atEnd is not None)
        except Refusal as refusal:
            tally.failed(refusal.code, refusal.message)
            return
        client = Client(session)
        self._sessions[task] = session
        tally.connected += 1
        tally.online += 1

        def noteClosing(status: str) -> None:
            tally.online -= 1
            if (reason := client.closeReason) and reason.code not in self.plan.expected:
                tally.failed(reason.code, reason.message)
            if reason and task in self._sessions:
                task.cancel()

        client.on("statusChanged", noteClosing)
        # The session counts these. With no listener, each would be logged too.
        client.on("error", lambda refusal: None)
        try:
            await self._scenario(client, number)
        except (Exception, SystemExit) as error:
            self.countError(error)
        finally:
            del self._sessions[task]
            await client.close()

    def countError(self, error: BaseException) -> None:
        """Counts what a scenario, or a listener or a task of it, has raised."""
        if isinstance(error, BaseExceptionGroup):
            for each in error.exceptions:
                self.countError(each)
        elif not isinstance(error, CountedRefusal):
            place = self.scenarioLineIn(traceback.walk_tb(error.__traceback__))
            kind, text = (error.code, error.message) if isinstance(error, Refusal) else (type(error).__name__, error)
            self.tally.failed(kind, f"{place}: {text}")

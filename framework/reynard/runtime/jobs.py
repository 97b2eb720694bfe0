"""Runs a zone extension's calendar jobs. Nodes agree through each job's record in the store, by its version."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from datetime import date, timedelta
from typing import Any

import attrs
import msgspec

from ..core.clock import Cancellable
from ..core.limits.work import currentPayer
from ..core.refusal import Refusal
from ..extension.schedules import Schedule
from ..features.feature import keyPart, recordsIn
from .inputs import Input, InputTarget
from .runner import ExtensionRunner

MAX_ATTEMPTS = 3
RETRY_SECONDS = 60
# Timers follow the monotonic clock, so this is how soon a change of the system's time is noticed.
_LONGEST_SLEEP = 60
_POLL_SECONDS = 5
# A record from further in the future was written under a wrong clock.
_MOST_AHEAD = timedelta(14)


class JobRecord(msgspec.Struct):
    since: float
    """When the job was first loaded."""
    lastDay: date | None = None
    """The last day for which it has run, or been given up."""
    day: date | None = None
    attempts: int = 0
    """How many runs have begun for `day`, which is later."""
    isRunning: bool = False


@attrs.frozen
class JobInput(Input):
    method: str
    day: date
    mayBegin: Callable[[], bool]

    @property
    def name(self) -> str:
        return self.method

    def invoke(self, runner: InputTarget) -> Any:
        # A reload may have come between the claim and this.
        if (job := runner.spec.jobs.get(self.method)) is None or not self.mayBegin():
            raise Refusal("unavailable", "The job could not begin in time.")
        return job.function(runner.extension, *([self.day] if job.takesDay else []))


class JobRunner:
    """One job, on one node."""

    def __init__(self, runner: ExtensionRunner, name: str) -> None:
        self._runner, self._name, self._runtime = runner, name, runner.runtime
        self._clock = runner.runtime.world.clock
        self._records = recordsIn(runner.runtime.store, f"{runner.zone.name}:jobs")
        self._key = f"{keyPart(runner.name)}/{keyPart(name)}"
        self._loadedAt = self._clock.now()
        self._sleep: Cancellable | None = None
        self._isBusy = False
        # The record's version, and when this node first saw it. Waits count from then, so clocks need not agree.
        self._seen = (0, 0.0)
        # The outcome of a run and the version of its claim, until the store has taken it.
        self._unsaved: tuple[JobRecord, int] | None = None

    def wake(self) -> None:
        """Looks at the record and the schedule again."""
        self.stop()
        currentPayer.set(None)
        if not self._isBusy and self._schedule is not None:
            self._isBusy = True
            self._runtime.startTask(self._look())

    def stop(self) -> None:
        if self._sleep is not None:
            self._sleep.cancel()
            self._sleep = None

    @property
    def _schedule(self) -> Schedule | None:
        runner = self._runner
        job = runner.spec.jobs.get(self._name)
        return job.schedule if job and runner.isActive and not runner.zone.isClosing else None

    def _sleepUntil(self, due: float, since: float) -> None:
        now = self._clock.now()
        if not since - 1 <= now < due:
            self.wake()
        else:
            self._sleep = self._clock.callLater(min(max(due - now, 0.001), _LONGEST_SLEEP), self._sleepUntil, due, now)

    async def _look(self) -> None:
        due = None
        try:
            # The store logs its own failure, and a conflict means that another node was quicker.
            with suppress(Refusal):
                await self._saveOutcome()
                due = await self._advance()
        finally:
            self._isBusy = False
        if self._schedule is not None:
            now = self._clock.now()
            self._sleepUntil(now + _POLL_SECONDS if due is None else due, now)

    async def _advance(self) -> float | None:
        """Takes the next step. Gives the time for the one after, or None for soon."""
        record, version = await self._records.read(self._key, JobRecord(self._loadedAt), JobRecord)
        schedule, now, runner = self._schedule, self._clock.now(), self._runner
        if schedule is None or not (runner.isRunning and runner.zone.isListed and self._runtime.holdsLease()):
            return None
        if version != self._seen[0]:
            self._seen = version, self._clock.monotonic()
        day = schedule.latestDay(now)
        lastDay = record.lastDay or schedule.latestDay(record.since)
        if version == 0:
            await self._records.put(self._key, record, version=0)
            return now
        if lastDay > day + _MOST_AHEAD:
            await self._records.put(self._key, JobRecord(now), version=version)
            runner.log.warning("The job %s of %s last ran for %s. It counts from now", self._name, runner, lastDay)
            return now
        if day < (nextDay := schedule.dayAfter(lastDay)):
            return schedule.timeOn(nextDay)
        if record.attempts and self._clock.monotonic() - self._seen[1] < self._waitAfter(record):
            return None
        if (attempts := record.attempts if record.day == day else 0) >= MAX_ATTEMPTS:
            await self._records.put(self._key, self._givenUp(record, day), version=version)
        else:
            await self._run(JobRecord(record.since, record.lastDay, day, attempts + 1, True), version, day)
        return now

    def _waitAfter(self, record: JobRecord) -> float:
        if not record.isRunning:
            return RETRY_SECONDS
        # A single server knows that a run which is not its own has crashed. A node must outwait it.
        return 2 * self._runtime.world.limits.handlerTimeout + RETRY_SECONDS if self._runner.zone.otherNodes.id else 0

    def _givenUp(self, record: JobRecord, day: date) -> JobRecord:
        complaint = "The job %s of %s has not succeeded in %d attempts, and is given up for %s"
        self._runner.log.error(complaint, self._name, self._runner, MAX_ATTEMPTS, day)
        return JobRecord(record.since, day)

    async def _run(self, claim: JobRecord, version: int, day: date) -> None:
        runner, latest = self._runner, self._clock.monotonic() + RETRY_SECONDS / 2
        version = await self._records.put(self._key, claim, version=version)
        saved: asyncio.Future[None] = self._runtime.loop.create_future()

        def mayBegin() -> bool:
            return self._clock.monotonic() < latest and self._runtime.holdsLease() and not runner.zone.isClosing

        input = JobInput(self._name, day, mayBegin)

        async def save(writes: "list[asyncio.Future[Any]]") -> None:
            if writes:
                await asyncio.wait(writes)
            with suppress(Refusal):
                await self._saveOutcome()
            saved.set_result(None)

        def ended(result: Any, refusal: Refusal | None) -> None:
            runner.logUnanswered(input, result, refusal)
            if refusal is None:
                self._unsaved = JobRecord(claim.since, day), version
            elif claim.attempts >= MAX_ATTEMPTS:
                self._unsaved = self._givenUp(claim, day), version
            else:
                self._unsaved = JobRecord(claim.since, claim.lastDay, day, claim.attempts), version
            # After the writes that the job has not awaited, and before the server stops.
            runner.trackWrite(self._runtime.startTask(save(runner.workUnderWay)), None)

        runner.enqueue(input, ended)
        await saved

    async def _saveOutcome(self) -> None:
        if self._unsaved is not None:
            try:
                await self._records.put(self._key, self._unsaved[0], version=self._unsaved[1])
            except Refusal as refusal:
                if refusal.code != "conflict":
                    raise
            self._unsaved = None

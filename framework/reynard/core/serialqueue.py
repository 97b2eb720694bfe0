"""Queues that run jobs one at a time. Each room has a queue, and so has each client."""

from collections import deque
from collections.abc import Callable

from .clock import Clock
from .limits.work import currentPayer

Job = Callable[[], object]
"""Holds its queue until something calls the queue's `release`."""

_JOBS_PER_DRAIN = 1000
_SECONDS_PER_DRAIN = 0.005


class Scheduler:
    """Starts queued jobs from the top of the stack, so that none runs inside a handler or a room operation."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self.ready: deque[SerialQueue] = deque()
        self._armed = False

    def wake(self, queue: "SerialQueue") -> None:
        self.ready.append(queue)
        self._arm()

    def _arm(self) -> None:
        if not self._armed:
            self._armed = True
            self._clock.callSoon(self._drainLater)

    def _drainLater(self) -> None:
        self._armed = False
        # The jobs are everybody's, whoever's request has woken the scheduler.
        currentPayer.set(None)
        try:
            self.drain()
        finally:
            if self.ready:
                self._arm()

    def drain(self) -> None:
        # Bounded, so that extensions that keep each other busy cannot shut the network out.
        ready, budget, now = self.ready, _JOBS_PER_DRAIN, self._clock.monotonic
        end = now() + _SECONDS_PER_DRAIN
        while ready and budget and now() < end:
            budget -= 1
            ready.popleft().step()


class SerialQueue:
    __slots__ = ("_jobs", "_scheduler", "_urgent", "busy")

    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler
        # Most queues are idle, and an empty deque takes 760 bytes.
        self._jobs: deque[Job] | None = None
        self._urgent: deque[Job] | None = None
        self.busy = False

    @property
    def waiting(self) -> int:
        return len(self._jobs) if self._jobs else 0

    def run(self, job: Job) -> None:
        """Like `push`, but starts at once if the queue is free. Not for use inside a handler or a room operation."""
        if self.busy:
            self.push(job)
        else:
            self.busy = True
            job()

    def push(self, job: Job) -> None:
        if self._jobs is None:
            self._jobs = deque()
        self._jobs.append(job)
        self._wake()

    def pushUrgent(self, job: Job) -> None:
        """Queues `job` behind other urgent jobs, and ahead of the rest."""
        if self._urgent is None:
            self._urgent = deque()
        self._urgent.append(job)
        self._wake()

    def _wake(self) -> None:
        if not self.busy:
            self.busy = True
            self._scheduler.wake(self)

    def step(self) -> None:
        queue = self._urgent or self._jobs
        assert queue
        queue.popleft()()

    def release(self) -> None:
        if self._urgent or self._jobs:
            self._scheduler.wake(self)
        else:
            self.busy = False
            self._jobs = self._urgent = None

"""How long each handler holds the event loop, and how it has failed."""

import logging
import time
import traceback
from collections import defaultdict
from collections.abc import Callable, Coroutine, Generator
from typing import Any, Protocol

import attrs

from ..core.limits.logthrottle import LogThrottle
from ..core.world import World

log = logging.getLogger("reynard.server")

_MAX_FAILURES = 100
_MAX_TRACEBACK = 20_000


@attrs.define
class Timing:
    calls: int = 0
    failures: int = 0
    seconds: float = 0
    longest: float = 0
    """The longest time without an `await`."""
    overruns: int = 0
    """For `tick`: how many ticks have been skipped, because the room could not catch up."""


class Timed(Protocol):
    """Whose handlers are timed. Its `str` names it in the log."""

    timings: defaultdict[str, Timing]


class Meter:
    def __init__(self, world: World, stopwatch: Callable[[], float] = time.perf_counter) -> None:
        self.stopwatch = stopwatch
        self.requests = 0
        self.timings: defaultdict[tuple[str, str], defaultdict[str, Timing]] = defaultdict(lambda: defaultdict(Timing))
        """By zone and extension class, and by handler. Only the code chooses these names, so they are few."""
        self.failures: dict[tuple[object, ...], dict[str, Any]] = {}
        """The latest last. Those from one place in the code are counted as one."""
        self.running: tuple[Timed, str, float] | None = None
        """The handler that has the loop, and since when. Another thread reads this."""
        self._world = world
        self.logThrottle = LogThrottle(world.clock.monotonic)

    def run(self, runner: Timed, label: str, function: Callable[..., Any], argument: Any, calls: int = 1) -> Any:
        outer, stopwatch = self.running, self.stopwatch
        began = stopwatch()
        self.running = runner, label, began
        try:
            return function(argument)
        finally:
            self.running = outer
            seconds, timing = stopwatch() - began, runner.timings[label]
            timing.calls += calls
            timing.seconds += seconds
            if seconds > timing.longest:
                timing.longest = seconds
            if seconds > self._world.limits.slowHandlerTime and self.logThrottle.isDue(id(timing)):
                log.warning("%s of %s blocked the event loop for %.0f ms", label, runner, seconds * 1000)

    def overran(self, runner: Timed, ticks: int) -> None:
        (timing := runner.timings["tick"]).overruns += ticks
        if self.logThrottle.isDue((id(timing), "overrun")):
            log.warning("%s cannot keep up with its tickRate, and has skipped %d ticks", runner, ticks)

    def failed(self, runner: Timed, label: str, error: BaseException, where: dict[str, str | None]) -> None:
        runner.timings[label].failures += 1
        lines = tuple(line for _, line in traceback.walk_tb(error.__traceback__))
        key = id(runner.timings[label]), type(error).__name__, lines
        self.failures[key] = {
            "count": self.failures.pop(key, {"count": 0})["count"] + 1,
            "time": self._world.clock.now(),
            **where,
            "handler": label,
            "error": traceback.format_exception_only(error)[0].strip()[:500],
            "traceback": _shortened("".join(traceback.format_exception(error))),
        }
        if len(self.failures) > _MAX_FAILURES:
            del self.failures[next(iter(self.failures))]


def _shortened(text: str) -> str:
    half = _MAX_TRACEBACK // 2
    return text if len(text) <= _MAX_TRACEBACK else f"{text[:half]}\n[...]\n{text[-half:]}"


@attrs.frozen
class Metered:
    """Awaits an `async` handler, and times each stretch between two awaits."""

    _meter: Meter
    _runner: Timed
    _label: str
    _coroutine: Coroutine[Any, Any, Any]

    def __await__(self) -> Generator[Any, Any, Any]:
        advance: Callable[[Any], Any] = self._coroutine.send
        value: Any = None
        while True:
            try:
                waitedFor = self._meter.run(self._runner, self._label, advance, value, calls=0)
            except StopIteration as end:
                return end.value
            try:
                advance, value = self._coroutine.send, (yield waitedFor)
            except GeneratorExit:
                self._coroutine.close()
                raise
            except BaseException as error:
                advance, value = self._coroutine.throw, error

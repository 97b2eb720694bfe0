"""An event loop whose time passes only when a test says so. `asyncio.sleep` and `asyncio.timeout` follow it."""

import asyncio
import selectors
from collections.abc import Callable
from typing import Any

# Deadlines are kept as seconds since 1970, where a float is only about this exact.
_SLACK = 1e-6


class _Selector(selectors.DefaultSelector):
    def __init__(self, idle: Callable[[float | None], None]) -> None:
        super().__init__()
        self._idle = idle

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        if timeout == 0:
            return []
        ready = super().select(0)
        if not ready:
            self._idle(timeout)
        return ready


class VirtualLoop(asyncio.SelectorEventLoop):
    """Also the server's clock."""

    def __init__(self, epoch: float) -> None:
        self._epoch = epoch
        self._elapsed = self._target = 0.0
        self._isFinished: Callable[[], bool] = lambda: False
        super().__init__(_Selector(self._idle))
        self.callLater = self.call_later
        self.callSoon = self.call_soon

    def time(self) -> float:
        return self._elapsed

    def now(self) -> float:
        return self._epoch + self._elapsed

    def monotonic(self) -> float:
        return self._elapsed

    def stepWallClock(self, seconds: float) -> None:
        """As when the system's time is set: the date changes, and no time passes."""
        self._epoch += seconds

    def run(self, seconds: float, until: Callable[[], bool] = lambda: False) -> None:
        """Runs everything that is due within `seconds`, or stops the clock early once `until` holds."""
        self._target, self._isFinished = self._elapsed + seconds, until
        self.run_forever()

    def _idle(self, timeout: float | None) -> None:
        if self._isFinished():
            self.stop()
        elif timeout is not None and self._elapsed + timeout <= self._target + _SLACK:
            self._elapsed += timeout
        else:
            self._elapsed = max(self._elapsed, self._target)
            self.stop()

    def run_in_executor(self, executor: Any, func: Callable[..., Any], *args: Any) -> "asyncio.Future[Any]":  # type: ignore[override]
        # A real thread would race against virtual time.
        async def run() -> Any:
            return func(*args)

        return self.create_task(run())

"""Keeps the count of a zone extension's long `every` timers over restarts. Otherwise one might never fire."""

import hashlib
from contextlib import suppress

from ..core.refusal import Refusal
from ..features.feature import keyPart, recordsIn
from .runner import ExtensionRunner
from .timers import Timer

SHORTEST_INTERVAL = 3600
# A record that no timer has asked for in this long is removed.
_KEEP_SECONDS = 10**8


def warnIfLostAtRestart(runner: ExtensionRunner, interval: float) -> None:
    """A room that is not durable begins anew at a restart, and so do its timers."""
    isLost = interval >= SHORTEST_INTERVAL and runner.room is not None and not runner.spec.durable
    if isLost and runner.runtime.meter.logThrottle.isDue((id(runner.timings), "every")):
        complaint = "%s calls every(%g), which begins anew at each restart. Make it durable, or use a zone's @daily"
        runner.log.warning(complaint, runner, interval)


class LongTimers:
    def __init__(self, runner: ExtensionRunner) -> None:
        self._runner = runner
        self._records = recordsIn(runner.runtime.store, f"{runner.zone.name}:timers")
        self._ids: set[int] = set()

    async def carryOn(self, isFirstStart: bool) -> None:
        """Takes on those that `start` has set, and at the first start those of `serverReady` too."""
        timers = self._runner.timers
        self._ids &= timers.byId.keys()
        for timer in list(timers.byId.values()):
            isLong = (timer.interval or 0) >= SHORTEST_INTERVAL
            if isLong and (isFirstStart or timer.isFromStart) and timer.id not in self._ids:
                self._ids.add(timer.id)
                # The store logs its own failure. The timer then counts from now.
                with suppress(Refusal):
                    deadline = await self._records.get(self._keyOf(timer), type=float)
                    if deadline is None or deadline > timer.deadline:
                        await self._save(timer, timer.deadline)
                    else:
                        timers.move(timer.id, deadline)

    def fired(self, timer: Timer) -> None:
        runner = self._runner
        if timer.id in self._ids and timer.interval is not None:
            now, due = runner.now(), timer.deadline + timer.interval
            saving = self._save(timer, due if due > now else now + timer.interval)
            runner.trackWrite(runner.runtime.startTask(saving), None)

    async def _save(self, timer: Timer, deadline: float) -> None:
        with suppress(Refusal):
            await self._records.put(self._keyOf(timer), deadline, expiresAfter=_KEEP_SECONDS)

    def _keyOf(self, timer: Timer) -> str:
        arguments = hashlib.sha256(timer.arguments).hexdigest()[:16]
        return f"{keyPart(self._runner.name)}/{keyPart(timer.method)}/{arguments}"

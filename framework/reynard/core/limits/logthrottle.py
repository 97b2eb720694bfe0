from collections.abc import Callable, Hashable

_QUIET_SECONDS = 60


class LogThrottle:
    """Keeps a repeated complaint from flooding the log. Its subjects must be few."""

    def __init__(self, now: Callable[[], float]) -> None:
        self._now = now
        self._quietUntil: dict[Hashable, float] = {}

    def isDue(self, subject: Hashable = None) -> bool:
        now = self._now()
        if now < self._quietUntil.get(subject, now):
            return False
        self._quietUntil[subject] = now + _QUIET_SECONDS
        return True

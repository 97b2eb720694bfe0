"""Which URLs to try after a connection has dropped, in what order, and with what pauses and timeouts."""

import math
import random
import time
from collections.abc import Iterable, Iterator

import msgspec

_FIRST_PAUSE = 0.25
_LONGEST_PAUSE = 5.0


class Cluster(msgspec.Struct, frozen=True):
    urls: list[str]
    lease: float


def pauseBefore(attempt: int, longest: float = _LONGEST_PAUSE) -> float:
    """The jitter keeps the clients that a restart has dropped from all coming back at once."""
    return min(_FIRST_PAUSE * 2.0 ** min(attempt, 16), longest) * random.uniform(0.25, 1)


class ReconnectAttempts:
    """One outage, as rounds of attempts. A single server is one URL with an endless lease."""

    def __init__(self, urls: Iterable[str], lease: float, connectTimeout: float) -> None:
        self.timeout = min(lease / 4, connectTimeout)
        self.failed: set[str] = set()
        """The URLs that have failed in this round."""
        self._urls = list(dict.fromkeys(urls))
        self._lease = lease
        self._connectTimeout = connectTimeout
        self._rounds = 0
        self._silentAt: dict[str, float] = {}
        self._isAdopting = False

    def pause(self) -> float:
        return pauseBefore(self._rounds, min(self._lease / 8, _LONGEST_PAUSE))

    def round(self) -> Iterator[str]:
        began = time.monotonic()
        self._rounds += 1
        self._isAdopting = False
        self.failed.clear()
        for url in sorted(self._urls, key=self._lastSilence):
            # A silent node is skipped, but not for ever.
            # With Redis down, the others say `unavailable` of a node that is well.
            isSkipped = self._isAdopting and time.monotonic() - self._lastSilence(url) < self._lease / 2
            if url not in self.failed and not isSkipped:
                yield url
        # The network may just be slow.
        if not self._isAdopting and any(at > began for at in self._silentAt.values()):
            self.timeout = min(self.timeout * 2, self._connectTimeout)

    def noteSilence(self, url: str) -> None:
        self._silentAt[url] = time.monotonic()

    def noteAdoption(self) -> None:
        """A node has answered `unavailable`: the cluster is taking over the rooms of one that has died."""
        self._isAdopting = True

    def _lastSilence(self, url: str) -> float:
        return self._silentAt.get(url, -math.inf)

"""Reads the sockets of a crowd that is sending inputs once a tick, just before it.

An input has to wait for the tick in any case, and waking up for each one costs several times as much as handling it.
"""

from typing import Any, Protocol

# With fewer senders there is little to save, and their other requests need not wait.
_CROWD = 8
# At a lower rate, those would wait too long.
_SLOWEST_RATE = 20


class ReadableLink(Protocol):
    def readForTick(self) -> bytes:
        """Reads what has come. From now on, nothing else does."""

    def takeRead(self, data: bytes) -> None:
        """Handles what `readForTick` gave."""

    def readAtOnce(self) -> None:
        """Goes back to reading whatever comes."""


class TickReader:
    def __init__(self, rate: float) -> None:
        self._rate = rate
        self._ticks = 0
        # The tick before which each has last sent an input.
        self._senders: dict[ReadableLink, int] = {}

    def noteSenders(self, links: list[Any]) -> None:
        if self._rate >= _SLOWEST_RATE:
            self._senders |= {link: self._ticks for link in links if hasattr(link, "readForTick")}

    def read(self) -> None:
        self._ticks += 1
        quietSince = self._ticks - self._rate
        for link in [link for link, tick in self._senders.items() if tick < quietSince]:
            del self._senders[link]
            link.readAtOnce()
        if len(self._senders) < _CROWD:
            for link in self._senders:
                link.readAtOnce()
            return
        # All the reading comes first, since a system call between two messages leaves the caches cold.
        for link, data in [(link, link.readForTick()) for link in self._senders]:
            if data:
                link.takeRead(data)

    def release(self) -> None:
        """For when the next tick may be a while."""
        while self._senders:
            self._senders.popitem()[0].readAtOnce()

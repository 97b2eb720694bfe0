"""Reads the sockets of a crowd that is sending inputs once a tick, just before it.

An input has to wait for the tick in any case, and waking up for each one costs several times as much as handling it.
"""

from collections.abc import Callable
from typing import Any, Protocol

from ...core.model import User
from ...core.requests import Call

# With fewer senders there is little to save, and their other requests need not wait.
_CROWD = 8
# At a lower rate, those would wait too long.
_SLOWEST_RATE = 20

Offer = Callable[[User, Call], bool]
"""Queues a call as an input, or gives False if it must go the way of any request."""


class ReadableLink(Protocol):
    def readForTick(self) -> bytes:
        """Reads what has come. From now on, nothing else does."""

    def takeRead(self, data: bytes, user: User, offer: Offer) -> None:
        """Handles what `readForTick` gave."""

    def readAtOnce(self) -> None:
        """Goes back to reading whatever comes."""


class TickReader:
    def __init__(self, rate: float, offer: Offer) -> None:
        self._rate, self._offer = rate, offer
        self._ticks = 0
        self._senders: dict[ReadableLink, User] = {}
        # The links that have sent an input in this second.
        self._recent: set[Any] = set()

    def noteSenders(self, users: list[User]) -> None:
        if self._rate >= _SLOWEST_RATE:
            for user in users:
                link: Any = user.session.link
                self._recent.add(link)
                if self._senders.get(link) is not user and hasattr(link, "readForTick"):
                    self._senders[link] = user

    def read(self) -> None:
        self._ticks += 1
        if self._ticks >= self._rate:
            for link in self._senders.keys() - self._recent:
                del self._senders[link]
                link.readAtOnce()
            self._ticks, self._recent = 0, set()
        if len(self._senders) < _CROWD:
            for link in self._senders:
                link.readAtOnce()
            return
        # All the reading comes first, since a system call between two messages leaves the caches cold.
        for link, user, data in [(link, user, link.readForTick()) for link, user in self._senders.items()]:
            if data:
                link.takeRead(data, user, self._offer)

    def release(self) -> None:
        """For when the next tick may be a while."""
        self._recent.clear()
        while self._senders:
            self._senders.popitem()[0].readAtOnce()

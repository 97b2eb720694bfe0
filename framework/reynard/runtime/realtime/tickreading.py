"""Reads the sockets of a crowd that is sending inputs once a tick, just before it.

An input has to wait for the tick in any case, and waking up for each one costs several times as much as handling it.
"""

import select
from collections.abc import Callable, Iterable
from typing import Any, Protocol

from ...core.model import User
from ...core.requests import InputCall

# With fewer senders there is little to save, and their other requests need not wait.
_CROWD = 8
# At a lower rate, those would wait too long.
_SLOWEST_RATE = 20

Offer = Callable[[User, InputCall], bool]
"""Queues a call as an input, or gives False if it must go the way of any request."""


class ReadableLink(Protocol):
    def leaveReadingToTicks(self) -> int | None:
        """From now on, nothing else reads its socket. Gives the descriptor, or None if it cannot be read so."""

    def readForTick(self) -> bytes: ...

    def takeRead(self, data: bytes, user: User, offer: Offer | None) -> bool:
        """Handles what `readForTick` gave. Gives True if `offer` has taken all of it."""

    def readAtOnce(self) -> None:
        """Goes back to reading whatever comes."""


class InputRoom(Protocol):
    @property
    def takesInputs(self) -> bool: ...
    def offerInput(self, user: User, call: InputCall) -> bool: ...


class TickReader:
    _poll: Callable[[int], list[tuple[int, int]]]

    def __init__(self, rate: float, room: InputRoom) -> None:
        self._rate, self._room, self._ticks = rate, room, 0
        self._isUsable = rate >= _SLOWEST_RATE and hasattr(select, "poll")
        # Who has sent an input in this second. The chosen are those, and the senders of the second before.
        self._recent: set[User] = set()
        self._chosen: set[User] = set()
        self._senders: dict[int, tuple[ReadableLink, User]] = {}

    def noteSenders(self, users: Iterable[User]) -> None:
        if self._isUsable:
            self._recent.update(users)

    def read(self) -> None:
        self._ticks += 1
        if self._ticks >= self._rate:
            self._choose(self._recent)
            self._ticks, self._recent = 0, set()
        elif not self._recent <= self._chosen:
            self._choose(self._chosen | self._recent)
        if self._senders:
            reads, offer = self._receive(), self._offer()
            for link, user, data in reads:
                if not link.takeRead(data, user, offer):
                    # Any other request may have held the room up.
                    offer = self._offer()

    def _offer(self) -> Offer | None:
        return self._room.offerInput if self._room.takesInputs else None

    def _receive(self) -> list[tuple[ReadableLink, User, bytes]]:
        """All the reading comes first, since a system call between two messages leaves the caches cold."""
        # Reading a socket that has nothing costs several times as much as asking about it.
        ready = [self._senders[descriptor] for descriptor, _ in self._poll(0)]
        return [(link, user, data) for link, user in ready if (data := link.readForTick())]

    def _choose(self, users: set[User]) -> None:
        """Takes over the sockets that these users have now, and gives all others back."""
        links: dict[Any, User] = {user.session.link: user for user in users} if len(users) >= _CROWD else {}
        for link, _ in self._senders.values():
            if link not in links:
                link.readAtOnce()
        self._chosen, self._senders = users, {}
        for link, user in links.items():
            if hasattr(link, "leaveReadingToTicks") and (descriptor := link.leaveReadingToTicks()) is not None:
                self._senders[descriptor] = link, user
        if self._senders:
            self._poll = (poller := select.poll()).poll
            for descriptor in self._senders:
                poller.register(descriptor, select.POLLIN)

    def release(self) -> None:
        """For when the next tick may be a while."""
        self._recent = set()
        self._choose(set())

"""Private messages that a client may not have. Unlike news of a room, nothing would repeat them after a reset."""

from collections import deque

from .notices import CoreEvent

MAX_UNREAD = 100


class KeptEvent(CoreEvent):
    pass


class UnreadEvents:
    def __init__(self) -> None:
        self._kept: deque[tuple[KeptEvent, int | None]] = deque(maxlen=MAX_UNREAD)

    def add(self, letter: KeptEvent, number: int | None) -> None:
        """`number` is its place in the session's count, or None if there was no connection to send it on."""
        self._kept.append((letter, number))

    @property
    def isFull(self) -> bool:
        return len(self._kept) == MAX_UNREAD and self._kept[0][1] is None

    def confirm(self, seen: int) -> None:
        while self._kept and (number := self._kept[0][1]) is not None and number <= seen:
            self._kept.popleft()

    def unread(self, seen: int | None) -> list[KeptEvent]:
        """Without the client's count, all that was sent on a connection is taken to have arrived."""
        return [letter for letter, number in self._kept if number is None or (seen is not None and number > seen)]

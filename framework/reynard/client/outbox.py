"""Keeps a session's requests for as long as a reconnection might have to send them again."""

import asyncio
from collections import deque
from collections.abc import Callable
from typing import Any

import attrs

from reynard.core.refusal import Refusal


@attrs.define(eq=False)
class Request:
    id: int | None
    op: str
    frame: bytes
    onOk: Callable[[Any], None] | None = None
    waiter: asyncio.Future[Any] | None = None
    place: int = 0
    """Once written: its id, or else the last id written before it."""

    @property
    def isAbandoned(self) -> bool:
        return self.waiter is not None and self.waiter.cancelled()

    def accept(self, ok: Any) -> None:
        if self.onOk:
            self.onOk(ok)
        if self.waiter and not self.waiter.done():
            self.waiter.set_result(ok)

    def refuse(self, code: str, message: str) -> None:
        if self.waiter and not self.waiter.done():
            self.waiter.set_exception(Refusal(code, message))


class Outbox:
    def __init__(self, maxFollowers: int) -> None:
        self.queue: deque[Request] = deque()
        """Requests that have yet to be sent."""
        self.written: dict[int, Request] = {}
        """Requests that have been sent and not answered, by id."""
        # Requests without an id, sent behind an unanswered one. If that one moves the user, the node drops them.
        self._followers: deque[Request] = deque(maxlen=maxFollowers)
        self._lastWritten = 0

    def takeFrame(self) -> bytes:
        request = self.queue.popleft()
        if request.id is not None:
            self.written[request.id] = request
            self._lastWritten = request.id
        elif self.written:
            self._followers.append(request)
        request.place = self._lastWritten
        return request.frame

    def forget(self, id: int) -> None:
        del self.written[id]
        while self._followers and self._followers[0].place < next(iter(self.written), self._lastWritten + 1):
            self._followers.popleft()

    def rewind(self, lastTaken: int, *, withFollowers: bool) -> None:
        """Queues again, in their first order, the requests that came after that id."""
        again = [self.written.pop(id) for id in list(self.written) if id > lastTaken]
        if withFollowers:
            again += [request for request in self._followers if request.place >= lastTaken]
        self._followers.clear()
        self._lastWritten = lastTaken
        again.sort(key=lambda request: request.place)
        self.queue.extendleft(request for request in reversed(again) if not request.isAbandoned)

    def failWritten(self, code: str, message: str) -> None:
        for request in self.written.values():
            request.refuse(code, message)
        self.written.clear()
        self._followers.clear()

    def failAll(self, code: str, message: str) -> None:
        self.failWritten(code, message)
        while self.queue:
            self.queue.popleft().refuse(code, message)

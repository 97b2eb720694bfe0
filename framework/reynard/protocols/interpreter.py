"""The base class of a protocol that keeps state for each client. It matches answers to requests by callbacks."""

import logging
from collections import deque
from collections.abc import Callable
from typing import Any

from zope.interface import implementer

from ..core.messages.notices import Answer, CoreEvent, ExtensionMessage, Failure, Notice
from ..core.refusal import Refusal
from ..core.requests import Request
from ..interfaces import ClientConnection, IInterpreter

log = logging.getLogger("reynard.protocols")

Succeeded = Callable[[Any], object]
Failed = Callable[[Refusal], object]


@implementer(IInterpreter)
class Interpreter:
    """A subclass writes `translate`, `sendMessage` and `sendEvent`."""

    def __init__(self, connection: ClientConnection) -> None:
        self.connection = connection
        self._lastId = self.size = 0
        self.listBytes = 0
        """The bytes of lists that were written for this client alone. A short request can ask for many."""
        self._unanswered: dict[int, tuple[Succeeded | None, Failed]] = {}
        self._queued: deque[tuple[int, Request, int]] = deque()
        self._isSubmitting = False

    def translate(self, message: bytes) -> None:
        """Submits the requests that the message stands for, or answers it directly."""
        raise NotImplementedError

    def sendMessage(self, message: ExtensionMessage) -> None:
        """Writes an extension's message, which has `name`, `roomId` and `data`."""
        raise NotImplementedError

    def sendEvent(self, event: CoreEvent) -> None:
        """Writes one of the server's events, which has `name`, `roomId` and `data`."""
        raise NotImplementedError

    def receive(self, message: bytes) -> int:
        self.size, self.listBytes, self._isSubmitting = len(message), 0, True
        try:
            self.translate(message)
        finally:
            self._submitQueued()
        return self.size + self.listBytes

    def submit(self, request: Request, succeeded: Succeeded | None, failed: Failed) -> int:
        """Hands the server a request. One callback follows, with the result or the `Refusal`."""
        self._lastId += 1
        self._unanswered[self._lastId] = succeeded, failed
        self._queued.append((self._lastId, request, self.size))
        # An answer's callback may run in the middle of a room operation, where no other may start.
        if not self._isSubmitting:
            self._isSubmitting = True
            self.connection.world.clock.callSoon(self._submitQueued)
        return self._lastId

    def _submitQueued(self) -> None:
        self._isSubmitting = True
        try:
            while self._queued:
                self.connection.submit(*self._queued.popleft())
        finally:
            self._isSubmitting = False

    def tell(self, notice: Notice) -> None:
        try:
            if isinstance(notice, ExtensionMessage):
                self.sendMessage(notice)
            elif isinstance(notice, Answer):
                if (succeeded := self._unanswered.pop(notice.requestId)[0]) is not None:
                    succeeded(notice.result)
            elif isinstance(notice, CoreEvent):
                self.sendEvent(notice)
            elif isinstance(notice, Failure) and notice.requestId is not None:
                self._unanswered.pop(notice.requestId)[1](Refusal(notice.code, notice.message))
        except Exception:
            # The rest of a broadcast must go out.
            log.exception("A message could not be translated")

"""The HTTP tunnel of SmartFoxServer 1.x clients: long polling without sequence numbers, so nothing is sent again."""

from collections import deque
from typing import Any
from urllib.parse import parse_qs

import attrs
from twisted.web.resource import Resource
from twisted.web.server import NOT_DONE_YET

from ...transports.connection import Connection, ConnectionManager
from ...transports.interpreted import InterpreterAdapter, MakeInterpreter
from ...transports.polling import WaitingRequest, respond

_NOTHING, _LOST = b"ok", b"ERR#01"
_TOKEN_LENGTH = 32
# Short, since a client may send nothing while it waits for its poll.
_HOLD_SECONDS = 0.25
_MAX_WAITING_SENDS = 100
_ONE_LINE = bytes.maketrans(b"\r\n", b"  ")


def _asLine(message: bytes) -> bytes:
    return message.translate(_ONE_LINE) + b"\n"


class TunnelConnection(Connection[tuple[WaitingRequest, bytes]]):
    listener: InterpreterAdapter

    def __init__(self, manager: ConnectionManager, make: MakeInterpreter, address: str, token: bytes) -> None:
        self._token = token
        self._polling = WaitingRequest()
        self._pollEnd: Any = None
        self._sends: deque[tuple[WaitingRequest, bytes]] = deque()
        self._unsent: list[bytes] = []
        self._unsentBytes = 0
        self.write = self._write
        super().__init__(manager, lambda: InterpreterAdapter(self, manager, _asLine, make), address)

    def send(self, request: Any, message: bytes) -> None:
        """Answered once the message has been taken. Messages go back only in polls, which keeps their order."""
        waiting = WaitingRequest()
        waiting.hold(request)
        self._sends.append((waiting, message))
        self.reportBuffers()
        if len(self._sends) > _MAX_WAITING_SENDS:
            self.abort()
        elif len(self._sends) == 1:
            self.caughtUp()

    def handle(self, unit: tuple[WaitingRequest, bytes]) -> int:
        self._sends.popleft()[0].respond(200, _NOTHING)
        return self.listener.messageReceived(unit[1])

    def caughtUp(self) -> None:
        if self._sends and self.isOpen:
            self.unitsReceived(list(self._sends))

    def poll(self, request: Any) -> None:
        self._silentBeats = 0
        self._endPoll()
        self._polling.hold(request)
        if self._unsent:
            self._endPoll()
        elif not self.isOpen:
            self.abort()
        else:
            self._pollEnd = self._manager.loop.call_later(_HOLD_SECONDS, self._endPoll)

    def _endPoll(self) -> None:
        if self._pollEnd is not None:
            self._pollEnd.cancel()
        if self._polling.request is not None:
            unsent, self._unsent, self._unsentBytes = self._unsent, [], 0
            self.reportBuffers()
            self._polling.respond(200, b"".join(unsent) or _NOTHING)

    def _write(self, frame: bytes) -> None:
        self._manager.flusher.messages += 1
        self._unsent.append(frame)
        self._unsentBytes += len(frame)
        self.reportBuffers()
        if len(self._unsent) == 1 or self._unsentBytes > self._manager.limits.maxOutputBytes:
            self._manager.flusher.add(self)

    def flush(self) -> None:
        if self._unsentBytes > self._manager.limits.maxOutputBytes:
            self.abort()
        elif self._unsent:
            self._endPoll()

    def unsentBytes(self) -> int:
        return self._unsentBytes + sum(len(message) for _, message in self._sends) if self.isOpen else 0

    def ping(self) -> None:
        """The client's polls are its signs of life."""

    def finish(self, stopping: bool) -> None:
        self._endPoll()

    def abort(self) -> None:
        if self._manager.pollers.pop(self._token, None) is not None:
            self._unsent, self._unsentBytes = [], 0
            for waiting in (self._polling, *(waiting for waiting, _ in self._sends)):
                waiting.respond(200, _LOST)
            self.connectionLost()


@attrs.frozen
class TunnelResource(Resource):
    isLeaf = True
    _manager: ConnectionManager
    _make: MakeInterpreter

    def render_POST(self, request: Any) -> bytes | int:
        # Latin-1 keeps the bytes as they are.
        fields = parse_qs(request.content.getvalue().decode("latin-1"), encoding="latin-1")
        if "sfsHttp" not in fields:
            return respond(request, 400, b"The form needs the field sfsHttp.\n")
        text, manager = fields["sfsHttp"][0].encode("latin-1"), self._manager
        if text == b"connect":
            if (refusal := request.connectRefusal(isPoller=True)) is not None:
                return respond(request, refusal[0], _LOST)
            token = manager.world.entropy(_TOKEN_LENGTH // 2).hex().encode()
            manager.pollers[token] = TunnelConnection(manager, self._make, request.address, token)
            return respond(request, 200, b"#" + token)
        connection, message = manager.pollers.get(text[:_TOKEN_LENGTH]), text[_TOKEN_LENGTH:]
        if not isinstance(connection, TunnelConnection):
            return respond(request, 200, _LOST)
        if message == b"poll":
            connection.poll(request)
        elif message == b"disconnect":
            connection.endAfterInput(connection.abort)
            return respond(request, 200, _NOTHING)
        elif connection.isOpen:
            connection.send(request, message.removesuffix(b"\0"))
        else:
            return respond(request, 200, _NOTHING)
        return NOT_DONE_YET

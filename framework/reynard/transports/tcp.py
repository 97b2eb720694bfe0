"""Raw TCP: each message behind a 4-byte big-endian length."""

from collections.abc import Callable
from typing import Any

from twisted.internet import protocol
from twisted.python.failure import Failure

from ..core.messages.notices import Notice
from ..core.messages.stream import farewell
from ..core.refusal import Refusal
from ..core.requests import Ping
from .connection import ConnectionManager, Receiver, SocketConnection
from .formats import WireFormat
from .proxies import addressOf


class Splitter:
    """Cuts a stream into messages, wherever its reads happen to end."""

    def __init__(self, maxBytes: int) -> None:
        self.isOverlong = False
        """Whether it has come to a length over the limit, after which the stream means nothing."""
        self._maxBytes = maxBytes
        self._unread = bytearray()

    def feed(self, data: bytes) -> list[bytes]:
        unread, messages, start = self._unread, [], 0
        if not self.isOverlong:
            unread += data
        while len(unread) >= start + 4:
            size = int.from_bytes(unread[start : start + 4])
            self.isOverlong = size > self._maxBytes
            if self.isOverlong or len(unread) < start + 4 + size:
                break
            messages.append(bytes(unread[start + 4 : start + 4 + size]))
            start += 4 + size
        del unread[:start]
        return messages


class TcpFormat(WireFormat):
    def frame(self, notice: Notice) -> bytes:
        payload = self._encode(notice)
        return len(payload).to_bytes(4) + payload


class TcpConnection(SocketConnection[bytes]):
    isTcp = carriesBytes = True
    listener: Receiver

    def __init__(self, transport: Any, manager: ConnectionManager, format: TcpFormat) -> None:
        self.format, self._decode = format.format, format.decode
        self._splitter = Splitter(manager.limits.maxMessageBytes)
        super().__init__(transport, manager)

    def dataReceived(self, data: bytes) -> None:
        # Only a whole message is a sign of life, so that a trickle of bytes holds no seat.
        if self.isOpen and ((messages := self._splitter.feed(data)) or self._splitter.isOverlong):
            self.unitsReceived(messages)

    def handle(self, unit: bytes) -> int:
        id, request = self._decode(unit)
        if id is None and type(request) is Ping:
            self.listener.ponged()
        else:
            self.listener.receive(id, request, len(unit))
        return len(unit)

    def caughtUp(self) -> None:
        if self._splitter.isOverlong and self.isOpen:
            cause = f"A message can have at most {self._manager.limits.maxMessageBytes} bytes."
            self.dismiss("tooLarge", cause)

    def dismiss(self, code: str, message: str) -> None:
        self.write(self.format(farewell(code, message)))
        self.listener.connectionLost(isFinal=True)

    def ping(self) -> None:
        self.listener.sendHeartbeat()


class TcpSocket(protocol.Protocol):
    transport: Any

    def __init__(self, manager: ConnectionManager, connect: Callable[[Any], Any]) -> None:
        """`connect` makes a connection of a transport."""
        self._manager = manager
        self._connect = connect

    def connectionMade(self) -> None:
        try:
            self._manager.checkClient(addressOf(self.transport))
            refusal = None
        except Refusal as error:
            refusal = error
        self._connection = self._connect(self.transport)
        self.dataReceived = self._connection.dataReceived  # type: ignore[method-assign]
        if refusal is not None:
            self._connection.dismiss(refusal.code, refusal.message)

    def connectionLost(self, reason: Failure = protocol.connectionDone) -> None:
        self._connection.connectionLost()

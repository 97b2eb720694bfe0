"""Messages that each end in one delimiter byte, such as a line feed, over TCP or inside WebSocket frames."""

import socket
from functools import cache
from typing import Any

from websockets.frames import Frame

from ..core.limits.options import Limits
from .connection import ConnectionManager, SocketConnection
from .frames import DATA, frameOf
from .interpreted import Framing, InterpreterAdapter, MakeInterpreter
from .websocket import WebSocketConnection


class DelimiterSplitter:
    def __init__(self, maxBytes: int, delimiter: bytes = b"\0") -> None:
        self._delimiter = delimiter
        self.isOverlong = False
        self._maxBytes = maxBytes
        self._unread = bytearray()

    def feed(self, data: bytes) -> list[bytes]:
        """The messages that are complete, up to the first that is too long."""
        if self.isOverlong:
            return []
        *messages, rest = data.split(self._delimiter)
        if messages and self._unread:
            messages[0] = bytes(self._unread) + messages[0]
            self._unread.clear()
        self._unread += rest
        for index, message in enumerate(messages):
            if len(message) > self._maxBytes:
                self.isOverlong = True
                return messages[:index]
        self.isOverlong = len(self._unread) > self._maxBytes
        return messages


@cache
def _framing(delimiter: bytes, isWebSocket: bool) -> Framing:
    """Cached, since connections share a broadcast's bytes only if they have the same function."""

    def delimit(message: bytes) -> bytes:
        # A delimiter in a player's text would let them forge a message from the server.
        return message.replace(delimiter, b" ") + delimiter

    return (lambda message: frameOf(delimit(message))) if isWebSocket else delimit


def _endIfOverlong(splitter: DelimiterSplitter, adapter: InterpreterAdapter, limits: Limits) -> None:
    if splitter.isOverlong:
        adapter.dismiss("tooLarge", f"A message can have at most {limits.maxMessageBytes} bytes.")


class DelimitedConnection(SocketConnection[bytes]):
    listener: InterpreterAdapter

    def __init__(self, transport: Any, manager: ConnectionManager, make: MakeInterpreter, delimiter: bytes) -> None:
        self._splitter = DelimiterSplitter(manager.limits.maxMessageBytes, delimiter)
        super().__init__(
            transport, manager, lambda: InterpreterAdapter(self, manager, _framing(delimiter, False), make)
        )

    def dataReceived(self, data: bytes) -> None:
        if self.isOpen:
            self.unitsReceived(self._splitter.feed(data))

    def handle(self, unit: bytes) -> int:
        return self.listener.messageReceived(unit)

    def caughtUp(self) -> None:
        if self.isOpen:
            _endIfOverlong(self._splitter, self.listener, self._manager.limits)

    def dismiss(self, code: str, message: str) -> None:
        self.listener.dismiss(code, message)

    def ping(self) -> None:
        """The protocol has no ping. The system's keep-alive finds dead peers: see `keepAlive`."""
        self._silentBeats = 0


def keepAlive(listening: socket.socket, limits: Limits) -> None:
    """Has the system probe the silent peers of a listening socket, whose connections inherit its options."""
    listening.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    interval = min(max(1, round(limits.heartbeatInterval)), 32767)
    for name, value in (
        ("TCP_KEEPIDLE", interval),
        ("TCP_KEEPINTVL", interval),
        ("TCP_USER_TIMEOUT", min(round(limits.heartbeatTimeout * 1000), 2**31 - 1)),
    ):
        # Not every system has each.
        if hasattr(socket, name):
            listening.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)


class DelimitedWebSocket(WebSocketConnection):
    listener: InterpreterAdapter

    def __init__(self, transport: Any, manager: ConnectionManager, make: MakeInterpreter, delimiter: bytes) -> None:
        self._splitter = DelimiterSplitter(manager.limits.maxMessageBytes, delimiter)
        super().__init__(transport, manager, lambda: InterpreterAdapter(self, manager, _framing(delimiter, True), make))

    def framesReceived(self, frames: list[bytes | Frame]) -> None:
        """Each message counts against the rate, however many share a frame. So does a frame that completes none."""
        payloads = (each if isinstance(each, bytes) else bytes(each.data) * (each.opcode in DATA) for each in frames)
        self.unitsReceived([unit for payload in payloads for unit in self._splitter.feed(payload) or [b""]])

    def handle(self, unit: Any) -> int:
        return self.listener.messageReceived(unit)

    def caughtUp(self) -> None:
        super().caughtUp()
        if self.isOpen:
            _endIfOverlong(self._splitter, self.listener, self._manager.limits)

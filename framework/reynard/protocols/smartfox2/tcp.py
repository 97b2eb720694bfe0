"""Raw TCP: packets back to back."""

import socket
import struct
import sys
from collections.abc import Callable
from typing import Any

from ...transports.connection import ConnectionManager, SocketConnection
from ...transports.outbox import socketOf
from .packets import Splitter
from .reconnection import Reconnectable

# `tcpi_bytes_acked` in Linux's `struct tcp_info`.
_BYTES_ACKED = struct.Struct("120xQ")


class PacketConnection(SocketConnection[bytes]):
    listener: Reconnectable

    def __init__(
        self, transport: Any, manager: ConnectionManager, listen: Callable[["PacketConnection"], Reconnectable]
    ) -> None:
        self._splitter = Splitter(manager.limits.maxMessageBytes)
        self._written = self._undelivered = 0
        self._socket = socketOf(transport)
        canAsk = sys.platform == "linux" and self._socket is not None and self._socket.family != socket.AF_UNIX
        # Twisted closes a socket before it reports the loss. While this file is open, the socket can still be asked.
        self._file = self._socket.makefile("rb", buffering=0) if canAsk else None
        super().__init__(transport, manager, lambda: listen(self))

    def send(self, packet: bytes) -> None:
        self._written += len(packet)
        self._undelivered += len(packet) if self._file is not None else 0
        self.write(packet)

    def undeliveredBytes(self) -> int:
        """How much of what was sent the peer's system has not acknowledged. 0 where there is no way to know."""
        if self._file is not None and not self._file.closed:
            info = self._socket.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, _BYTES_ACKED.size)
            self._undelivered = max(0, self._written - _BYTES_ACKED.unpack(info)[0])
        return self._undelivered

    def dataReceived(self, data: bytes) -> None:
        if self.isOpen and ((packets := self._splitter.feed(data)) or self._splitter.fault):
            self.unitsReceived(packets)

    def handle(self, unit: bytes) -> int:
        return self.listener.adapter.messageReceived(unit)

    def caughtUp(self) -> None:
        if (fault := self._splitter.fault) is not None and self.isOpen:
            self.dismiss(fault.code, fault.message)

    def dismiss(self, code: str, message: str) -> None:
        self.listener.adapter.dismiss(code, message)

    def ping(self) -> None:
        """Only the client can ping. The system's keep-alive finds dead peers."""
        self._silentBeats = 0

    def connectionLost(self, reason: object = None) -> None:
        if self._file is not None:
            self.undeliveredBytes()
            self._file.close()
        super().connectionLost()

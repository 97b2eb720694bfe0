"""Raw TCP: packets back to back."""

import socket
import struct
import sys
from collections import deque
from collections.abc import Callable
from typing import Any

from ...transports.connection import ConnectionManager, SocketConnection
from ...transports.outbox import socketOf
from ...transports.tls import TlsTransport
from .packets import Splitter
from .reconnection import Reconnectable

# `tcpi_bytes_acked` in Linux's `struct tcp_info`.
_BYTES_ACKED = struct.Struct("120xQ")
_RECORDS_PER_CHECK = 256


class PacketConnection(SocketConnection[bytes]):
    listener: Reconnectable

    def __init__(
        self, transport: Any, manager: ConnectionManager, listen: Callable[["PacketConnection"], Reconnectable]
    ) -> None:
        self._splitter = Splitter(manager.limits.maxMessageBytes)
        self._written = self._undelivered = 0
        self._tls = transport if isinstance(transport, TlsTransport) else None
        self._socket = socketOf(transport if self._tls is None else self._tls.transport)
        # Under TLS, each record that may not have arrived: where it ends in the socket's stream, and its plain size.
        self._records: deque[tuple[int, int]] = deque()
        self._delivered = 0
        canAsk = sys.platform == "linux" and self._socket is not None and self._socket.family != socket.AF_UNIX
        # Twisted closes a socket before it reports the loss. While this file is open, the socket can still be asked.
        self._file = self._socket.makefile("rb", buffering=0) if canAsk else None
        if self._tls is not None and canAsk:
            self._tls.wroteRecord = self._wroteRecord
        super().__init__(transport, manager, lambda: listen(self))

    def send(self, packet: bytes) -> None:
        self._written += len(packet)
        self._undelivered += len(packet) if self._file is not None else 0
        self.write(packet)

    def undeliveredBytes(self) -> int:
        """How much of what was sent the peer's system has not acknowledged. 0 where there is no way to know."""
        if self._file is not None and not self._file.closed:
            info = self._socket.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, _BYTES_ACKED.size)
            self._undelivered = max(0, self._written - self._plainWithin(_BYTES_ACKED.unpack(info)[0]))
        return self._undelivered

    def _wroteRecord(self, size: int) -> None:
        assert self._tls is not None
        self._records.append((self._tls.sentBytes, size))
        if len(self._records) % _RECORDS_PER_CHECK == 0:
            self.undeliveredBytes()

    def _plainWithin(self, acknowledged: int) -> int:
        """A record that has arrived in part cannot be decrypted."""
        if self._tls is None:
            return acknowledged
        while self._records and self._records[0][0] <= acknowledged:
            self._delivered += self._records.popleft()[1]
        return self._delivered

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

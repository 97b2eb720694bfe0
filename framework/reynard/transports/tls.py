"""TLS between a socket and its protocol.

Twisted's own goes through pyOpenSSL, a timer and the reactor for every write, which doubles the cost of a message.
"""

import ssl
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from twisted.internet import protocol
from twisted.internet.interfaces import IPushProducer, ISSLTransport
from twisted.python.failure import Failure
from zope.interface import implementer

from .outbox import socketOf, writeThrough

_RECORD_BYTES = 16 * 1024


# Without `IPushProducer`, twisted.web would write a whole file at once, however slowly the client reads.
@implementer(ISSLTransport, IPushProducer)
class TlsTransport:
    """The protocol of a socket's transport, and the transport of `inner`, which is made after the handshake."""

    def __init__(self, context: ssl.SSLContext, makeProtocol: Callable[[], Any]) -> None:
        self._incoming, self._outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        self._tls = context.wrap_bio(self._incoming, self._outgoing, server_side=True)
        self._makeProtocol = makeProtocol
        self.inner: Any = None
        self.disconnecting = False
        self.sentBytes = 0
        """Encrypted, from the start of the handshake."""
        self.wroteRecord: Callable[[int], None] | None = None
        """Is given the plain size of each record, once `sentBytes` includes it."""

    def __getattr__(self, name: str) -> Any:
        """Addresses, producers and pausing are the socket's."""
        return getattr(self.transport, name)

    def makeConnection(self, transport: Any) -> None:
        self.transport, self._socket = transport, socketOf(transport)

    def dataReceived(self, data: bytes) -> None:
        if self.disconnecting:
            return
        self._incoming.write(data)
        parts, hasEnded = [], False
        try:
            if self.inner is None:
                self._tls.do_handshake()
                self.inner = self._makeProtocol()
                self.inner.holder = self
                self.inner.makeConnection(self)
            while self._incoming.pending and not hasEnded:
                parts.append(part := self._tls.read(_RECORD_BYTES))
                hasEnded = not part
        except ssl.SSLWantReadError:
            pass
        except ssl.SSLError:
            hasEnded = True
            # First, since nothing can be encrypted any more.
            self.loseConnection()
        if self._outgoing.pending:
            self._send()
        if data := b"".join(parts):
            self.inner.dataReceived(data)
        if hasEnded:
            # Last, since twisted.web reads no request from a transport that is closing.
            self.loseConnection()
            self.transport.loseConnection()

    def write(self, data: bytes) -> None:
        if len(data) > _RECORD_BYTES:
            # A record at a time, since the buffer keeps the largest size that it has had.
            for start in range(0, len(data), _RECORD_BYTES):
                self.write(data[start : start + _RECORD_BYTES])
        elif data and not self.disconnecting:
            self._tls.write(data)
            self._send()
            if self.wroteRecord is not None:
                self.wroteRecord(len(data))

    def writeSequence(self, parts: Iterable[bytes]) -> None:
        self.write(b"".join(parts))

    def _send(self) -> None:
        data = self._outgoing.read()
        self.sentBytes += len(data)
        writeThrough(self.transport, self._socket, data)

    def loseConnection(self) -> None:
        if not self.disconnecting:
            self.disconnecting = True
            # It raises, since it would go on to wait for the client's answer.
            with suppress(ssl.SSLError):
                self._tls.unwrap()
            self._send()
            # Closing outright with unread input resets the connection, and the peer loses our last words.
            (self.transport.loseConnection if self._socket is None else self.transport.loseWriteConnection)()

    def abortConnection(self) -> None:
        self.disconnecting = True
        self.transport.abortConnection()

    def connectionLost(self, reason: Failure = protocol.connectionDone) -> None:
        self.disconnecting = True
        inner, self.inner, self.wroteRecord = self.inner, None, None
        if inner is not None:
            inner.connectionLost(reason)

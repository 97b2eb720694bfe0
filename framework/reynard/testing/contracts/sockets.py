"""Gives a `MemoryServer` its real listeners, on sockets in memory."""

from types import SimpleNamespace
from typing import Any

from twisted.internet.address import IPv4Address, UNIXAddress
from twisted.internet.testing import StringTransport
from websockets.frames import Frame, Opcode

from ...app.listeners import Listeners
from ...transports.admission import Admission
from ...transports.connection import ConnectionManager
from ...transports.outbox import Flusher
from ..server import MemoryServer

_PEER = IPv4Address("TCP", "127.0.0.1", 1)
_HANDSHAKE = (
    "GET /{} HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n"
)


class MemorySocket(StringTransport):
    """A client's socket. With `path`, it opens a WebSocket there, and `frame` wraps what it sends."""

    def __init__(self, server: MemoryServer, factory: Any, path: str | None) -> None:
        super().__init__(peerAddress=_PEER, lenient=True)  # type: ignore[no-untyped-call]
        self._server, self._path = server, path
        self._protocol = factory.buildProtocol(_PEER)
        self._run(self._protocol.makeConnection, self)
        if path is not None:
            self.send(_HANDSHAKE.format(path).encode())

    @property
    def received(self) -> bytes:
        return bytes(self.io.getvalue())

    def setTcpNoDelay(self, isOn: bool) -> None:
        pass

    def frame(self, message: bytes) -> bytes:
        return message if self._path is None else Frame(Opcode.BINARY, message).serialize(mask=True)

    def send(self, data: bytes) -> None:
        if not self.disconnecting:
            self._run(self._protocol.dataReceived, data)

    def drop(self) -> None:
        self._run(self._protocol.connectionLost)

    def _run(self, function: Any, *arguments: object) -> None:
        self._server.loop.call_soon(function, *arguments)
        # The server pauses for a moment within a burst of messages.
        self._server.advance(0.05)


class MemoryListeners:
    def __init__(self, server: MemoryServer) -> None:
        self._server = server
        self._factories: dict[str, Any] = {}
        real, world = server._server, server.registry.runtime.world
        admission = Admission(world, lambda: real.config.keys, maxFiles=10_000)
        self.manager = ConnectionManager(
            server.loop, world, Flusher(world.clock), admission, server.registry.open, server.registry.leave
        )
        server._complete(Listeners(self, real, self.manager).bind({}))

    def listenTCP(self, number: int, factory: Any, **options: object) -> object:
        """All that `Listeners` needs of a reactor. An address without a port keeps it from setting socket options."""
        self._factories[factory.name] = factory
        return SimpleNamespace(getHost=lambda: UNIXAddress(None), stopReading=lambda: None)

    def connect(self, listener: str, path: str | None) -> MemorySocket:
        return MemorySocket(self._server, self._factories[listener], path)

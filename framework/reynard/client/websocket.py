"""The WebSocket transport."""

import asyncio
import contextlib
from ssl import SSLContext
from typing import Self
from urllib.parse import urlsplit

import msgspec
from websockets import CloseCode, ConnectionClosed, InvalidStatus, State, Subprotocol, WebSocketException
from websockets.asyncio.client import ClientConnection, connect

from reynard.client.transport import PACKED, Dropped, Message, Transport, TransportOptions, decode, garbled
from reynard.core.refusal import Refusal

_MSGPACK = Subprotocol("reynard.msgpack")
_LOOPBACK = {"localhost", "127.0.0.1", "::1"}


class WebSocketTransport(Transport):
    """Only a cluster starts the heartbeat, since the library's keepalive has a fixed interval and closes slowly."""

    def __init__(self, socket: ClientConnection) -> None:
        self._socket = socket
        self._binary = socket.subprotocol == _MSGPACK
        self._pinging: asyncio.Task[None] | None = None

    @classmethod
    async def open(cls, url: str, tls: SSLContext | None, options: TransportOptions) -> Self:
        try:
            socket = await connect(
                socketUrl(url),
                subprotocols=[_MSGPACK] if options.msgpack else None,
                ssl=tls,
                compression=None,
                proxy=None if urlsplit(url).hostname in _LOOPBACK else True,
                open_timeout=options.connectTimeout,
                ping_interval=options.heartbeatInterval,
                ping_timeout=options.heartbeatInterval,
                close_timeout=2,
                max_size=options.maxMessageBytes,
            )
        except (OSError, ValueError, WebSocketException) as error:
            cause = str(error)
            if isinstance(error, InvalidStatus) and error.response.status_code in (200, 404):
                cause = "no WebSocket is there. Give a Reynard server's address, without the path of a page"
            raise Refusal("connectionFailed", f"Could not connect to {url}: {cause}") from error
        return cls(socket)

    @property
    def isOpen(self) -> bool:
        return self._socket.state is State.OPEN

    def encode(self, message: Message) -> bytes:
        return msgspec.msgpack.encode(message) if self._binary else msgspec.json.encode(message)

    async def send(self, frame: bytes) -> None:
        try:
            await self._socket.send(frame, text=not (self._binary or frame.startswith(PACKED)))
        except ConnectionClosed:
            return

    async def receive(self) -> Message:
        try:
            frame = await self._socket.recv(decode=False)
            self._quietBeats = 0
            return decode(frame, self._binary)
        except ConnectionClosed as closed:
            self._stopHeartbeat()
            raise _dropped(closed) from None
        except (msgspec.DecodeError, UnicodeDecodeError):
            self._stopHeartbeat()
            await self._socket.close(CloseCode.INVALID_DATA)
            raise Dropped(garbled(), isFinal=True) from None

    async def close(self) -> None:
        self._stopHeartbeat()
        await self._socket.close(CloseCode.NORMAL_CLOSURE)

    def abort(self) -> None:
        self._stopHeartbeat()
        self._socket.transport.abort()

    def _ping(self) -> None:
        self._pinging = asyncio.create_task(self._awaitPong())

    async def _awaitPong(self) -> None:
        with contextlib.suppress(ConnectionClosed):
            await (await self._socket.ping())
            self._quietBeats = 0


def socketUrl(url: str) -> str:
    parts = urlsplit(url)
    # A path that ends in a slash is the server's root, which a proxy may have put anywhere.
    path = f"{parts.path or '/'}ws" if parts.path[-1:] in ("", "/") else parts.path
    return parts._replace(scheme=parts.scheme.replace("http", "ws"), path=path).geturl()


def _dropped(closed: ConnectionClosed) -> Dropped:
    codes = {frame.code for frame in (closed.rcvd, closed.sent) if frame}
    if CloseCode.SERVICE_RESTART in codes:
        return Dropped(Refusal("serverStopped", "The server has stopped."))
    if CloseCode.MESSAGE_TOO_BIG in codes:
        return Dropped(Refusal("connectionLost", "A message was too large."), isFinal=True)
    isBroken = CloseCode.PROTOCOL_ERROR in codes or CloseCode.INVALID_DATA in codes
    return Dropped(Refusal("connectionLost", "The connection was lost."), isFinal=isBroken)

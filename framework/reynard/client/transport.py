"""Carries whole messages to and from a server, knowing nothing of their meaning."""

from typing import Any, Protocol, Self
from urllib.parse import urlsplit

import msgspec
from websockets import CloseCode, ConnectionClosed, Subprotocol, WebSocketException
from websockets.asyncio.client import ClientConnection, connect

from reynard.core.refusal import Refusal

Message = dict[str, Any]

_MSGPACK = Subprotocol("reynard.msgpack")
_LOOPBACK = {"localhost", "127.0.0.1", "::1"}
_JSON_DECODER = msgspec.json.Decoder(Message)
_MSGPACK_DECODER = msgspec.msgpack.Decoder(Message)


class Transport(Protocol):
    async def send(self, message: Message) -> None:
        """Writes in the order called, then waits while the server is behind. An ending shows only in `receive`."""

    async def receive(self) -> Message:
        """The next message. Once the connection has ended, raises a `Refusal` that says why."""

    async def close(self) -> None:
        """Tells the server that the user is leaving on purpose."""


class WebSocketTransport:
    def __init__(self, socket: ClientConnection) -> None:
        self._socket = socket
        self._binary = socket.subprotocol == _MSGPACK

    @classmethod
    async def open(
        cls, url: str, *, msgpack: bool, connectTimeout: float, heartbeatInterval: float, maxMessageBytes: int
    ) -> Self:
        try:
            parts = urlsplit(url)
            path = "/ws" if parts.path in ("", "/") else parts.path
            socket = await connect(
                parts._replace(scheme=parts.scheme.replace("http", "ws"), path=path).geturl(),
                subprotocols=[_MSGPACK] if msgpack else None,
                compression=None,
                proxy=None if parts.hostname in _LOOPBACK else True,
                open_timeout=connectTimeout,
                ping_interval=heartbeatInterval,
                ping_timeout=heartbeatInterval,
                close_timeout=2,
                max_size=maxMessageBytes,
            )
        except (OSError, ValueError, WebSocketException) as error:
            raise Refusal("connectionFailed", f"Could not connect to {url}: {error}") from error
        return cls(socket)

    async def send(self, message: Message) -> None:
        frame = msgspec.msgpack.encode(message) if self._binary else msgspec.json.encode(message)
        try:
            await self._socket.send(frame, text=not self._binary)
        except ConnectionClosed:
            return

    async def receive(self) -> Message:
        try:
            frame = await self._socket.recv(decode=False)
            return (_MSGPACK_DECODER if self._binary else _JSON_DECODER).decode(frame)
        except ConnectionClosed as closed:
            raise _closeReason(closed) from None
        except (msgspec.DecodeError, UnicodeDecodeError):
            await self._socket.close(CloseCode.INVALID_DATA)
            raise Refusal("connectionLost", "The server sent something that is not a Reynard message.") from None

    async def close(self) -> None:
        await self._socket.close(CloseCode.NORMAL_CLOSURE)


def _closeReason(closed: ConnectionClosed) -> Refusal:
    codes = [frame.code for frame in (closed.rcvd, closed.sent) if frame]
    if CloseCode.SERVICE_RESTART in codes:
        return Refusal("serverStopped", "The server has stopped.")
    if CloseCode.MESSAGE_TOO_BIG in codes:
        return Refusal("connectionLost", "A message was too large.")
    return Refusal("connectionLost", "The connection was lost.")

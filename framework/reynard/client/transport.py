"""Carries whole messages to and from a server, knowing nothing of their meaning."""

import asyncio
import contextlib
from collections.abc import Callable
from ssl import SSLContext
from typing import Any, Protocol, Self
from urllib.parse import urlsplit

import msgspec
from websockets import CloseCode, ConnectionClosed, InvalidStatus, State, Subprotocol, WebSocketException
from websockets.asyncio.client import ClientConnection, connect

from reynard.core.refusal import Refusal

Message = dict[str, Any]

PACKED = b"\xc1"

_MSGPACK = Subprotocol("reynard.msgpack")
_LOOPBACK = {"localhost", "127.0.0.1", "::1"}
_JSON_DECODER = msgspec.json.Decoder(Message)
_MSGPACK_DECODER = msgspec.msgpack.Decoder(Message)


class Dropped(Exception):
    """A connection has ended. Unless `isFinal`, the session may go on over another."""

    def __init__(self, reason: Refusal, *, isFinal: bool = False) -> None:
        super().__init__(reason)
        self.reason = reason
        self.isFinal = isFinal


class Heartbeat:
    """Pings after about `interval` of quiet, and gives up after as long again.

    It counts beats rather than time, so a busy event loop doesn't take its own delay for a dead server.
    """

    def __init__(self, ping: Callable[[], None], giveUp: Callable[[], None]) -> None:
        self.quietBeats = 0
        self._ping = ping
        self._giveUp = giveUp
        self._timer: asyncio.TimerHandle | None = None

    @property
    def hasGivenUp(self) -> bool:
        return self.quietBeats >= 4

    def start(self, interval: float) -> None:
        self.stop()
        self._timer = asyncio.get_running_loop().call_later(interval / 2, self._beat, interval)

    def stop(self) -> None:
        if self._timer:
            self._timer.cancel()

    def _beat(self, interval: float) -> None:
        self.quietBeats += 1
        self.start(interval)
        if self.quietBeats == 2:
            self._ping()
        elif self.hasGivenUp:
            self._giveUp()


class Transport(Protocol):
    """One connection."""

    @property
    def isOpen(self) -> bool: ...

    @property
    def fellSilent(self) -> bool: ...

    def watch(self, interval: float) -> None:
        """From now on, a `Heartbeat` of this interval ends a silent connection."""

    def encode(self, message: Message) -> bytes:
        """The frame for `send`, on this connection or on one that replaces it."""

    async def send(self, frame: bytes) -> None:
        """Writes in the order called, then waits while the server is behind. An ending shows only in `receive`."""

    async def receive(self) -> Message:
        """The next message. Once the connection has ended or fallen silent, raises `Dropped`."""

    async def close(self) -> None:
        """Tells the server that the user is leaving on purpose."""

    def abort(self) -> None:
        """Ends the connection at once, but not the session."""


class WebSocketTransport:
    def __init__(self, socket: ClientConnection) -> None:
        self._socket = socket
        self._binary = socket.subprotocol == _MSGPACK
        # For a cluster. The library's own keepalive has a fixed interval, and then waits for a closing handshake.
        self._heartbeat = Heartbeat(self._startPing, self.abort)
        self._pinging: asyncio.Task[None] | None = None

    @classmethod
    async def open(
        cls,
        url: str,
        *,
        tls: SSLContext | None,
        msgpack: bool,
        connectTimeout: float,
        heartbeatInterval: float,
        maxMessageBytes: int,
    ) -> Self:
        try:
            socket = await connect(
                socketUrl(url),
                subprotocols=[_MSGPACK] if msgpack else None,
                ssl=tls,
                compression=None,
                proxy=None if urlsplit(url).hostname in _LOOPBACK else True,
                open_timeout=connectTimeout,
                ping_interval=heartbeatInterval,
                ping_timeout=heartbeatInterval,
                close_timeout=2,
                max_size=maxMessageBytes,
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

    @property
    def fellSilent(self) -> bool:
        return self._heartbeat.hasGivenUp

    def watch(self, interval: float) -> None:
        self._heartbeat.start(interval)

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
            self._heartbeat.quietBeats = 0
            return decode(frame, self._binary)
        except ConnectionClosed as closed:
            self._heartbeat.stop()
            raise _dropped(closed) from None
        except (msgspec.DecodeError, UnicodeDecodeError):
            self._heartbeat.stop()
            await self._socket.close(CloseCode.INVALID_DATA)
            raise Dropped(garbled(), isFinal=True) from None

    async def close(self) -> None:
        self._heartbeat.stop()
        await self._socket.close(CloseCode.NORMAL_CLOSURE)

    def abort(self) -> None:
        self._heartbeat.stop()
        self._socket.transport.abort()

    def _startPing(self) -> None:
        self._pinging = asyncio.create_task(self._ping())

    async def _ping(self) -> None:
        with contextlib.suppress(ConnectionClosed):
            await (await self._socket.ping())
            self._heartbeat.quietBeats = 0


def socketUrl(url: str) -> str:
    parts = urlsplit(url)
    path = "/ws" if parts.path in ("", "/") else parts.path
    return parts._replace(scheme=parts.scheme.replace("http", "ws"), path=path).geturl()


def decode(frame: bytes, isMsgpack: bool) -> Message:
    """A packed message stays as it is, since only its room knows the layout."""
    if frame.startswith(PACKED):
        return {"packed": frame}
    return (_MSGPACK_DECODER if isMsgpack else _JSON_DECODER).decode(frame)


def garbled() -> Refusal:
    return Refusal("connectionLost", "The server sent something that is not a Reynard message.")


def _dropped(closed: ConnectionClosed) -> Dropped:
    codes = {frame.code for frame in (closed.rcvd, closed.sent) if frame}
    if CloseCode.SERVICE_RESTART in codes:
        return Dropped(Refusal("serverStopped", "The server has stopped."))
    if CloseCode.MESSAGE_TOO_BIG in codes:
        return Dropped(Refusal("connectionLost", "A message was too large."), isFinal=True)
    isBroken = CloseCode.PROTOCOL_ERROR in codes or CloseCode.INVALID_DATA in codes
    return Dropped(Refusal("connectionLost", "The connection was lost."), isFinal=isBroken)

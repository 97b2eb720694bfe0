"""The raw TCP transport."""

import asyncio
import contextlib
from ssl import SSLContext
from typing import Self
from urllib.parse import urlsplit

import msgspec

from reynard.client.transport import Dropped, Message, Transport, TransportOptions, decode, garbled
from reynard.core.refusal import Refusal

_PONG = {"op": "ping"}
# No request of the session has this id, so its answer is counted and otherwise ignored.
_PING = {"id": 0, "op": "ping"}


class TcpTransport(Transport):
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, options: TransportOptions) -> None:
        self._reader = reader
        self._writer = writer
        self._maxMessageBytes = options.maxMessageBytes
        self._isResuming = False
        self._ended = asyncio.Event()
        self.startHeartbeat(options.heartbeatInterval)

    @classmethod
    async def open(cls, url: str, tls: SSLContext | None, options: TransportOptions) -> Self:
        try:
            parts = urlsplit(url)
            if not (parts.hostname and parts.port):
                raise ValueError("expected tcp://HOST:PORT")
            async with asyncio.timeout(options.connectTimeout):
                reader, writer = await asyncio.open_connection(parts.hostname, parts.port, ssl=tls)
        except (OSError, ValueError) as error:
            raise Refusal("connectionFailed", f"Could not connect to {url}: {str(error) or 'timed out'}") from error
        return cls(reader, writer, options)

    @property
    def isOpen(self) -> bool:
        return not self._writer.is_closing()

    def encode(self, message: Message) -> bytes:
        self._isResuming = self._isResuming or message["op"] == "resume"
        return msgspec.msgpack.encode(message)

    async def send(self, frame: bytes) -> None:
        self._write(frame)
        with contextlib.suppress(OSError):
            await self._writer.drain()

    def _write(self, frame: bytes) -> None:
        if self.isOpen:
            self._writer.write(len(frame).to_bytes(4) + frame)

    async def receive(self) -> Message:
        try:
            size = int.from_bytes(await self._reader.readexactly(4))
            if size > self._maxMessageBytes:
                self.abort()
                raise Dropped(Refusal("connectionLost", "A message was too large."), isFinal=True)
            message = decode(await self._reader.readexactly(size), isMsgpack=True)
        except (OSError, asyncio.IncompleteReadError):
            self.abort()
            raise Dropped(Refusal("connectionLost", "The connection was lost.")) from None
        except (msgspec.DecodeError, UnicodeDecodeError):
            self.abort()
            raise Dropped(garbled(), isFinal=True) from None
        self._quietBeats, self._isResuming = 0, False
        if message.get("event") == "heartbeat":
            self._write(self.encode(_PONG))
        return message

    def _ping(self) -> None:
        # Not during a resume: any request would tell the server that its answer had arrived.
        if not self._isResuming:
            self._write(self.encode(_PING))

    async def close(self) -> None:
        """TCP has no close code, and the server takes the bare end of the stream for a drop."""
        self._write(self.encode({"op": "logout"}))
        with contextlib.suppress(OSError):
            if self.isOpen:
                (self._writer.write_eof if self._writer.can_write_eof() else self._writer.close)()
            async with asyncio.timeout(2):
                await self._ended.wait()
        self.abort()

    def abort(self) -> None:
        self._stopHeartbeat()
        self._ended.set()
        self._writer.transport.abort()

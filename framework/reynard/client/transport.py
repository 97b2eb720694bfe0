"""Carries whole messages to and from a server, knowing nothing of their meaning."""

import asyncio
from abc import ABC, abstractmethod
from typing import Any

import attrs
import msgspec

from reynard.client.compact import CHANGES, WHOLE_VIEW
from reynard.core.refusal import Refusal

Message = dict[str, Any]

PACKED = b"\xc1"
_COMPACT = (bytes([CHANGES]), bytes([WHOLE_VIEW]))

_JSON_DECODER = msgspec.json.Decoder(Message)
_MSGPACK_DECODER = msgspec.msgpack.Decoder(Message)


class Dropped(Exception):
    """A connection has ended. Unless `isFinal`, the session may go on over another."""

    def __init__(self, reason: Refusal, *, isFinal: bool = False) -> None:
        super().__init__(reason)
        self.reason = reason
        self.isFinal = isFinal


@attrs.frozen
class TransportOptions:
    connectTimeout: float
    msgpack: bool = False
    heartbeatInterval: float = 10
    maxMessageBytes: int = 16 * 2**20


class Transport(ABC):
    """One connection, and its heartbeat. A subclass sets `_quietBeats` to 0 whenever it hears from the server."""

    # Beats are counted rather than time, so that a busy event loop doesn't take its own delay for a dead server.
    _quietBeats = 0
    _timer: asyncio.TimerHandle | None = None

    @property
    @abstractmethod
    def isOpen(self) -> bool: ...

    @abstractmethod
    def encode(self, message: Message) -> bytes:
        """The frame for `send`, on this connection or on one that replaces it."""

    @abstractmethod
    async def send(self, frame: bytes) -> None:
        """Writes in the order called, then waits while the server is behind. An ending shows only in `receive`."""

    @abstractmethod
    async def receive(self) -> Message:
        """The next message. Once the connection has ended or fallen silent, raises `Dropped`."""

    @abstractmethod
    async def close(self) -> None:
        """Tells the server that the user is leaving on purpose."""

    @abstractmethod
    def abort(self) -> None:
        """Ends the connection at once, but not the session."""

    @abstractmethod
    def _ping(self) -> None: ...

    @property
    def fellSilent(self) -> bool:
        return self._quietBeats >= 4

    def startHeartbeat(self, interval: float) -> None:
        """From now on, pings after about `interval` of quiet, and aborts after as long again."""
        self._stopHeartbeat()
        self._timer = asyncio.get_running_loop().call_later(interval / 2, self._beat, interval)

    def _stopHeartbeat(self) -> None:
        if self._timer:
            self._timer.cancel()

    def _beat(self, interval: float) -> None:
        self._quietBeats += 1
        self.startHeartbeat(interval)
        if self._quietBeats == 2:
            self._ping()
        elif self.fellSilent:
            self.abort()


def decode(frame: bytes, isMsgpack: bool) -> Message:
    """A packed message or a compact update stays as it is, since only its room can read it."""
    if frame.startswith(PACKED):
        return {"packed": frame}
    if frame.startswith(_COMPACT):
        return {"compact": frame}
    return (_MSGPACK_DECODER if isMsgpack else _JSON_DECODER).decode(frame)


def garbled() -> Refusal:
    return Refusal("connectionLost", "The server sent something that is not a Reynard message.")

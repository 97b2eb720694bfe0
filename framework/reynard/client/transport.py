"""Carries whole messages to and from a server, knowing nothing of their meaning."""

import asyncio
from collections.abc import Callable
from typing import Any, Protocol

import msgspec

from reynard.core.refusal import Refusal

Message = dict[str, Any]

PACKED = b"\xc1"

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


def decode(frame: bytes, isMsgpack: bool) -> Message:
    """A packed message stays as it is, since only its room knows the layout."""
    if frame.startswith(PACKED):
        return {"packed": frame}
    return (_MSGPACK_DECODER if isMsgpack else _JSON_DECODER).decode(frame)


def garbled() -> Refusal:
    return Refusal("connectionLost", "The server sent something that is not a Reynard message.")

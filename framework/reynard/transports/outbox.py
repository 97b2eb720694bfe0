"""The write path: gather a connection's frames, and send them once per turn of the event loop."""

import logging
import time
from typing import Any, Protocol

from twisted.internet import tcp
from twisted.internet.interfaces import IPushProducer, ISSLTransport
from zope.interface import implementer

from ..core.clock import Clock
from ..core.limits.logthrottle import LogThrottle
from ..core.limits.work import Payer

log = logging.getLogger("reynard.server")


def socketOf(transport: Any) -> Any:
    """None under TLS, where writing to the socket would bypass the encryption."""
    isPlain = isinstance(transport, tcp.Connection) and not ISSLTransport.providedBy(transport)
    return transport.getHandle() if isPlain else None


def unsentBy(transport: Any) -> int:
    """The bytes in a socket transport's own buffer. Twisted has no public way to ask."""
    return len(getattr(transport, "dataBuffer", b"")) + getattr(transport, "_tempDataLen", 0)


def writeThrough(transport: Any, socket: Any, data: bytes) -> None:
    """Straight to the transport's `socket`, if it has one and nothing is waiting. The transport takes what is left."""
    if socket is not None and not unsentBy(transport):
        try:  # noqa: SIM105 (`suppress` is slow for something that runs for every message)
            data = data[socket.send(data) :]
        except OSError:
            # Full or broken: the transport knows what to do in either case.
            pass
    if data:
        transport.write(data)


class Flushable(Protocol):
    def flush(self) -> None: ...


class Flusher:
    def __init__(self, clock: Clock) -> None:
        self.messages = 0
        """Sent to all clients so far."""
        self._clock = clock
        self.due: list[Flushable] = []
        self._logThrottle = LogThrottle(time.monotonic)

    def add(self, outbox: Flushable) -> None:
        if not self.due:
            self._clock.callSoon(self._flush)
        self.due.append(outbox)

    def noteOverflow(self, unread: int) -> None:
        if self._logThrottle.isDue():
            log.warning("A client was cut off with %d bytes unread, which is more than maxOutputBytes", unread)

    def _flush(self) -> None:
        due = self.due.copy()
        self.due.clear()
        for outbox in due:
            outbox.flush()


@implementer(IPushProducer)
class Outbox:
    """Twisted buffers without limit, so this holds back what the peer is not reading, and counts it."""

    __slots__ = (
        "_backlog",
        "_flusher",
        "_frames",
        "_held",
        "_isOpen",
        "_limit",
        "_socket",
        "_transport",
        "_uncounted",
        "payer",
    )

    def __init__(self, transport: Any, flusher: Flusher, limit: int) -> None:
        self._transport = transport
        self._flusher = flusher
        self._limit = limit
        self.payer: Payer | None = None
        self._isOpen = True
        # Most outboxes are empty.
        self._frames: list[bytes] | None = None
        # Not None while the transport's own buffer is in use.
        self._held: list[bytes] | None = None
        self._backlog = 0
        # How many of `_frames` are no new messages.
        self._uncounted = 0
        self._socket = socketOf(transport)
        if self._socket is None:
            transport.registerProducer(self, True)

    def write(self, frame: bytes) -> None:
        if self._frames is not None:
            self._frames.append(frame)
            return
        self._frames = [frame]
        if due := self._flusher.due:
            due.append(self)
        else:
            self._flusher.add(self)

    def writeControl(self, frame: bytes) -> None:
        """For what the transport itself has to say, which is no message."""
        self._uncounted += 1
        self.write(frame)

    def writeFirst(self, data: bytes) -> None:
        self.writeControl(data)
        assert self._frames is not None
        self._frames.insert(0, self._frames.pop())

    def flush(self) -> None:
        frames, self._frames = self._frames, None
        if frames is None or not self._isOpen:
            return
        self._flusher.messages += len(frames) - self._uncounted
        self._uncounted = 0
        if self._held is not None:
            self._held += frames
            self._backlog += sum(map(len, frames))
        else:
            data = b"".join(frames)
            if self._socket is not None:
                try:
                    sent = self._socket.send(data)
                except OSError:
                    # Full or broken: the transport knows what to do in either case.
                    sent = 0
                if sent == len(data):
                    return
                if self._transport.producer is None:
                    # Only a pull producer is told whenever the buffer has emptied. Registering takes 600 bytes.
                    self._transport.registerProducer(self, False)
                data, self._held = data[sent:], []
            self._transport.write(data)
            if self._held is not None:
                self._backlog = len(data)
        if self._backlog > self._limit:
            self._flusher.noteOverflow(self._backlog)
            self.abort()
        elif self._backlog:
            self._report()

    def isBehind(self) -> bool:
        return self._held is not None or (self._socket is None and unsentBy(self._transport) > 0)

    def _report(self) -> None:
        if self.payer is not None:
            self.payer.shares.buffers.report(self, self.payer.share, self._backlog)

    def shed(self) -> None:
        self.abort()

    def finish(self) -> None:
        """Sends what is left, then ends the stream."""
        self.flush()
        if self._isOpen:
            self._transport.writeSequence(self._held or [])
            self.stopProducing()
            # A registered producer would keep the connection open.
            self._transport.unregisterProducer()
            if self._socket is None:
                self._transport.loseConnection()
            else:
                # Closing outright with unread input resets the connection, and the peer loses our last words.
                self._transport.loseWriteConnection()

    def abort(self) -> None:
        self.stopProducing()
        self._transport.abortConnection()

    def pauseProducing(self) -> None:
        if self._held is None:
            self._held = []

    def resumeProducing(self) -> None:
        held, self._held, self._backlog = self._held, None, 0
        self._report()
        if held:
            self._uncounted += len(held)
            self._frames = held + (self._frames or [])
            self.flush()

    def stopProducing(self) -> None:
        self._isOpen = False
        self._held, self._backlog = None, 0
        self._report()

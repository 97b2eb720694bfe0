"""A slow network between a socket and its protocol, for `reynard serve --latency`."""

import logging
import random
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import attrs
from twisted.internet import protocol
from twisted.python.failure import Failure
from zope.interface import directlyProvides, providedBy

from ..core.clock import Cancellable, Clock
from .outbox import socketOf, writeThrough

log = logging.getLogger("reynard.network")

# The bytes that may be on their way in each direction before their source is paused, as by TCP's window.
WINDOW = 1024 * 1024


@attrs.frozen
class Latency:
    roundTrip: float
    jitter: float = 0
    """Each round trip takes up to this many seconds more."""

    def __str__(self) -> str:
        least, most = 1000 * self.roundTrip, 1000 * (self.roundTrip + self.jitter)
        return f"{least:g} to {most:g} ms" if self.jitter else f"{least:g} ms"

    def oneWay(self, chance: random.Random) -> float:
        return (self.roundTrip + chance.uniform(0, self.jitter)) / 2


class DelayLine:
    """Runs each action after its delay, and none before an earlier one."""

    def __init__(self, clock: Clock) -> None:
        self.size = 0
        """The bytes that are on their way."""
        self._clock = clock
        self._waiting: deque[tuple[float, int, Callable[[], object]]] = deque()
        self._timer: Cancellable | None = None

    @property
    def isEmpty(self) -> bool:
        return not self._waiting

    def put(self, delay: float, action: Callable[[], object], size: int = 0) -> None:
        self._waiting.append((self._clock.monotonic() + delay, size, action))
        self.size += size
        self._plan()

    def clear(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
        self._waiting.clear()
        self.size, self._timer = 0, None

    def _plan(self) -> None:
        if self._waiting and self._timer is None:
            due = self._waiting[0][0]
            self._timer = self._clock.callLater(max(0, due - self._clock.monotonic()), self._arrive, due)

    def _arrive(self, due: float) -> None:
        # A timer may fire a little early.
        now = max(due, self._clock.monotonic())
        try:
            while self._waiting and self._waiting[0][0] <= now:
                _, size, action = self._waiting.popleft()
                self.size -= size
                action()
        finally:
            self._timer = None
            self._plan()


class DelayedTransport:
    """The protocol of a socket's transport, and the transport of `inner`."""

    def __init__(self, inner: Any, clock: Clock, latency: Latency, chance: random.Random) -> None:
        self.inner = inner
        inner.holder = self
        self.disconnecting = False
        self.producer: Any = None
        self._clock, self._oneWay = clock, partial(latency.oneWay, chance)
        self._incoming, self._outgoing = DelayLine(clock), DelayLine(clock)
        self._wantsInput = self._isReading = self._isProducing = True
        self._isSocketFull = self._isSocketLost = False

    def __getattr__(self, name: str) -> Any:
        """Addresses and options are the socket's."""
        return getattr(self.transport, name)

    def makeConnection(self, transport: Any) -> None:
        self.transport, self._socket = transport, socketOf(transport)
        # The web server asks whether its transport can be paused, and whether it is secure.
        directlyProvides(self, providedBy(transport))
        transport.registerProducer(_SocketWatcher(self._noteSocketFull), True)
        self.inner.makeConnection(self)

    def dataReceived(self, data: bytes) -> None:
        if not self.disconnecting:
            self._incoming.put(self._oneWay(), partial(self._deliver, data), len(data))
            self._regulateInput()

    def _deliver(self, data: bytes) -> None:
        self._regulateInput()
        try:
            if not self.disconnecting:
                self.inner.dataReceived(data)
        except Exception:
            log.exception("A connection failed on its input, and is closed")
            self.abortConnection()

    def pauseProducing(self) -> None:
        self._wantsInput = False
        self._regulateInput()

    def resumeProducing(self) -> None:
        self._wantsInput = True
        self._regulateInput()

    def _regulateInput(self) -> None:
        # Only by reading does a socket learn that the client has closed too.
        shouldRead = self.disconnecting or (self._wantsInput and self._incoming.size < WINDOW)
        if shouldRead != self._isReading:
            self._isReading = shouldRead
            (self.transport.resumeProducing if shouldRead else self.transport.pauseProducing)()

    def write(self, data: bytes) -> None:
        if data and not self.disconnecting:
            self._outgoing.put(self._oneWay(), partial(self._send, data), len(data))
            self._regulateOutput()

    def writeSequence(self, parts: Iterable[bytes]) -> None:
        self.write(b"".join(parts))

    def _send(self, data: bytes) -> None:
        # Straight to the socket, since bytes in the transport's buffer mark the client as slow.
        writeThrough(self.transport, self._socket, data)
        self._regulateOutput()

    def registerProducer(self, producer: Any, streaming: bool) -> None:
        assert streaming, "Without a socket of their own, the outbox and the web server both push."
        self.producer, self._isProducing = producer, True
        self._regulateOutput()

    def unregisterProducer(self) -> None:
        self.producer = None

    def _noteSocketFull(self, isFull: bool) -> None:
        self._isSocketFull = isFull
        self._regulateOutput()

    def _regulateOutput(self) -> None:
        shouldProduce = not self._isSocketFull and self._outgoing.size < WINDOW
        if self.producer is not None and shouldProduce != self._isProducing:
            self._isProducing = shouldProduce
            (self.producer.resumeProducing if shouldProduce else self.producer.pauseProducing)()

    def loseConnection(self) -> None:
        if not self.disconnecting:
            self.disconnecting = True
            self._outgoing.put(self._oneWay(), self._close)
            self._regulateInput()

    def _close(self) -> None:
        if self._isSocketLost:
            return
        self.transport.unregisterProducer()
        # Closing outright with unread input resets the connection, and the peer loses our last words.
        (self.transport.loseConnection if self._socket is None else self.transport.loseWriteConnection)()

    def abortConnection(self) -> None:
        """It ends here at once, and at the client after what has been sent."""
        self.disconnecting = True
        self._outgoing.put(self._oneWay(), self.transport.abortConnection)
        self._clock.callSoon(partial(self._end, protocol.connectionDone))

    def connectionLost(self, reason: Failure = protocol.connectionDone) -> None:
        self._isSocketLost = True
        self._incoming.put(self._oneWay(), partial(self._end, reason))

    def _end(self, reason: Failure) -> None:
        self.disconnecting = True
        inner, producer, self.inner, self.producer = self.inner, self.producer, None, None
        if producer is not None:
            producer.stopProducing()
        if inner is not None:
            inner.connectionLost(reason)


class _SocketWatcher:
    """The producer that a socket's transport pauses while its buffer is full."""

    def __init__(self, noteFull: Callable[[bool], None]) -> None:
        self.pauseProducing, self.resumeProducing = partial(noteFull, True), partial(noteFull, False)
        self.stopProducing = self.pauseProducing

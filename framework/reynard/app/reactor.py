"""The event loop, and Twisted's reactor on it."""

import asyncio
import logging
import select
import sys
import time
from collections.abc import Callable
from typing import Any

from twisted.internet import main, tcp
from twisted.internet.asyncioreactor import AsyncioSelectorReactor

log = logging.getLogger("reynard.network")

# Below this many connections, or this many that send something within a `batchTime`, waiting would save little.
_CROWD, _BUSY = 100, 2
_SMOOTHING = 0.05
# Sockets that are read before any of their data is handled. Each may give 64 KiB.
_READ_AHEAD = 64


class Reactor(AsyncioSelectorReactor):
    batchTime = 0.0

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._epoch = time.time() - time.monotonic()
        super().__init__(loop)
        self.loop = loop

    def seconds(self) -> float:
        """Twisted measures its timeouts with this, so it must not jump when the system's time is set."""
        return self._epoch + time.monotonic()

    def callSoon(self, function: Callable[[], object]) -> None:
        self.loop.call_soon(function)


class _EpollReactor(Reactor):
    """Watches connections with an epoll of its own, and the loop watches that.

    Once a socket has been reset, uvloop calls its reader one last time and then stops watching it for good. If that
    call finds data, Twisted never learns that the connection has ended, and the next write raises.
    """

    _readers: dict[Any, int]
    _writers: dict[Any, int]
    _readOrWrite: Callable[[Any, bool], None]
    _disconnectSelectable: Callable[..., None]

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._epoll = select.epoll()
        self._connections: dict[int, Any] = {}
        self._afterReading: list[Callable[[], object]] | None = None
        self._polledAt = 0.0
        self._isBatching = False
        # Moving averages, for one poll.
        self._events, self._interval = 0.0, 1.0
        super().__init__(loop)
        loop.add_reader(self._epoll.fileno(), self._poll)

    def callSoon(self, function: Callable[[], object]) -> None:
        if self._afterReading is None:
            self.loop.call_soon(function)
        else:
            self._afterReading.append(function)

    def _poll(self) -> None:
        due = self._afterReading = []
        began, ready = self.batchTime and time.monotonic(), self._epoll.poll(0)
        events = len(ready)
        try:
            while len(ready) > _READ_AHEAD:
                self._serve(ready[:_READ_AHEAD])
                del ready[:_READ_AHEAD]
            self._serve(ready)
            # Here, since another turn of the loop would cost as much as a message does.
            self._afterReading = None
            while due:
                due.pop(0)()
        finally:
            self._afterReading = None
            for function in due:
                self.loop.call_soon(function)
            if self.batchTime or self._isBatching:
                self._planNextPoll(began, events)

    def _serve(self, ready: list[tuple[int, int]]) -> None:
        """All the reading comes first, since a system call between two messages leaves the caches cold."""
        connections, readers, writers = self._connections, self._readers, self._writers
        arrived: list[tuple[Any, bytes]] = []
        for descriptor, events in ready:
            connection = connections.get(descriptor)
            if events == select.EPOLLIN and type(connection) is tcp.Server and connection in readers:
                try:
                    if data := connection.socket.recv(connection.bufferSize):
                        arrived.append((connection, data))
                        continue
                except OSError:
                    # Twisted's own read finds the socket empty or ended, and knows what to do.
                    pass
            # An error or a hang-up is for whichever side is waiting.
            if events != select.EPOLLOUT and connection in readers:
                self._readOrWrite(connection, True)
            if events != select.EPOLLIN and connection in writers:
                self._readOrWrite(connection, False)
        for connection, data in arrived:
            # Another's message may have closed it since. If that has only paused it, it gets its data, as under TLS.
            if connection.connected and not connection.disconnecting:
                try:
                    connection.protocol.dataReceived(data)
                except Exception as error:
                    log.exception("A connection failed on its input, and is closed")
                    self._disconnectSelectable(connection, error, True)

    def _planNextPoll(self, polledAt: float, events: int) -> None:
        """Under load, a timer polls. Waking up for each message, with cold caches, costs more than the work."""
        self._events += _SMOOTHING * (events - self._events)
        self._interval += _SMOOTHING * (min(polledAt - self._polledAt, 10 * self.batchTime) - self._interval)
        self._polledAt = polledAt
        # Switching costs too, so it goes on down to half of the load at which it begins.
        fewest = _BUSY / 2 if self._isBatching else _BUSY
        isBusy = len(self._connections) >= _CROWD and self._events * self.batchTime > fewest * self._interval
        if isBusy:
            if not self._isBatching:
                self.loop.remove_reader(self._epoll.fileno())
            self.loop.call_later(polledAt + self.batchTime - time.monotonic(), self._poll)
        elif self._isBatching:
            self.loop.add_reader(self._epoll.fileno(), self._poll)
        self._isBatching = isBusy

    def _change(self, side: dict[Any, int], connection: Any, isWanted: bool, usual: Callable[[Any], None]) -> None:
        if not isinstance(connection, tcp.Connection):
            usual(connection)
            return
        if (connection in side) == isWanted:
            return
        fileno: Callable[[], int] = connection.fileno
        descriptor = side.setdefault(connection, fileno()) if isWanted else side.pop(connection)
        events = select.EPOLLIN * (connection in self._readers) | select.EPOLLOUT * (connection in self._writers)
        if self._connections.get(descriptor) is not connection:
            if events:
                self._epoll.register(descriptor, events)
                self._connections[descriptor] = connection
        elif events:
            self._epoll.modify(descriptor, events)
        else:
            del self._connections[descriptor]
            # Closing a socket has the same effect.
            if fileno() == descriptor:
                self._epoll.unregister(descriptor)

    def addReader(self, reader: Any) -> None:
        self._change(self._readers, reader, True, super().addReader)

    def addWriter(self, writer: Any) -> None:
        self._change(self._writers, writer, True, super().addWriter)

    def removeReader(self, reader: Any) -> None:
        self._change(self._readers, reader, False, super().removeReader)

    def removeWriter(self, writer: Any) -> None:
        self._change(self._writers, writer, False, super().removeWriter)


def installReactor() -> Reactor:
    try:
        from uvloop import new_event_loop
    except ImportError:
        loop: asyncio.AbstractEventLoop = asyncio.SelectorEventLoop()
    else:
        loop = new_event_loop()
    asyncio.set_event_loop(loop)
    reactor = (_EpollReactor if sys.platform == "linux" else Reactor)(loop)
    main.installReactor(reactor)
    return reactor

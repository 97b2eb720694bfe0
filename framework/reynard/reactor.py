"""The event loop, and Twisted's reactor on it."""

import asyncio
import select
import sys
from collections.abc import Callable
from typing import Any

from twisted.internet import main, tcp
from twisted.internet.asyncioreactor import AsyncioSelectorReactor


class _EpollReactor(AsyncioSelectorReactor):
    """Watches connections with an epoll of its own, and the loop watches that.

    Once a socket has been reset, uvloop calls its reader one last time and then stops watching it for good. If that
    call finds data, Twisted never learns that the connection has ended, and the next write raises.
    """

    _readers: dict[Any, int]
    _writers: dict[Any, int]
    _readOrWrite: Callable[[Any, bool], None]

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._epoll = select.epoll()
        self._connections: dict[int, Any] = {}
        super().__init__(loop)
        loop.add_reader(self._epoll.fileno(), self._poll)

    def _poll(self) -> None:
        for descriptor, events in self._epoll.poll(0):
            connection = self._connections.get(descriptor)
            # An error or a hang-up is for whichever side is waiting.
            if events & ~select.EPOLLOUT and connection in self._readers:
                self._readOrWrite(connection, True)
            if events & ~select.EPOLLIN and connection in self._writers:
                self._readOrWrite(connection, False)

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


def installReactor() -> tuple[asyncio.AbstractEventLoop, Any]:
    try:
        from uvloop import new_event_loop
    except ImportError:
        loop: asyncio.AbstractEventLoop = asyncio.SelectorEventLoop()
    else:
        loop = new_event_loop()
    asyncio.set_event_loop(loop)
    reactor = (_EpollReactor if sys.platform == "linux" else AsyncioSelectorReactor)(loop)
    main.installReactor(reactor)
    return loop, reactor

"""Joins a connection to an interpreter: a wire protocol that keeps tables for each client."""

from collections.abc import Callable
from typing import Any, Protocol

from zope.interface.verify import verifyObject

from ..core.clock import Cancellable
from ..core.limits.work import Payer
from ..core.messages.notices import Notice
from ..core.messages.stream import InterpretedLink, PacedLink, farewell
from ..core.requests import Request
from ..core.zone import Zone
from ..interfaces import ClientConnection, IInterpreter
from .connection import ConnectionManager

Framing = Callable[[bytes], bytes]
MakeInterpreter = Callable[[ClientConnection], IInterpreter]


class _Connection(PacedLink, Protocol):
    address: str
    payer: Payer

    @property
    def write(self) -> Callable[[bytes], None]: ...

    def close(self, stopping: bool = False) -> None: ...


class InterpreterAdapter(InterpretedLink):
    """Stands between three parts: it is the transport's listener, the session's link and the `ClientConnection`."""

    def __init__(
        self, connection: _Connection, manager: ConnectionManager, framing: Framing, make: MakeInterpreter
    ) -> None:
        self.world, self.address, self.payer = manager.world, connection.address, connection.payer
        self._write, self._framing, self._close = connection.write, framing, connection.close
        self._closing: Cancellable | None = None
        self.isBehind, self.keepFresh = connection.isBehind, connection.keepFresh
        interpreter = self.interpreter = make(self)
        verifyObject(IInterpreter, interpreter)
        self.tell, self.messageReceived = interpreter.tell, interpreter.receive
        link: Any = self
        self._binding = manager.openSession(link)
        self.session = self._binding.session
        self.submit: Callable[[int, Request, int], None] = self._binding.receive

    @property
    def zone(self) -> Zone | None:
        return self._binding.zone

    def send(self, message: bytes) -> None:
        self._write(self._framing(message))

    def share(self, notice: Notice, encode: Callable[..., bytes], *args: Any) -> None:
        key = encode, self._framing
        if (frame := notice.frames.get(key)) is None:
            frame = notice.frames[key] = self._framing(encode(notice, *args))
        self._write(frame)

    def close(self, stopping: bool = False) -> None:
        if stopping or self._closing is None:
            self._close(stopping)

    def closeAfter(self, seconds: float, lastMessage: bytes) -> None:
        """Keeps the connection open for that long, although its session is about to end."""

        def close() -> None:
            self.send(lastMessage)
            self._close(False)

        self._closing = self.world.clock.callLater(seconds, close)

    def dismiss(self, code: str, message: str) -> None:
        self.tell(farewell(code, message))
        self.connectionLost()

    def pinged(self) -> None:
        pass

    def ponged(self) -> None:
        pass

    def connectionLost(self, isFinal: bool = False) -> None:
        if self._closing is not None:
            self._closing.cancel()
            self._close(False)
        self._binding.connectionLost(isFinal=True)

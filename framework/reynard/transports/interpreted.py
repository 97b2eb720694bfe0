"""Joins a connection to an interpreter: a wire protocol that keeps tables for each client."""

from collections.abc import Callable
from typing import Any, Protocol

from zope.interface.verify import verifyObject

from ..core.limits.work import Payer
from ..core.notices import Notice
from ..core.requests import Request
from ..core.session import InterpretedLink, farewell
from ..core.zone import Zone
from ..interfaces import IInterpreter, Line
from .connection import Switchboard

Framing = Callable[[bytes], bytes]
MakeInterpreter = Callable[[Line], IInterpreter]


class _Carrier(Protocol):
    address: str
    payer: Payer
    write: Callable[[bytes], None]

    def close(self, stopping: bool = False) -> None: ...


class Bridge(InterpretedLink):
    """The connection's listener, the session's link, and the interpreter's line."""

    def __init__(self, connection: _Carrier, switchboard: Switchboard, framing: Framing, make: MakeInterpreter) -> None:
        self.world, self.address, self.payer = switchboard.world, connection.address, connection.payer
        self._write, self._framing, self.close = connection.write, framing, connection.close
        interpreter = make(self)
        verifyObject(IInterpreter, interpreter)
        self.tell, self.messageReceived = interpreter.tell, interpreter.receive
        link: Any = self
        self._binding = switchboard.answer(link)
        self.ask: Callable[[int, Request, int], None] = self._binding.receive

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

    def dismiss(self, code: str, message: str) -> None:
        self.tell(farewell(code, message))
        self.connectionLost()

    def pinged(self) -> None:
        pass

    def ponged(self) -> None:
        pass

    def connectionLost(self, isFinal: bool = False) -> None:
        # These clients have no way to resume, so no seat is kept.
        self._binding.connectionLost(isFinal=True)

"""A scripted client's connection to the server in memory, which may be as slow as a network."""

from collections.abc import Callable
from functools import partial

from ..core.limits.work import Payer
from ..core.messages.notices import Format
from ..protocols.native import NativeProtocol
from ..sessions.registry import SessionRegistry
from ..transports.latency import DelayLine
from .clock import VirtualLoop


class MemoryLink:
    def __init__(
        self,
        loop: VirtualLoop,
        registry: SessionRegistry,
        protocol: NativeProtocol,
        address: str,
        receive: Callable[[bytes], None],
        oneWay: Callable[[], float],
    ) -> None:
        """`oneWay` gives the seconds that the next frame takes."""
        self.format: Format = protocol.encode
        self.address = address
        self.payer = Payer(registry.runtime.world.shares, address)
        self.isConnected = True
        """As the client sees it."""
        self._loop, self._protocol, self._receive, self._oneWay = loop, protocol, receive, oneWay
        self._toServer, self._toClient = DelayLine(loop), DelayLine(loop)
        self._isOpen = True
        self.visit = registry.open(self)

    def write(self, frame: bytes) -> None:
        if self._isOpen and self.isConnected:
            self._tellClient(partial(self._receive, frame))

    def close(self, stopping: bool = False) -> None:
        """By the server. What is on its way to the client still arrives."""
        if self._isOpen:
            self._isOpen = False
            self._toServer.clear()
            self._loop.call_soon(self.visit.connectionLost, False)
            self._tellClient(partial(setattr, self, "isConnected", False))

    def send(self, frame: bytes) -> None:
        if self.isConnected:
            receive = partial(self.visit.receive, *self._protocol.decode(frame))
            self._tellServer(partial(self.payer.run, receive, len(frame)))

    def hangUp(self, isFinal: bool = False) -> None:
        """By the client. What is on its way to the server still arrives."""
        if self.isConnected:
            self.isConnected = False
            self._toClient.clear()
            self._tellServer(partial(self._end, isFinal))

    def _end(self, isFinal: bool) -> None:
        if self._isOpen:
            self._isOpen = False
            self.visit.connectionLost(isFinal)

    def _tellClient(self, action: Callable[[], None]) -> None:
        if (delay := self._oneWay()) or not self._toClient.isEmpty:
            self._toClient.put(delay, action)
        else:
            action()

    def _tellServer(self, action: Callable[[], object]) -> None:
        if not self._isOpen or self._loop.is_closed():
            return
        if (delay := self._oneWay()) or not self._toServer.isEmpty:
            self._toServer.put(delay, action)
        else:
            self._loop.call_soon(action)

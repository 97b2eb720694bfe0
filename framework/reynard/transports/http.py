"""The HTTP listener: twisted.web with bounds on time and size, and a way to hand a socket to another transport."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from http import HTTPStatus
from io import BytesIO
from typing import Any

from twisted.internet import protocol
from twisted.python.failure import Failure
from twisted.web import http, server
from twisted.web.resource import Resource

from ..core.limits.addresses import Networks
from ..core.limits.buffers import SMALL
from ..core.limits.work import Payer
from ..core.refusal import Refusal
from .connection import ConnectionManager
from .outbox import unsentBy
from .proxies import addressOf
from .upgrades import plainUpgrade

_SIGNS_OF_A_PROXY = ("forwarded", "via", "x-forwarded-for", "x-forwarded-proto", "x-real-ip")
# Reading a request, which happens before its address is known.
_REQUEST_COST = 150e-6
_SLICE = 0.002
_COUNTED_AFTER = 0.25

Upgrade = Callable[["HttpSocket", Mapping[str, str]], None]
"""Takes over a socket whose first request is a valid WebSocket handshake with these headers."""


class BoundedRequest(server.Request):
    def __init__(self, channel: "_Channel", *args: Any, **options: Any) -> None:
        super().__init__(channel, *args, **options)  # type: ignore[no-untyped-call]
        self.httpSocket = channel.httpSocket
        self._bodyBytes = 0

    @property
    def address(self) -> str:
        return self.httpSocket.clientAddress(self.requestHeaders.getRawHeaders(b"x-forwarded-for", []))

    @property
    def isRelayed(self) -> bool:
        return any(map(self.header, _SIGNS_OF_A_PROXY))

    def isFrom(self, networks: Networks) -> bool:
        """Never where a proxy is at work and has not vouched for the client, who would pass for the proxy."""
        address = self.address
        isVouched = address != addressOf(self.httpSocket.transport)
        return address in networks and (isVouched or not self.isRelayed)

    def header(self, name: str) -> str | None:
        value = self.getHeader(name.encode())
        return None if value is None else value.decode("latin-1")

    def connectRefusal(self, isPoller: bool = False) -> tuple[int, bytes] | None:
        return self.httpSocket.connectRefusal(self.header("origin"), self.header("host"), self.address, isPoller)

    def gotLength(self, length: int | None) -> None:
        if length is not None and length > self.httpSocket.limits.maxMessageBytes:
            self._bodyBytes = length
            self.httpSocket.refuse(413)
        self.content = BytesIO()

    def handleContentChunk(self, data: bytes) -> None:
        self._bodyBytes += len(data)
        if self._bodyBytes > self.httpSocket.limits.maxMessageBytes:
            self.httpSocket.refuse(413)
        else:
            super().handleContentChunk(data)  # type: ignore[no-untyped-call]

    def write(self, data: bytes) -> None:
        super().write(data)  # type: ignore[no-untyped-call]
        if len(data) >= SMALL:
            self.httpSocket.countUnsent(self.address)

    def process(self) -> None:
        if self._bodyBytes > self.httpSocket.limits.maxMessageBytes:
            return
        if not self.uri.isascii():
            # Twisted lets some such bytes through, and then fails on them in its redirects and error pages.
            self.httpSocket.refuse(400, b"A URL must be percent-encoded.\n")
            return
        self.httpSocket.allow(self.httpSocket.limits.downloadTimeout)
        self.notifyFinish().addCallbacks(
            lambda _: self.httpSocket.allow(self.httpSocket.limits.handshakeTimeout), lambda _: None
        )
        self.setHeader("x-content-type-options", "nosniff")  # type: ignore[no-untyped-call]
        payer = Payer(self.httpSocket.manager.world.shares, self.address)
        if payer.mustWait() or self.httpSocket.hasUsedTimeSlice():
            # Twisted reads no further request from this socket meanwhile.
            payer.whenFree(partial(self._serve, payer))
        else:
            self._serve(payer)

    def _serve(self, payer: Payer) -> None:
        if not self._disconnected:
            payer.charge(_REQUEST_COST)
            payer.run(server.Request.process, self)


class _Channel(http.HTTPChannel):
    requestFactory: Any = BoundedRequest
    httpSocket: "HttpSocket"
    site: server.Site

    def pauseProducing(self) -> None:
        # A file counts its pauses. The transport asks for one at each write to its full buffer, and resumes only once.
        if not self._waitingForTransport:
            super().pauseProducing()  # type: ignore[no-untyped-call]

    def registerProducer(self, producer: Any, streaming: bool) -> None:
        super().registerProducer(producer, streaming)  # type: ignore[no-untyped-call]
        # An earlier response may have filled the buffer.
        if self._waitingForTransport and self._requestProducer is not None:
            self._requestProducer.pauseProducing()

    def headerReceived(self, line: bytes) -> bool:
        try:
            return bool(super().headerReceived(line))  # type: ignore[no-untyped-call]
        except ValueError:
            # Twisted gives `int` a Content-Length of any number of digits.
            self.httpSocket.refuse(400, b"A header cannot be read.\n")
            return False


class HttpSocket(protocol.Protocol):
    """Speaks HTTP on a socket, until that may be handed over to a WebSocket."""

    transport: Any
    holder: Any
    """What passes the socket's data on to its `inner`, which is this."""

    def __init__(self, site: server.Site, upgrades: Mapping[str, Upgrade], manager: ConnectionManager) -> None:
        self.manager, self.limits = manager, manager.limits
        self._site, self._upgrades = site, upgrades
        self._loop = manager.loop
        self._deadline: asyncio.Handle | None = None
        self._channel: _Channel | None = None
        self._isFresh = True
        self._readAt = 0.0
        self._counting: asyncio.Handle | None = None

    def countUnsent(self, address: str) -> None:
        """Counts a response against the limits on memory, if it is still here once it has had time to go."""
        if self._counting is None:
            self._counting = self._loop.call_later(_COUNTED_AFTER, self._count, address)

    def _count(self, address: str) -> None:
        size, shares = unsentBy(getattr(self.transport, "transport", self.transport)), self.manager.world.shares
        shares.buffers.report(self, shares.of(address), size)
        self._counting = self._loop.call_later(_COUNTED_AFTER, self._count, address) if size >= SMALL else None

    def shed(self) -> None:
        self.transport.abortConnection()

    def hasUsedTimeSlice(self) -> bool:
        """One read can hold a thousand requests."""
        now = self._loop.time()
        hasHad = now > self._readAt + _SLICE
        self._readAt = now if hasHad else self._readAt
        return hasHad

    def connectionMade(self) -> None:
        self.allow(self.limits.handshakeTimeout)

    def dataReceived(self, data: bytes) -> None:
        if self._isFresh:
            self._isFresh = False
            if (request := plainUpgrade(data)) is not None and request[0] in self._upgrades:
                self._upgrades[request[0]](self, request[1])
                return
            channel = self._channel = _Channel()  # type: ignore[no-untyped-call]
            channel.site, channel.httpSocket = self._site, self
            channel.makeConnection(self.transport)  # type: ignore[no-untyped-call]
        if self._channel is not None:
            self._readAt = self._loop.time()
            self._channel.dataReceived(data)  # type: ignore[no-untyped-call]

    def clientAddress(self, forwardedFor: Sequence[bytes]) -> str:
        """As far as trusted proxies vouch for it."""
        peer = addressOf(self.transport)
        return self.manager.admission.rules().proxies.clientOf(peer, forwardedFor) if forwardedFor else peer

    def connectRefusal(
        self, origin: str | None, host: str | None, address: str, isPoller: bool = False
    ) -> tuple[int, bytes] | None:
        """The status and the body of the response, if a request may not open a client's connection."""
        try:
            self.manager.admission.checkOrigin(origin, host)
            self.manager.checkClient(address, isPoller)
        except Refusal as refusal:
            status = {"notAllowed": 403, "tooManyConnections": 429}.get(refusal.code, 503)
            return status, f"{refusal.message}\n".encode()
        return None

    def allow(self, seconds: float | None) -> None:
        """Sets the deadline of the present request, or of the wait for the next."""
        if self._deadline is not None:
            self._deadline.cancel()
        self._deadline = None if seconds is None else self._loop.call_later(seconds, self._expire)

    def _expire(self) -> None:
        if self.transport.disconnecting:
            self.transport.abortConnection()
        else:
            self._releaseTransport()
            self.transport.loseConnection()
            self.allow(self.limits.closeTimeout)

    def _releaseTransport(self) -> None:
        if self._channel is not None:
            self.transport.unregisterProducer()

    def refuse(self, status: int, text: bytes = b"") -> None:
        if not self.transport.disconnecting:
            head = f"HTTP/1.1 {status} {HTTPStatus(status).phrase}\r\nContent-Type: text/plain; charset=utf-8\r\n"
            self.transport.write(f"{head}Content-Length: {len(text)}\r\nConnection: close\r\n\r\n".encode() + text)
            self._expire()

    def handOver(self, connect: Callable[[Any], Any]) -> Any:
        """Ends HTTP on this socket, and gives it to the connection that `connect` makes of its transport."""
        self._releaseTransport()
        self._endChannel()
        self.holder.inner = connect(self.transport)
        return self.holder.inner

    def connectionLost(self, reason: Failure = protocol.connectionDone) -> None:
        self._endChannel(reason)

    def _endChannel(self, reason: Failure = protocol.connectionDone) -> None:
        self.allow(None)
        if self._counting is not None:
            self._counting.cancel()
            shares = self.manager.world.shares
            shares.buffers.report(self, shares.exempt, 0)
        channel, self._channel = self._channel, None
        if channel is not None:
            channel.connectionLost(reason)  # type: ignore[no-untyped-call]


def httpSockets(
    root: Resource, upgrades: Mapping[str, Upgrade], manager: ConnectionManager
) -> Callable[[], HttpSocket]:
    return partial(HttpSocket, server.Site(root, parsePOSTFormSubmission=False), upgrades, manager)

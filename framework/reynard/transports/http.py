"""The HTTP listener: twisted.web with bounds on time and size, and a way to hand a socket to another transport."""

import asyncio
from collections.abc import Callable
from functools import partial
from io import BytesIO
from typing import Any

from twisted.internet import error, protocol
from twisted.python.failure import Failure
from twisted.web import http, server
from twisted.web.resource import Resource

from ..core.addresses import Networks
from ..core.refusal import Refusal
from .connection import Switchboard
from .proxies import addressOf

_SIGNS_OF_A_PROXY = ("forwarded", "via", "x-forwarded-for", "x-forwarded-proto", "x-real-ip")


class BoundedRequest(server.Request):
    def __init__(self, channel: "_Channel", *args: Any, **options: Any) -> None:
        super().__init__(channel, *args, **options)  # type: ignore[no-untyped-call]
        self.front = channel.front
        self._bodyBytes = 0

    @property
    def address(self) -> str:
        """The client's, as far as trusted proxies vouch for it."""
        proxies = self.front.switchboard.admission.rules().proxies
        return proxies.clientOf(
            addressOf(self.front.transport), self.requestHeaders.getRawHeaders(b"x-forwarded-for", [])
        )

    @property
    def isRelayed(self) -> bool:
        return any(map(self.header, _SIGNS_OF_A_PROXY))

    def isFrom(self, networks: Networks) -> bool:
        """Never where a proxy is at work and has not vouched for the client, who would pass for the proxy."""
        address = self.address
        isVouched = address != addressOf(self.front.transport)
        return address in networks and (isVouched or not self.isRelayed)

    def header(self, name: str) -> str | None:
        value = self.getHeader(name.encode())
        return None if value is None else value.decode("latin-1")

    def connectRefusal(self, isPoller: bool = False) -> tuple[int, bytes] | None:
        """The status and the body of the response, if this request may not open a client's connection."""
        switchboard = self.front.switchboard
        try:
            switchboard.admission.checkOrigin(self.header("origin"), self.header("host"))
            switchboard.checkClient(self.address, isPoller)
        except Refusal as refusal:
            status = {"notAllowed": 403, "tooManyConnections": 429}.get(refusal.code, 503)
            return status, f"{refusal.message}\n".encode()
        return None

    def gotLength(self, length: int | None) -> None:
        if length is not None and length > self.front.limits.maxMessageBytes:
            self._bodyBytes = length
            self.front.refuse(b"413 Content Too Large")
        self.content = BytesIO()

    def handleContentChunk(self, data: bytes) -> None:
        self._bodyBytes += len(data)
        if self._bodyBytes > self.front.limits.maxMessageBytes:
            self.front.refuse(b"413 Content Too Large")
        else:
            super().handleContentChunk(data)  # type: ignore[no-untyped-call]

    def process(self) -> None:
        if self._bodyBytes > self.front.limits.maxMessageBytes:
            return
        self.front.allow(self.front.limits.downloadTimeout)
        self.notifyFinish().addCallbacks(lambda _: self.front.allow(self.front.limits.handshakeTimeout), lambda _: None)
        self.setHeader("x-content-type-options", "nosniff")  # type: ignore[no-untyped-call]
        super().process()  # type: ignore[no-untyped-call]


class _Channel(http.HTTPChannel):
    requestFactory: Any = BoundedRequest
    front: "HttpFront"
    site: server.Site


class HttpFront(protocol.Protocol):
    """Stands between a socket and whatever speaks on it: first HTTP, then perhaps WebSocket."""

    transport: Any

    def __init__(self, site: server.Site, switchboard: Switchboard) -> None:
        self.switchboard, self.limits = switchboard, switchboard.limits
        self._loop = switchboard.loop
        self._deadline: asyncio.Handle | None = None
        channel = _Channel()  # type: ignore[no-untyped-call]
        channel.site, channel.front = site, self
        self._channel: _Channel | None = channel
        self._lost: Callable[[], None] | None = None

    def connectionMade(self) -> None:
        assert self._channel is not None
        self.allow(self.limits.handshakeTimeout)
        self._channel.makeConnection(self.transport)  # type: ignore[no-untyped-call]

    def dataReceived(self, data: bytes) -> None:
        if self._channel is not None:
            self._channel.dataReceived(data)  # type: ignore[no-untyped-call]

    def allow(self, seconds: float | None) -> None:
        """Sets the deadline of the present request, or of the wait for the next."""
        if self._deadline is not None:
            self._deadline.cancel()
        self._deadline = None if seconds is None else self._loop.call_later(seconds, self._expire)

    def _expire(self) -> None:
        if self.transport.disconnecting:
            self.transport.abortConnection()
        else:
            self.transport.unregisterProducer()
            self.transport.loseConnection()
            self.allow(self.limits.closeTimeout)

    def refuse(self, status: bytes) -> None:
        if not self.transport.disconnecting:
            self.transport.write(b"HTTP/1.1 " + status + b"\r\nContent-Length: 0\r\nConnection: close\r\n\r\n")
            self._expire()

    def leaveHttp(self) -> Any:
        """Ends HTTP on this socket, and returns its transport."""
        self.transport.unregisterProducer()
        self._endChannel(Failure(error.ConnectionDone()))
        return self.transport

    def handOver(self, dataReceived: Callable[[bytes], None], lost: Callable[[], None]) -> None:
        self.dataReceived = dataReceived  # type: ignore[method-assign, assignment]
        self._lost = lost

    def connectionLost(self, reason: Failure = protocol.connectionDone) -> None:
        self._endChannel(reason)
        if self._lost is not None:
            self._lost()

    def _endChannel(self, reason: Failure) -> None:
        self.allow(None)
        channel, self._channel = self._channel, None
        if channel is not None:
            channel.connectionLost(reason)  # type: ignore[no-untyped-call]


def httpFronts(root: Resource, switchboard: Switchboard) -> Callable[[], HttpFront]:
    return partial(HttpFront, server.Site(root, parsePOSTFormSubmission=False), switchboard)

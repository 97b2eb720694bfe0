"""Opens transports: to the game's URL, and to any other node that a cluster names."""

import ssl

import attrs

from reynard.client.tcp import TcpTransport
from reynard.client.transport import Transport
from reynard.client.websocket import WebSocketTransport, socketUrl

_RAW = ("tcp", "tls")


@attrs.define(eq=False)
class Dialer:
    """Keep it for many connections: reading the system's certificates takes far longer than a handshake."""

    url: str
    connectTimeout: float
    msgpack: bool = False
    heartbeatInterval: float = 10
    maxMessageBytes: int = 16 * 2**20
    _tls: ssl.SSLContext | None = attrs.field(default=None, init=False)

    def __attrs_post_init__(self) -> None:
        # Waiting requests are encoded already, so a session that began on TCP keeps to MessagePack.
        self.msgpack = self.msgpack or _schemeOf(self.url) in _RAW
        self._tlsFor(self.url)

    @property
    def fullUrl(self) -> str:
        """The game's URL as a cluster would spell it."""
        return self.url if _schemeOf(self.url) in _RAW else socketUrl(self.url)

    async def open(self, url: str) -> Transport:
        tls, timeout, interval = self._tlsFor(url), self.connectTimeout, self.heartbeatInterval
        if _schemeOf(url) in _RAW:
            return await TcpTransport.open(
                url, tls=tls, connectTimeout=timeout, heartbeatInterval=interval, maxMessageBytes=self.maxMessageBytes
            )
        return await WebSocketTransport.open(
            url,
            tls=tls,
            msgpack=self.msgpack,
            connectTimeout=timeout,
            heartbeatInterval=interval,
            maxMessageBytes=self.maxMessageBytes,
        )

    def _tlsFor(self, url: str) -> ssl.SSLContext | None:
        if _schemeOf(url) not in ("https", "wss", "tls"):
            return None
        self._tls = self._tls or ssl.create_default_context()
        return self._tls


def _schemeOf(url: str) -> str:
    return url.partition(":")[0].lower()

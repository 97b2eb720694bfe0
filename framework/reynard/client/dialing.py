"""Opens transports: to the game's URL, and to any other node that a cluster names."""

import ssl

import attrs

from reynard.client.tcp import TcpTransport
from reynard.client.transport import Transport, TransportOptions
from reynard.client.websocket import WebSocketTransport, socketUrl

_RAW = ("tcp", "tls")


class Dialer:
    """Keep it for many connections: reading the system's certificates takes far longer than a handshake."""

    def __init__(self, url: str, options: TransportOptions) -> None:
        self.url = url
        # Waiting requests are encoded already, so a session that began on TCP keeps to MessagePack.
        self.options = attrs.evolve(options, msgpack=True) if _schemeOf(url) in _RAW else options
        self._tls: ssl.SSLContext | None = None
        self._tlsFor(url)

    @property
    def fullUrl(self) -> str:
        """The game's URL as a cluster would spell it."""
        return self.url if _schemeOf(self.url) in _RAW else socketUrl(self.url)

    async def open(self, url: str) -> Transport:
        kind = TcpTransport if _schemeOf(url) in _RAW else WebSocketTransport
        return await kind.open(url, self._tlsFor(url), self.options)

    def _tlsFor(self, url: str) -> ssl.SSLContext | None:
        if _schemeOf(url) not in ("https", "wss", "tls"):
            return None
        self._tls = self._tls or ssl.create_default_context()
        return self._tls


def _schemeOf(url: str) -> str:
    return url.partition(":")[0].lower()

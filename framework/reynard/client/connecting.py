"""Opens a transport and puts a client on it."""

import ssl
from collections.abc import Awaitable, Callable, Coroutine, Generator
from functools import partial
from typing import Any

from reynard.client.client import Client
from reynard.client.session import Patience, Session
from reynard.client.tcp import TcpTransport
from reynard.client.transport import Transport, WebSocketTransport


class Connecting(Coroutine[Any, Any, Client]):
    """A coroutine that gives a `Client`, and that `async with` accepts too."""

    def __init__(self, opening: Coroutine[Any, Any, Client]) -> None:
        self._opening = opening

    def __await__(self) -> Generator[Any, None, Client]:
        return self._opening.__await__()

    def send(self, value: Any) -> Any:
        return self._opening.send(value)

    def throw(self, *exception: Any) -> Any:
        return self._opening.throw(*exception)

    def close(self) -> None:
        self._opening.close()

    async def __aenter__(self) -> Client:
        self._client = await self._opening
        return self._client

    async def __aexit__(self, *exception: object) -> None:
        await self._client.close()


def openerFor(url: str, msgpack: bool) -> Callable[..., Awaitable[Transport]]:
    """Keep it for many connections: reading the system's certificates takes far longer than a handshake."""
    scheme = url.partition(":")[0].lower()
    tls = ssl.create_default_context() if scheme in ("https", "wss", "tls") else None
    if scheme in ("tcp", "tls"):
        return partial(TcpTransport.open, tls=tls)
    return partial(WebSocketTransport.open, tls=tls, msgpack=msgpack)


def connect(
    url: str,
    *,
    msgpack: bool = False,
    connectTimeout: float = 10,
    heartbeatInterval: float = 10,
    reconnect: bool = True,
    reconnectTimeout: float = 120,
    maxQueuedRequests: int = 500,
    maxMessageBytes: int = 16 * 2**20,
) -> Connecting:
    """Connects to a server, by a URL that begins with http, https, ws, wss, tcp or tls, or refuses."""
    dial = partial(
        openerFor(url, msgpack),
        url,
        connectTimeout=connectTimeout,
        heartbeatInterval=heartbeatInterval,
        maxMessageBytes=maxMessageBytes,
    )
    patience = Patience(connectTimeout, reconnect, reconnectTimeout, maxQueuedRequests)

    async def opening() -> Client:
        return Client(Session(await dial(), dial, patience))

    return Connecting(opening())

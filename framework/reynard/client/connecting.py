"""Opens a transport and puts a client on it."""

from collections.abc import Coroutine, Generator
from typing import Any

from reynard.client.client import Client
from reynard.client.dialing import Dialer
from reynard.client.session import ReconnectOptions, Session
from reynard.client.transport import TransportOptions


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


def connect(
    url: str,
    *,
    msgpack: bool = False,
    connectTimeout: float = 10,
    heartbeatInterval: float = 10,
    reconnect: bool = True,
    reconnectTimeout: float | None = None,
    maxQueuedRequests: int = 500,
    maxMessageBytes: int = 16 * 2**20,
) -> Connecting:
    """Connects to a server, by a URL that begins with http, https, ws, wss, tcp or tls, or refuses."""
    dialer = Dialer(url, TransportOptions(connectTimeout, msgpack, heartbeatInterval, maxMessageBytes))
    reconnectOptions = ReconnectOptions(reconnect, reconnectTimeout, maxQueuedRequests)

    async def opening() -> Client:
        return Client(Session(await dialer.open(url), dialer, reconnectOptions))

    return Connecting(opening())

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
    """Connects to a server, or raises `Refusal`. Await it, or use it in `async with`, which closes the client.

    The URL begins with http, https, ws, wss, tcp or tls. TLS trusts the system's certificates, or those in the file
    that `SSL_CERT_FILE` names.

    - `msgpack`: MessagePack in place of JSON.
    - `connectTimeout`: seconds to wait for the connection.
    - `heartbeatInterval`: seconds between pings. One that is unanswered for as long again counts as a drop.
    - `reconnect`: whether to resume after a drop, with random pauses that grow to 5 s. If false, a drop closes it.
    - `reconnectTimeout`: seconds after a drop at which to stop trying. None is 120, or as long as a room waits.
    - `maxQueuedRequests`: how many requests may wait for a connection. Further ones fail with `busy`.
    - `maxMessageBytes`: a larger message from the server ends the connection.
    """
    dialer = Dialer(url, TransportOptions(connectTimeout, msgpack, heartbeatInterval, maxMessageBytes))
    reconnectOptions = ReconnectOptions(reconnect, reconnectTimeout, maxQueuedRequests)

    async def opening() -> Client:
        return Client(Session(await dialer.open(url), dialer, reconnectOptions))

    return Connecting(opening())

"""Calls a zone's HTTP route. It follows no redirect, so the token goes only to the server."""

import http.client
from collections.abc import Mapping
from contextlib import closing
from typing import Any
from urllib.parse import quote, urlsplit

import msgspec

from reynard.core.refusal import Refusal

# Longer than the server's default handlerTimeout.
_TIMEOUT = 60


class RouteToken(msgspec.Struct, frozen=True):
    """With which `fetch` proves who calls."""

    zone: str
    token: str


class RouteResponse(msgspec.Struct, frozen=True):
    """What `fetch` gives."""

    status: int
    headers: dict[str, str]
    """By their names in lower case."""
    body: bytes

    def json(self) -> Any:
        """Decodes the body."""
        return msgspec.json.decode(self.body)


def fetchRoute(
    socketUrl: str, access: RouteToken, path: str, method: str, json: object, headers: Mapping[str, str]
) -> RouteResponse:
    """Blocks."""
    url = urlsplit(socketUrl)
    if url.scheme not in ("ws", "wss"):
        raise ValueError("A client on raw TCP does not know the server's HTTP address. Use getRouteToken")
    target = f"{url.path.removesuffix('/ws')}/{quote(access.zone)}/" + quote(path, safe="%/?=&+:@,;")
    sent = {"authorization": f"Bearer {access.token}"} | ({} if json is None else {"content-type": "application/json"})
    sent |= {name.lower(): value for name, value in headers.items()}
    kind = http.client.HTTPSConnection if url.scheme == "wss" else http.client.HTTPConnection
    try:
        with closing(kind(url.netloc.rpartition("@")[2], timeout=_TIMEOUT)) as connection:
            connection.request(method, target, None if json is None else msgspec.json.encode(json), sent)
            response = connection.getresponse()
            received = {name.lower(): value for name, value in response.getheaders()}
            return RouteResponse(response.status, received, response.read())
    except (OSError, http.client.HTTPException) as error:
        raise Refusal("connectionLost", f"The route gave no answer: {error}") from None

"""The routes: `/`, `/healthz`, the browser client, and each zone's own routes and web files under `/ZONE/`."""

import html
import os.path
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from string import Template
from typing import Any
from urllib.parse import quote

from twisted.web import pages, server, static, util
from twisted.web.resource import Resource

from ..hosting.hostedzone import HostedZone
from ..hosting.routes import HttpResponse
from ..hosting.routing import serveRoute

_HERE = Path(__file__).parent
_CLIENT = _HERE.parent / "client"
_CONTENT_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".mjs": "text/javascript; charset=utf-8",
    ".ts": "text/plain; charset=utf-8",
    ".wasm": "application/wasm",
}
_RANGE = re.compile(rb"bytes=(?:(\d{1,18})-(\d{0,18})|-[1-9]\d{0,17})")
_HTTP_DATE = re.compile(rb"\w{3}, \d\d \w{3} 2\d{3} \d\d:\d\d:\d\d GMT")


class Site(Resource):
    isLeaf = True

    def __init__(self, zones: Mapping[str, HostedZone], endpoints: Mapping[str, Resource]) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._zones = zones
        self._endpoints = endpoints

    def render(self, request: Any) -> Any:
        path = [segment.decode(errors="replace") for segment in request.postpath]
        zone = self._zones.get(path[0]) if path else None
        ancestors = " ".join(["'self'", *(zone.plan.options.embedIn if zone else ())])
        request.setHeader("content-security-policy", f"frame-ancestors {ancestors}")
        if len(path) > 1 and zone is not None and _route(zone, request, path[1:]):
            return server.NOT_DONE_YET
        return self._find(request, path).render(request)

    def _find(self, request: Any, path: list[str]) -> Any:
        for depth in (2, 1):
            if (endpoint := self._endpoints.get("/".join(path[:depth]))) is not None:
                return endpoint
        match path:
            case [""]:
                return _data(self._gameList(), _CONTENT_TYPES[".html"])
            case ["healthz"]:
                return _data("ok\n", "text/plain")
            case ["reynard.js" | "reynard.d.ts"]:
                return _file(request, [_CLIENT], path)
            case [name, *rest] if name in self._zones:
                return _file(request, _webFolders(self._zones[name]), rest, folderName=path[-1])
        return pages.notFound()

    def _gameList(self) -> str:
        cards = "".join(_card(zone) for zone in self._zones.values() if zone.isListed)
        return Template((_HERE / "index.html").read_text(encoding="utf-8")).substitute(
            games=cards or "<li><p>This server has no zones yet.</p></li>"
        )


class Generated(Resource):
    """A small document that is made for each request."""

    isLeaf = True

    def __init__(self, make: Callable[[], bytes], contentType: str) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._make = make
        self._contentType = contentType

    def render_GET(self, request: Any) -> bytes:
        request.setHeader("content-type", self._contentType)
        return self._make()


def _route(zone: HostedZone, request: Any, steps: list[str]) -> bool:
    losses: list[object] = []
    request.notifyFinish().addErrback(losses.append)

    def respond(response: HttpResponse) -> None:
        if not losses:
            request.setResponseCode(response.status)
            for name, value in {"cache-control": "no-store", "content-type": response.contentType}.items():
                request.setHeader(name, value)
            for name, value in response.headers.items():
                request.setHeader(name, value)
            if response.status not in (204, 304):
                request.setHeader("content-length", str(len(response.body)))
            request.write(response.body)
            request.finish()

    headers = {
        name.decode("latin-1").lower(): b", ".join(values).decode("latin-1")
        for name, values in request.requestHeaders.getAllRawHeaders()
    }
    query, address = request.uri.partition(b"?")[2], getattr(request.getClientAddress(), "host", "")
    method, body = request.method.decode("latin-1"), request.content.getvalue()

    def hasFile() -> bool:
        return isinstance(_file(request, _webFolders(zone), steps), static.File)

    return serveRoute(zone, method, steps, query, headers, body, address, respond, hasFile)


def _card(zone: HostedZone) -> str:
    options, count = zone.plan.options, zone.public.userCount
    title = html.escape(options.title or zone.name)
    if any((folder / "index.html").is_file() for folder in _webFolders(zone)):
        title = f'<a href="{quote(zone.name)}/">{title}</a>'
    return f"<li><h2>{title}</h2><p>{html.escape(options.description)}</p><small>{count} online</small></li>"


def _webFolders(zone: HostedZone) -> list[Path]:
    return list(dict.fromkeys(spec.webFolder for spec in zone.plan.specs if spec.webFolder))


def _data(text: str, contentType: str) -> Resource:
    return static.Data(text.encode(), contentType)


def _isPlainRange(header: bytes) -> bool:
    match = _RANGE.fullmatch(header)
    return match is not None and not (match[2] and int(match[1]) > int(match[2]))


def _file(request: Any, folders: Iterable[Path], path: list[str], folderName: str = "") -> Any:
    """The file at `path` in the first folder that has it. Hidden files are not served, and folders are not listed."""
    if path[-1:] == [""]:
        path = [*path[:-1], "index.html"]
    if any(not name or name.startswith(".") or not set(name).isdisjoint("/\\:\0") for name in path):
        return pages.notFound()
    for folder in folders:
        target = folder.joinpath(*path)
        if os.path.isfile(target):
            file = static.File(str(target), defaultType="application/octet-stream")
            file.contentTypes = file.contentTypes | _CONTENT_TYPES
            if not _isPlainRange(request.getHeader(b"range") or b""):
                # Twisted logs a traceback for a malformed one, and a server may ignore this header.
                request.requestHeaders.removeHeader("range")
            if not _HTTP_DATE.fullmatch(request.getHeader(b"if-modified-since") or b""):
                request.requestHeaders.removeHeader("if-modified-since")
            # Browsers ask again each time, so that an edited page shows at once.
            request.setHeader("cache-control", "no-cache")
            return file
        if folderName and os.path.isdir(target):
            query = request.uri.partition(b"?")
            return util.Redirect(f"./{quote(folderName)}/".encode() + query[1] + query[2])
    return pages.notFound()

"""Serves `/`, `/healthz`, the browser client, the page kit, and each zone's own routes and web files under `/ZONE/`."""

import html
import json
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from string import Template
from typing import Any
from urllib.parse import quote

import attrs
from twisted.web import pages, server, static, util
from twisted.web.resource import Resource

from ..extension.routes import HttpResponse
from ..features.accounts.feature import Accounts
from ..runtime.zone import RunningZone
from .cors import Preflight, isPreflight, shareWith
from .files import fileAt
from .responding import responder
from .routing import needsLogin, serveRoute

_HERE = Path(__file__).parent
_CLIENT = _HERE.parent / "client"
# The kit's modules are under a name that no zone may have.
_KIT_ENTRY = static.Data(b'export * from "./reynard/index.js";\n', "text/javascript; charset=utf-8")
_HEALTHY = static.Data(b"ok\n", "text/plain")
# Under --reload, every page of this server that imports the client shows the server's errors.
_SHOW_ERRORS = b"""
if (globalThis.document && import.meta.url.startsWith(`${location.origin}/`)) import("./development.js");
"""


@attrs.frozen
class Site(Resource):
    isLeaf = True
    _zones: Mapping[str, RunningZone]
    _endpoints: Mapping[str, Resource]
    _origins: Callable[[], list[str] | None]

    def render(self, request: Any) -> Any:
        path = [segment.decode(errors="replace") for segment in request.postpath]
        zone = self._zones.get(path[0]) if path else None
        ancestors = " ".join(["'self'", *(zone.plan.options.embedIn if zone else ())])
        request.setHeader("content-security-policy", f"frame-ancestors {ancestors}")
        if shareWith(request, self._readersOf(request, zone, path)) and isPreflight(request):
            return Preflight().render(request)  # type: ignore[no-untyped-call]
        # With this header, a game's service worker could answer for /admin/.
        withheld = ("service-worker-allowed",) if "admin" in self._endpoints else ()
        if len(path) > 1 and zone is not None and _route(zone, request, path[1:], withheld):
            return server.NOT_DONE_YET
        return self._find(request, path).render(request)

    def _readersOf(self, request: Any, zone: RunningZone | None, path: list[str]) -> list[str]:
        """The other origins whose pages may read this path."""
        origins = self._origins()
        if not path or path[0] in self._endpoints:
            return []
        if zone is not None:
            if origins is not None:
                return origins
            # A route without a login may trust an address, which a stranger's page would borrow from its visitor.
            # One with a login is like a command: a page gets only what its own token allows.
            return ["*"] if needsLogin(zone, path[1:]) and not _hasFile(zone, request, path[1:]) else []
        # The client and the page kit are for every page that may connect.
        return (["*"] if origins is None else origins) if path[0].startswith("reynard") else []

    def _find(self, request: Any, path: list[str]) -> Any:
        for depth in (2, 1):
            if (endpoint := self._endpoints.get("/".join(path[:depth]))) is not None:
                return endpoint
        match path:
            case [""]:
                return static.Data(self._gameList().encode(), "text/html; charset=utf-8")
            case ["healthz"]:
                return _HEALTHY
            case ["reynard.js"] if "development.js" in self._endpoints:
                request.setHeader("cache-control", "no-store")
                return static.Data(
                    (_CLIENT / "reynard.js").read_bytes() + _SHOW_ERRORS, "text/javascript; charset=utf-8"
                )
            case ["reynard.js" | "reynard.d.ts" | "reynard-realtime.js" | "reynard-realtime.d.ts"]:
                return fileAt(request, [_CLIENT], path)
            case ["reynard-kit.js"]:
                return _KIT_ENTRY
            case ["reynard", "login", name] if name in self._zones:
                request.setHeader("cache-control", "no-cache")
                return static.Data(json.dumps({"ways": _loginWays(self._zones[name])}).encode(), "application/json")
            case ["reynard", name]:
                return fileAt(request, [_HERE / "kit"], [name])
            case [name, *rest] if name in self._zones:
                return fileAt(request, _webFolders(self._zones[name]), rest, folderName=path[-1])
        return pages.notFound()

    def _gameList(self) -> str:
        items = "".join(_listItem(zone) for zone in self._zones.values() if zone.isListed)
        return Template((_HERE / "index.html").read_text(encoding="utf-8")).substitute(
            games=items or "<li><p>This server has no zones yet.</p></li>"
        )


@attrs.frozen
class AdminSite(Resource):
    """The root of the console's own listener, which has no games."""

    isLeaf = True
    _endpoints: Mapping[str, Resource]

    def render(self, request: Any) -> Any:
        endpoints: dict[str, Any] = {"": util.Redirect(b"admin/"), "healthz": _HEALTHY, **self._endpoints}
        first = b"".join(request.postpath[:1]).decode(errors="replace")
        return (endpoints.get(first) or pages.notFound()).render(request)


@attrs.frozen
class Conditional(Resource):
    """Serves a resource while a condition holds, which a reload may change, and otherwise a 404."""

    isLeaf = True
    _resource: Any
    _isServed: Callable[[], bool]

    def render(self, request: Any) -> Any:
        return (self._resource if self._isServed() else pages.notFound()).render(request)


def _route(zone: RunningZone, request: Any, steps: list[str], withheld: tuple[str, ...]) -> bool:
    headers = {
        name.decode("latin-1").lower(): b", ".join(values).decode("latin-1")
        for name, values in request.requestHeaders.getAllRawHeaders()
    }
    query = request.uri.partition(b"?")[2]
    method, body = request.method.decode("latin-1"), request.content.getvalue()
    hasFile = partial(_hasFile, zone, request, steps)
    send = responder(request)

    def respond(response: HttpResponse) -> None:
        kept = {name: value for name, value in response.headers.items() if name.lower() not in withheld}
        send(response if len(kept) == len(response.headers) else attrs.evolve(response, headers=kept))

    return serveRoute(zone, method, steps, query, headers, body, request.address, respond, hasFile)


def _hasFile(zone: RunningZone, request: Any, steps: list[str]) -> bool:
    return isinstance(fileAt(request, _webFolders(zone), steps), static.File)


def _loginWays(zone: RunningZone) -> list[str]:
    """What the kit's login form offers."""
    if (accounts := zone.features.get(Accounts)) is None:
        return ["guest"]
    ways = {"guest": accounts.options.allowGuests, "login": True, "register": accounts.options.allowRegistration}
    return [way for way, isAllowed in ways.items() if isAllowed]


def _listItem(zone: RunningZone) -> str:
    options, count = zone.plan.options, zone.public.userCount
    title = html.escape(options.title or zone.name)
    if any((folder / "index.html").is_file() for folder in _webFolders(zone)):
        title = f'<a href="{quote(zone.name)}/">{title}</a>'
    return f"<li><h2>{title}</h2><p>{html.escape(options.description)}</p><small>{count} online</small></li>"


def _webFolders(zone: RunningZone) -> list[Path]:
    return list(dict.fromkeys(spec.webFolder for spec in zone.plan.specs if spec.webFolder))

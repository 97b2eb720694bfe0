"""Serves `/admin/`. Every request for the API passes the same guards here."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs
import msgspec
from twisted.web import pages, util
from twisted.web.resource import Resource

from ..app.server import Server
from ..core.refusal import Refusal
from ..extension.errors import suggest
from ..extension.routes import HttpResponse, refusalResponse
from ..transports.http import BoundedRequest
from ..web.files import fileAt
from ..web.responding import respondWith
from ..web.routing import readParameters
from .access import Access
from .audit import Audit
from .endpoints import Caller, ClusterHandler, Endpoint
from .playground import PlaygroundGate

_WEB = Path(__file__).parent / "web"
_POLICY = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
_HEADERS = {
    # The games' pages may share this origin, and must get no handle on the console's window.
    "cross-origin-opener-policy": "same-origin",
    "referrer-policy": "same-origin",
}
_STATUSES = {"notLoggedIn": 401, "wrongPassword": 401, "nameTaken": 409, "tooManyAttempts": 429}
_SECRETS = ("password", "settings")


@attrs.frozen
class Console(Resource):
    isLeaf = True
    _server: Server
    _access: Access
    _audit: Audit
    _endpoints: list[tuple[object, Endpoint]]
    _clusterHandlers: Mapping[str, ClusterHandler]
    """By the names of the routes that they replace."""

    def render(self, request: Any) -> Any:
        options = self._server.config.keys.admin
        if options is None:
            return pages.notFound().render(request)
        if options.allow is not None and not request.isFrom(options.networks):
            return pages.forbidden(message="Your address is not under admin.allow.").render(request)
        for name, value in _HEADERS.items():
            request.setHeader(name, value)
        # The Playground follows its player to other nodes.
        toNodes = "; connect-src 'self' ws: wss:" if self._server.config.keys.cluster else ""
        request.setHeader("content-security-policy", _POLICY + toNodes)
        path = [segment.decode(errors="replace") for segment in request.postpath[1:]]
        if path[:1] == ["api"]:
            answer = self._answer(request, path[1:], request.content.getvalue())
            return respondWith(request, self._server.runtime, answer)
        return (fileAt(request, [_WEB], path) if path else util.Redirect(b"admin/")).render(request)

    def admitPlayground(self, webSocket: Resource) -> Resource:
        return PlaygroundGate(self._server.runtime, self._access, webSocket)

    async def _answer(self, request: BoundedRequest, steps: list[str], body: bytes) -> HttpResponse:
        try:
            result = await self._call(request, steps, body)
        except Refusal as refusal:
            response = refusalResponse(refusal)
            status = _STATUSES.get(refusal.code, response.status)
            headers = {"www-authenticate": "Bearer"} if status == 401 else {}
            return attrs.evolve(response, status=status, headers=headers)
        if isinstance(result, HttpResponse):
            return result
        return HttpResponse(msgspec.json.encode({} if result is None else result), contentType="application/json")

    async def _call(self, request: BoundedRequest, steps: list[str], body: bytes) -> Any:
        _checkSameSite(request)
        method = request.method.decode("latin-1")
        matches = [(owner, each) for owner, each in self._endpoints if each.match(steps) is not None]
        owner, endpoint = next((pair for pair in matches if method in pair[1].methods), (None, None))
        caller = Caller(request.address, (request.header("authorization") or "").removeprefix("Bearer "))
        if endpoint is None or not endpoint.isPublic:
            caller.name = await self._access.identify(caller.token)
        if endpoint is None:
            allowed = ", ".join(each.methods[0] for _, each in matches)
            if not allowed:
                raise Refusal("noSuchRoute", "There is no such route.")
            refusal = refusalResponse(Refusal("badRequest", f"This route takes {allowed}."))
            return attrs.evolve(refusal, status=405, headers={"allow": allowed})
        if method != "GET" and self._server.runtime.isStopping:
            raise Refusal("busy", "The server is stopping.")
        outcome = "internalError"
        try:
            arguments = self._argumentsOf(request, endpoint, steps, body)
            caller.details = {name: value for name, value in arguments.items() if value and name not in _SECRETS}
            inCluster = self._clusterHandlers.get(endpoint.name)
            result = await (inCluster(caller, arguments) if inCluster else endpoint.run(owner, caller, arguments))
            outcome = caller.outcome
            return result
        except Refusal as refusal:
            outcome = refusal.code
            raise
        finally:
            # Strangers must not be able to fill the store.
            if method != "GET" and caller.name:
                await self._audit.record(caller.name, caller.address, endpoint.name, caller.details, outcome)

    def _argumentsOf(
        self, request: BoundedRequest, endpoint: Endpoint, steps: list[str], body: bytes
    ) -> dict[str, Any]:
        kind = (request.header("content-type") or "").partition(";")[0].strip().lower()
        # Another site's page can send that type only after a CORS preflight, which this API refuses.
        if (body or endpoint.isPublic) and not (kind == "application/json" and body.lstrip().startswith(b"{")):
            raise Refusal("badRequest", "Send a JSON object, with Content-Type: application/json.")
        query, maxNesting = request.uri.partition(b"?")[2], self._server.config.limits.maxNesting
        textual, typed = readParameters(query, kind, body, maxNesting)
        names = endpoint.arguments.names
        for name in {*textual, *typed}.difference(names):
            raise Refusal("badRequest", f"There is no parameter called {name[:100]!r}. {suggest(name, names)}")
        return endpoint.parse(endpoint.match(steps) or {}, textual, typed)


def _checkSameSite(request: BoundedRequest) -> None:
    """A second guard against forged requests. The first is that no cookie is used, so a browser adds no credentials."""
    site, origin = request.header("sec-fetch-site"), request.header("origin")
    isOwn = origin is None or origin.partition("://")[2] == request.header("host")
    if not (isOwn if site is None else site in ("same-origin", "none")):
        raise Refusal("notAllowed", "The admin API takes no requests from other sites' pages.")

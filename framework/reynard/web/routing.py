"""Finds the extension whose route an HTTP request is for, and reads the request's parameters."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any
from urllib.parse import parse_qs

import attrs
import msgspec

from ..core.data.values import LONG_INTEGERS, checkInbound
from ..core.limits.work import Payer, payerNow
from ..core.refusal import Refusal
from ..extension.routes import HttpRequest, HttpResponse, Route, refusalResponse
from ..runtime.inputs import RouteInput
from ..runtime.vetoes import refusalOf
from ..runtime.zone import RunningZone
from ..runtime.zonerunner import ZoneRunner
from .callers import identifyCaller

_MAX_PARAMS = 1000


def serveRoute(
    zone: RunningZone,
    method: str,
    steps: Sequence[str],
    query: bytes,
    headers: Mapping[str, str],
    body: bytes,
    address: str,
    respond: Callable[[HttpResponse], object],
    hasFile: Callable[[], bool] = lambda: False,
) -> bool:
    """Gives whether a route has the path. If so, `respond` is called once, now or later."""
    if not (found := _routesAt(zone, steps)):
        return False
    method = "GET" if method == "HEAD" else method
    runner, route = next((each for each in found if method in each[1].methods), (None, None))
    if runner is None and method == "GET" and hasFile():
        return False
    if runner is None or route is None:
        allowed = dict.fromkeys(method for _, route in found for method in route.methods)
        respond(HttpResponse("That method is not allowed here.\n", status=405, headers={"allow": ", ".join(allowed)}))
        return True

    def done(response: Any, refusal: Refusal | None) -> None:
        zone.routesUnderWay -= 1
        payer.share.routes -= 1
        payer.open -= 1
        respond(response if refusal is None else refusalResponse(refusal))

    limits, shares = zone.runtime.world.limits, zone.runtime.world.shares
    payer = payerNow() or Payer(shares, address)
    try:
        shares.takeRoute(payer.share)
        if route.role is None:
            zone.features.checkEntry(None, "guest", address)
        if zone.isClosing or zone.routesUnderWay >= limits.maxPendingRoutes:
            raise Refusal("busy", "The server cannot take this request now.")
        textual, typed = readParameters(query, headers.get("content-type", ""), body, limits.maxNesting)
    except Refusal as refusal:
        respond(refusalResponse(refusal))
        return True
    params = {name: values[-1] for name, values in textual.items()} | typed
    request = HttpRequest(
        method=method, path="/".join(steps), headers=headers, params=params, body=body, address=address
    )
    zone.routesUnderWay += 1
    payer.share.routes += 1
    payer.open += 1

    async def runForCaller() -> None:
        try:
            caller = await identifyCaller(zone, headers.get("authorization", ""), address)
        except Exception as error:
            done(_callerRefused(refusalOf(error, zone.runtime)), None)
        else:
            runner.enqueue(RouteInput(attrs.evolve(request, caller=caller), steps, textual, typed), done)

    if route.role is None:
        runner.runOrQueue(RouteInput(request, steps, textual, typed), done)
    else:
        zone.runtime.startTask(runForCaller())
    return True


def needsLogin(zone: RunningZone, steps: Sequence[str]) -> bool:
    """Whether routes have the path, and each of them needs a login."""
    return {route.role is not None for _, route in _routesAt(zone, steps)} == {True}


def _routesAt(zone: RunningZone, steps: Sequence[str]) -> list[tuple[ZoneRunner, Route]]:
    runners = zone.runners.values() if zone.isListed else ()
    return [(runner, route) for runner in runners for route in runner.spec.routes if route.match(steps) is not None]


def _callerRefused(refusal: Refusal) -> HttpResponse:
    response = refusalResponse(refusal)
    if refusal.code not in ("notLoggedIn", "badToken"):
        return response
    return attrs.evolve(response, status=401, headers={"www-authenticate": "Bearer"})


def readParameters(
    query: bytes, contentType: str, body: bytes, nesting: int
) -> tuple[dict[str, list[str]], dict[str, Any]]:
    """Gives those of the query and a form, which are text, and those of a JSON body, which have types."""
    kind = contentType.partition(";")[0].strip().lower()
    try:
        isForm = kind == "application/x-www-form-urlencoded" or (not kind and body.isascii())
        textual = _form(query) | (_form(body) if isForm else {})
        typed = msgspec.json.decode(body) if kind == "application/json" and body else {}
    except UnicodeDecodeError:
        raise Refusal("badRequest", "The parameters are not UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise Refusal("badRequest", f"The parameters cannot be read: {str(error)[:200]}") from None
    checkInbound(typed, nesting, LONG_INTEGERS)
    return textual, typed if isinstance(typed, dict) else {}


def _form(encoded: bytes) -> dict[str, list[str]]:
    return parse_qs(encoded.decode(), keep_blank_values=True, errors="strict", max_num_fields=_MAX_PARAMS)

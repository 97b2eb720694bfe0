"""Lets the pages of other origins read responses. Never with credentials, since no cookie logs anybody in."""

from collections.abc import Sequence
from typing import Any

from twisted.web.resource import Resource

from ..core.limits.origins import isAllowedOrigin


def shareWith(request: Any, origins: Sequence[str]) -> bool:
    """Sets the headers that share the response with a page of one of these origins. Gives whether it is from one."""
    origin = request.header("origin")
    if "*" in origins:
        origin = "*"
    elif origins:
        # Also where it is not shared, or a cache would give this response to an origin that is listed.
        request.setHeader("vary", "origin")
    if origin is None or not isAllowedOrigin(origin, None, origins):
        return False
    request.setHeader("access-control-allow-origin", origin)
    request.setHeader("access-control-expose-headers", "*")
    return True


def isPreflight(request: Any) -> bool:
    return request.method == b"OPTIONS" and request.header("access-control-request-method") is not None


class Preflight(Resource):
    """Allows any request. One that the path does not take then gets a status that the page can read."""

    def render(self, request: Any) -> bytes:
        request.setResponseCode(204)
        request.defaultContentType = None
        request.setHeader("access-control-allow-methods", "*")
        # The wildcard does not cover that one.
        request.setHeader("access-control-allow-headers", "*, authorization")
        request.setHeader("access-control-max-age", "600")
        return b""

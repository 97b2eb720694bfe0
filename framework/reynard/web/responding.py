"""Sends a response that is not ready when its request arrives."""

import logging
from collections.abc import Awaitable, Callable
from typing import Any

from twisted.web.server import NOT_DONE_YET

from ..extension.errors import internalError
from ..extension.routes import HttpResponse, refusalResponse
from ..runtime.services import Runtime

log = logging.getLogger("reynard.server")


def responder(request: Any) -> Callable[[HttpResponse], None]:
    """Gives a function that sends the response, unless the client has gone by then."""
    losses: list[object] = []
    request.notifyFinish().addErrback(losses.append)

    def respond(response: HttpResponse) -> None:
        if not losses:
            request.setResponseCode(response.status)
            request.setHeader("cache-control", "no-store")
            request.setHeader("content-type", response.contentType)
            for name, value in response.headers.items():
                request.setHeader(name, value)
            if response.status not in (204, 304):
                request.setHeader("content-length", str(len(response.body)))
            request.write(response.body)
            request.finish()

    return respond


def respondWith(request: Any, runtime: Runtime, pending: Awaitable[HttpResponse]) -> int:
    respond = responder(request)

    async def finish() -> None:
        try:
            response = await pending
        except Exception:
            log.exception("A request for %r failed", request.path[:100])
            response = refusalResponse(internalError())
        respond(response)

    runtime.startTask(finish())
    return NOT_DONE_YET

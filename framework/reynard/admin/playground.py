"""Lets the console's Playground connect to every node, whatever `origins` says."""

import re
from contextlib import suppress
from typing import Any

import attrs
from twisted.web.resource import Resource
from twisted.web.server import NOT_DONE_YET

from ..core.refusal import Refusal
from ..runtime.services import Runtime
from .access import SESSION_ID, Access


@attrs.frozen
class PlaygroundGate(Resource):
    """In front of `/ws`. The console of another node has another origin, so it shows its session's id instead."""

    isLeaf = True
    _runtime: Runtime
    _access: Access
    _webSocket: Resource

    def render(self, request: Any) -> Any:
        sessionId = request.args.get(b"adminSession", [b""])[0].decode("latin-1")
        if not re.match(SESSION_ID, sessionId):
            return self._webSocket.render(request)
        losses: list[object] = []
        request.notifyFinish().addErrback(losses.append)
        self._runtime.startTask(self._admit(request, sessionId, losses))
        return NOT_DONE_YET

    async def _admit(self, request: Any, sessionId: str, losses: list[object]) -> None:
        with suppress(Refusal):
            if await self._access.findSession(sessionId) is not None:
                request.requestHeaders.removeHeader("origin")
        if not losses:
            request.render(self._webSocket)

"""`/readyz`: whether a load balancer should send clients here."""

import asyncio
from collections.abc import Callable
from typing import Any

from twisted.web.resource import Resource

from ..core.refusal import Refusal
from ..extension.routes import HttpResponse
from ..runtime.services import Runtime
from ..web.responding import respondWith

_PROBE_TIMEOUT = 2
# Anybody may ask, so the store is not troubled more often than this.
_FRESH_SECONDS = 1


class Readiness(Resource):
    isLeaf = True

    def __init__(self, runtime: Runtime, isDegraded: Callable[[], bool]) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.isDraining = False
        self._isDegraded = isDegraded
        self._runtime = runtime
        self._probe: asyncio.Task[bool] | None = None
        self._probedAt = 0.0

    async def state(self, freshFor: float = _FRESH_SECONDS) -> str:
        """`ready`, `degraded`, `draining` or `storeUnavailable`."""
        loop = self._runtime.loop
        if self.isDraining:
            return "draining"
        if self._probe is None or (self._probe.done() and loop.time() - self._probedAt >= freshFor):
            self._probe, self._probedAt = self._runtime.startTask(self._tryStore()), loop.time()
        probe = self._probe
        if not probe.done():
            await asyncio.wait([probe], timeout=max(0, self._probedAt + _PROBE_TIMEOUT - loop.time()))
        if not (probe.done() and probe.result()):
            return "storeUnavailable"
        return "degraded" if self._isDegraded() else "ready"

    async def _tryStore(self) -> bool:
        try:
            # A write, since a store that is locked or full can still be read.
            await self._runtime.store.commit(":server", {}, {"probe": b""})
        except Refusal:
            return False
        return True

    def render_GET(self, request: Any) -> int:
        async def answer() -> HttpResponse:
            state = await self.state()
            # Without Redis every node is degraded, and their players must still be able to resume.
            return HttpResponse(f"{state}\n", status=200 if state in ("ready", "degraded") else 503)

        return respondWith(request, self._runtime, answer())

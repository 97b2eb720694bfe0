"""The routes about the server as a whole."""

import heapq
import importlib.metadata
from typing import Annotated, Any

import attrs
from msgspec import Meta

from ..app.reloader import Reloader
from ..monitoring.readiness import Readiness
from ..monitoring.sampler import Sampler
from ..runtime.services import Runtime
from .audit import Audit
from .endpoints import Caller, Limit, endpoint


@attrs.frozen
class ServerRoutes:
    _runtime: Runtime
    _sampler: Sampler
    _readiness: Readiness
    _reloader: Reloader
    _audit: Audit
    _startedAt: float = attrs.Factory(lambda self: self._runtime.world.clock.now(), takes_self=True)
    # Read now, since an upgrade changes the files under a running server.
    _version: str = attrs.Factory(lambda: importlib.metadata.version("reynard"))

    @endpoint("GET", "status")
    async def status(self, caller: Caller, since: float = 0) -> dict[str, Any]:
        # `since` is in the future if the system's clock has been set back.
        now = self._runtime.world.clock.now()
        return {"state": await self.state(), **self.figures(since if since <= now else now - 1)}

    async def state(self) -> str:
        return await self._readiness.state(freshFor=10)

    def figures(self, since: float) -> dict[str, Any]:
        return {
            "version": self._version,
            "startedAt": self._startedAt,
            "samples": [sample for sample in self._sampler.samples if sample["time"] > since],
            "lastReload": self._reloader.last,
        }

    @endpoint("GET", "errors")
    def errors(self, caller: Caller) -> dict[str, Any]:
        return {"errors": list(reversed(self._runtime.meter.failures.values()))}

    @endpoint("GET", "handlers")
    def handlers(self, caller: Caller, limit: Limit = 50) -> dict[str, Any]:
        rows = (
            {"zone": zone, "extension": extension, "handler": name, **attrs.asdict(timing)}
            for (zone, extension), byName in self._runtime.meter.timings.items()
            for name, timing in byName.items()
        )
        return {"handlers": heapq.nlargest(limit, rows, key=lambda row: row["longest"])}

    @endpoint("POST", "reload")
    async def reload(self, caller: Caller) -> dict[str, Any]:
        result = await self._reloader.reload()
        caller.outcome, caller.details = result["outcome"], {"message": result["message"]}
        return result

    @endpoint("GET", "audit")
    async def audit(
        self, caller: Caller, before: Annotated[int, Meta(ge=1, le=10**15)] | None = None
    ) -> dict[str, Any]:
        return await self._audit.page(before)

"""The routes about the server as a whole."""

import heapq
import importlib.metadata
from typing import Annotated, Any

import attrs
from msgspec import Meta

from ..app.reloader import Reloader
from ..app.server import Server
from ..extension.routes import HttpResponse
from ..monitoring.readiness import Readiness
from ..monitoring.sampler import Sampler
from .audit import Audit
from .endpoints import Caller, Limit, Offset, Search, endpoint
from .recordings import Recordings


class ServerRoutes:
    def __init__(
        self, server: Server, sampler: Sampler, readiness: Readiness, reloader: Reloader, audit: Audit
    ) -> None:
        self._runtime = server.runtime
        self._sampler = sampler
        self._readiness = readiness
        self._reloader = reloader
        self._audit = audit
        self.recordingFolder = Recordings(server.runtime, audit)
        self._identity = {
            "version": importlib.metadata.version("reynard"),
            "startedAt": server.runtime.world.clock.now(),
        }

    @endpoint("GET", "status")
    async def status(self, caller: Caller, since: float = 0) -> dict[str, Any]:
        # A time that has not come yet is from before the system's time was set back.
        now = self._runtime.world.clock.now()
        return {"state": await self.state(), **self.figures(since if since <= now else now - 1)}

    async def state(self) -> str:
        return await self._readiness.state(freshFor=10)

    def figures(self, since: float) -> dict[str, Any]:
        return {
            **self._identity,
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

    @endpoint("GET", "recordings")
    async def recordings(self, caller: Caller, search: Search = "", offset: Offset = 0, limit: Limit = 50) -> Any:
        return await self.recordingFolder.page(search, offset, limit)

    @endpoint("GET", "recordings/{name}")
    async def download(self, caller: Caller, name: str) -> HttpResponse:
        return await self.recordingFolder.handOut(caller, name, await self.recordingFolder.read(name))

    @endpoint("GET", "audit")
    async def audit(
        self, caller: Caller, before: Annotated[int, Meta(ge=1, le=10**15)] | None = None
    ) -> dict[str, Any]:
        return await self._audit.page(before)

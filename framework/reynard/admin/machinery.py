"""The routes about the server as a whole."""

import heapq
import importlib.metadata
import re
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import attrs
from msgspec import Meta

from ..core.refusal import Refusal
from ..hosting.replay.tape import SUFFIX
from ..hosting.routes import HttpResponse
from ..monitoring.pulse import Pulse
from ..monitoring.readiness import Readiness
from ..reloader import Reloader
from ..server import Server
from .audit import Audit
from .calls import Caller, Limit, Offset, Search, endpoint

_RECORDING = re.compile(rf"[\w-]+{re.escape(SUFFIX)}", re.ASCII)


def _listRecordings(folder: Path, search: str, offset: int, limit: int) -> dict[str, Any]:
    # Their names begin with the time, and spell everything but letters and digits as _.
    part = re.sub(r"[^a-z0-9-]+", "_", search.strip().lower().removesuffix(SUFFIX))
    paths = sorted((path for path in folder.glob(f"*{SUFFIX}") if part in path.name.lower()), reverse=True)
    found = []
    for path in paths[offset : offset + limit]:
        try:
            found.append({"name": path.name, "bytes": (stat := path.stat()).st_size, "time": stat.st_mtime})
        except FileNotFoundError:
            continue
    return {"recordings": found, "total": len(paths)}


class MachineryRoutes:
    def __init__(self, server: Server, pulse: Pulse, readiness: Readiness, reloader: Reloader, audit: Audit) -> None:
        self._runtime = server.runtime
        self._pulse = pulse
        self._readiness = readiness
        self._reloader = reloader
        self._audit = audit
        self._identity = {
            "version": importlib.metadata.version("reynard"),
            "startedAt": server.runtime.world.clock.now(),
        }

    @endpoint("GET", "status")
    async def status(self, caller: Caller, since: float = 0) -> dict[str, Any]:
        return {
            **self._identity,
            "state": await self._readiness.state(freshFor=10),
            "samples": [sample for sample in self._pulse.samples if sample["time"] > since],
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
        outcome = await self._reloader.reload()
        caller.details["isReloaded"] = outcome["isReloaded"]
        return outcome

    @endpoint("GET", "recordings")
    async def recordings(self, caller: Caller, search: Search = "", offset: Offset = 0, limit: Limit = 50) -> Any:
        return await self._runtime.inThread(partial(_listRecordings, await self._shelfFolder(), search, offset, limit))

    @endpoint("GET", "recordings/{name}")
    async def download(self, caller: Caller, name: str) -> HttpResponse:
        try:
            if not _RECORDING.fullmatch(name):
                raise FileNotFoundError
            content = await self._runtime.inThread((await self._shelfFolder() / name).read_bytes)
        except OSError:
            raise Refusal("noSuchRecording", "There is no recording of that name.") from None
        # It holds every player's secrets.
        await self._audit.record(caller.name, caller.address, "download", {"name": name}, "ok")
        headers = {"content-disposition": f'attachment; filename="{name}"'}
        return HttpResponse(content, contentType="application/octet-stream", headers=headers)

    async def _shelfFolder(self) -> Path:
        shelf = self._runtime.shelf
        assert shelf is not None
        await shelf.flush()
        return shelf.folder

    @endpoint("GET", "audit")
    async def audit(
        self, caller: Caller, before: Annotated[int, Meta(ge=1, le=10**15)] | None = None
    ) -> dict[str, Any]:
        return await self._audit.page(before)

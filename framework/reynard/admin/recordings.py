"""The routes about this server's folder of recordings, which is read off the loop."""

import re
from functools import partial
from pathlib import Path
from typing import Any

import attrs

from ..core.refusal import Refusal
from ..extension.routes import HttpResponse
from ..features.nodes import remote
from ..replay.format import SUFFIX
from ..runtime.services import Runtime
from .audit import Audit
from .endpoints import Caller, Limit, Offset, Search, endpoint

_RECORDING = re.compile(rf"[\w-]+{re.escape(SUFFIX)}", re.ASCII)


def noSuchRecording() -> Refusal:
    return Refusal("noSuchRecording", "There is no recording of that name.")


def _list(folder: Path, search: str, offset: int, limit: int) -> dict[str, Any]:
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


def _read(path: Path, start: int, size: int) -> bytes:
    with path.open("rb") as file:
        file.seek(start)
        return file.read(size)


@attrs.frozen
class RecordingRoutes:
    _runtime: Runtime
    _audit: Audit

    async def _folder(self) -> Path:
        recordingFolder = self._runtime.recordingFolder
        assert recordingFolder is not None
        await recordingFolder.flush()
        return recordingFolder.folder

    async def _pathOf(self, name: str) -> Path:
        if not _RECORDING.fullmatch(name):
            raise FileNotFoundError
        return await self._folder() / name

    @endpoint("GET", "recordings")
    async def recordings(self, caller: Caller, search: Search = "", offset: Offset = 0, limit: Limit = 50) -> Any:
        """Gives `total` and `recordings`: `name`, `bytes`, `time`.

        In a cluster, those of every node's folder are listed once each, with a `node` that has the file.
        """
        return await self._runtime.inThread(partial(_list, await self._folder(), search, offset, limit))

    @endpoint("GET", "recordings/{name}")
    async def download(self, caller: Caller, name: str) -> HttpResponse:
        """Gives the file. From another node, it passes through Redis."""
        return await self.respondWithFile(caller, name, await self.read(name))

    @remote("Shelves.newest")
    async def newest(self, search: str, count: int) -> tuple[str | None, dict[str, Any]]:
        """Gives the name of the oldest file, which tells one folder from another, and a page of the newest."""
        folder = await self._folder()
        page = await self._runtime.inThread(partial(_list, folder, search, 0, count))
        names = (path.name for path in folder.glob(f"*{SUFFIX}"))
        return await self._runtime.inThread(lambda: min(names, default=None)), page

    @remote("Shelves.sizeOf")
    async def sizeOf(self, name: str) -> int | None:
        try:
            return int((await self._runtime.inThread((await self._pathOf(name)).stat)).st_size)
        except OSError:
            return None

    @remote("Shelves.piece")
    async def read(self, name: str, start: int = 0, size: int = -1) -> bytes:
        try:
            return bytes(await self._runtime.inThread(partial(_read, await self._pathOf(name), start, size)))
        except OSError:
            raise noSuchRecording() from None

    async def respondWithFile(self, caller: Caller, name: str, content: bytes) -> HttpResponse:
        # Audited though it is a GET, since a recording holds every player's secrets.
        await self._audit.record(caller.name, caller.address, "download", {"name": name}, "ok")
        headers = {"content-disposition": f'attachment; filename="{name}"'}
        return HttpResponse(content, contentType="application/octet-stream", headers=headers)

"""A cluster's recordings. Nodes on one host share a folder, and others each have their own."""

from typing import Any

from ..cluster.errors import unavailable
from ..extension.routes import HttpResponse
from .endpoints import Caller
from .recordings import RecordingRoutes, noSuchRecording
from .relay import Relay

# Small enough to hold up nothing else that goes through Redis.
_PIECE_BYTES = 256 * 1024


class ClusterRecordings:
    def __init__(self, relay: Relay, local: RecordingRoutes) -> None:
        self._node, self._relay, self._local = relay.node, relay, local
        self._node.messenger.serve(local)

    async def page(self, caller: Caller, arguments: dict[str, Any]) -> Any:
        ask, start, end = self._node.messenger.ask, arguments["offset"], arguments["offset"] + arguments["limit"]
        answers = await self._relay.gather(lambda node: ask(node, self._local.newest, arguments["search"], end))
        # Two nodes that have the same oldest file look at one folder.
        totals: dict[str | None, int] = {}
        rows: dict[str, dict[str, Any]] = {}
        for node, (oldest, page) in answers.byNode.items():
            totals[oldest] = max(totals.get(oldest, 0), page["total"])
            rows |= {row["name"]: row | {"node": node} for row in page["recordings"]}
        found = [rows[name] for name in sorted(rows, reverse=True)[start:end]]
        return {"recordings": found, "total": sum(totals.values()), "missing": answers.missing}

    async def download(self, caller: Caller, arguments: dict[str, Any]) -> HttpResponse:
        name, ask = arguments["name"], self._node.messenger.ask
        # All are asked, since that makes the node that is still recording flush the file.
        answers = await self._relay.gather(lambda node: ask(node, self._local.sizeOf, name))
        sizes = {node: size for node, size in answers.byNode.items() if size is not None}
        if not sizes:
            raise unavailable() if answers.missing else noSuchRecording()
        if self._node.id in sizes:
            return await self._local.download(caller, name)
        node = max(sizes, key=sizes.__getitem__)
        pieces = [
            await ask(node, self._local.read, name, start, min(_PIECE_BYTES, sizes[node] - start))
            for start in range(0, sizes[node], _PIECE_BYTES)
        ]
        return await self._local.respondWithFile(caller, name, b"".join(pieces))

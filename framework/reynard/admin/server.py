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
        """Gives `version`, `startedAt`, `state` as in `/readyz`, `lastReload`, and the `samples` later than `since`.

        A sample has `time`, `users`, `rooms`, `connections`, `received` and `sent` a second, and the worst `lag` in
        seconds.

        In a cluster, samples are sums for each whole second, and the rest is about `node`, the one that was asked.
        `nodes` has each one's `id`, `url` and `state`, which may also be `starting` or `missing`. One that is not
        missing also has `users`, `rooms`, `lag`, `version`, `codeVersions` by zone, `startedAt` and `lastReload`.
        """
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
        """Gives `errors`: the last 100 places where an extension has failed, latest first.

        Each has `time`, `count`, `zone`, `room`, `extension`, `handler`, `error` and `traceback`, and in a cluster its
        `node`.
        """
        return {"errors": list(reversed(self._runtime.meter.failures.values()))}

    @endpoint("GET", "handlers")
    def handlers(self, caller: Caller, limit: Limit = 50) -> dict[str, Any]:
        """Gives the slowest `handlers`, by their longest run without an `await`.

        Each has `zone`, `extension`, `handler`, `calls`, `failures`, `seconds`, `longest` and `overruns`. In a cluster
        these are sums, with the `node` of the longest run.
        """
        rows = (
            {"zone": zone, "extension": extension, "handler": name, **attrs.asdict(timing)}
            for (zone, extension), byName in self._runtime.meter.timings.items()
            for name, timing in byName.items()
        )
        return {"handlers": heapq.nlargest(limit, rows, key=lambda row: row["longest"])}

    @endpoint("POST", "reload")
    async def reload(self, caller: Caller) -> dict[str, Any]:
        """Reloads. Gives `outcome`, `isReloaded` unless that is `failed`, `message` and `time`, always with status 200.

        In a cluster, every node reads its own files, and `nodes` has each one's outcome with its `node`. `isReloaded`
        is true if all did, and `outcome` is `partial` if they differ or one is missing. A slow node is reported as
        missing, and its outcome shows in `status` later.
        """
        result = await self._reloader.reload()
        caller.outcome, caller.details = result["outcome"], {"message": result["message"]}
        return result

    @endpoint("GET", "audit")
    async def audit(
        self, caller: Caller, before: Annotated[int, Meta(ge=1, le=10**15)] | None = None
    ) -> dict[str, Any]:
        """Gives `next` and `entries`, latest first: `id`, `time`, `admin`, `address`, `action`, `details`, `outcome`.

        The details leave out passwords and a room's settings, and texts are cut to `maxTextLength`. The outcome is
        `ok`, a refusal's code, that of a reload, or `partial` for an announcement that a node has missed.
        """
        return await self._audit.page(before)

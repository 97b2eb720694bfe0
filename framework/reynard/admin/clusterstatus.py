"""A cluster's `status`: each node's own figures, and their sums."""

import asyncio
import math
from bisect import bisect_right
from contextlib import suppress
from operator import itemgetter
from typing import Any

from ..app.server import Server
from ..cluster.membership.messenger import remote
from ..monitoring.sampler import KEPT_SAMPLES
from .endpoints import Caller
from .relay import READ_TIMEOUT, Relay
from .server import ServerRoutes

Sample = dict[str, Any]

_SUMMED = ("users", "rooms", "connections", "received", "sent")
_timeOf = itemgetter("time")


def sumSamples(histories: list[list[Sample]], since: float, now: float) -> list[Sample]:
    """A sum for each whole second, so that all nodes give the same times. In `histories`, 0 is `now`."""
    sums = []
    for second in range(math.floor(since) + 1, math.floor(now) + 1):
        if latest := [each[at - 1] for each in histories if (at := bisect_right(each, second - now, key=_timeOf))]:
            totals = {name: round(sum(sample[name] for sample in latest), 1) for name in _SUMMED}
            sums.append({"time": second, **totals, "lag": max(sample["lag"] for sample in latest)})
    return sums


class ClusterStatus:
    def __init__(self, server: Server, relay: Relay, local: ServerRoutes) -> None:
        self._server, self._node, self._relay = server, relay.node, relay
        self._local, self._state = local, "ready"
        self._node.messenger.serve(self)

    async def status(self, caller: Caller, arguments: dict[str, Any]) -> Any:
        node, now = self._node, self._server.runtime.world.clock.now()
        since = min(now, max(now - KEPT_SAMPLES, arguments["since"]))
        urls = {peer.id: peer.url for peer in (node.me, *node.peers.values())}
        answers = await self._relay.gather(lambda id: node.messenger.ask(id, self.report, now - since), nodes=urls)
        samples = sumSamples([each.pop("samples") for each in answers.byNode.values()], since, now)
        nodes = [{"id": id, "url": urls[id], **answers.byNode.get(id, {"state": "missing"})} for id in sorted(urls)]
        own = {name: answers.byNode[node.id][name] for name in ("version", "startedAt", "state", "lastReload")}
        return own | {"samples": samples, "node": node.id, "nodes": nodes, "missing": answers.missing}

    @remote("Vitals.report")
    async def report(self, seconds: float) -> dict[str, Any]:
        """The samples' times are relative to now, since the nodes' clocks may differ."""
        # A node whose store is slow must not pass for missing, so it repeats its last state until it knows better.
        with suppress(TimeoutError):
            self._state = await asyncio.wait_for(self._local.state(), READ_TIMEOUT / 2)
        now, zones = self._server.runtime.world.clock.now(), self._server.zones
        status = self._local.figures(since=0)
        samples = status["samples"]
        # Those of the last `seconds`, and the one before, which stands for their start.
        samples = samples[max(0, bisect_right(samples, now - seconds, key=_timeOf) - 1) :]
        return status | {
            "state": "starting" if self._node.me.state == "starting" else self._state,
            "samples": [sample | {"time": sample["time"] - now} for sample in samples],
            "users": sum(zone.public.userCount for zone in zones.values()),
            "rooms": sum(zone.public.roomCount for zone in zones.values()),
            "lag": samples[-1]["lag"] if samples else 0,
            "codeVersions": {name: zone.plan.codeVersion for name, zone in zones.items()},
        }

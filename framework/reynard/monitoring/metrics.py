"""`/metrics`, for Prometheus. Labels are names from the configuration and the code, and never a client's."""

import hmac
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING

import attrs
from prometheus_client import ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString
from twisted.web.resource import Resource

from ..app.reloader import Reloader
from ..app.server import Server
from ..core.limits.addresses import LOCAL
from ..transports.connection import ConnectionManager
from ..transports.http import BoundedRequest
from .sampler import LAG_BUCKETS, Sampler

if TYPE_CHECKING:
    from ..cluster.membership.node import Node

_HANDLER = ("zone", "extension", "handler")

Row = tuple[Sequence[str], float]


def _family(
    kind: type[CounterMetricFamily | GaugeMetricFamily],
    name: str,
    help: str,
    labels: Sequence[str],
    rows: Iterable[Row],
) -> Metric:
    family = kind(f"reynard_{name}", help, labels=labels)
    for values, number in rows:
        family.add_metric(values, number)
    return family


@attrs.frozen
class Metrics(Resource, Collector):
    isLeaf = True
    _server: Server
    _node: "Node | None"
    _connectionManager: ConnectionManager
    _sampler: Sampler
    _reloader: Reloader
    _isLocalOnly: Callable[[], bool]
    _process: ProcessCollector = attrs.Factory(lambda: ProcessCollector(registry=None))

    def collect(self) -> Iterator[Metric]:
        gauge, counter = GaugeMetricFamily, CounterMetricFamily
        meter, admission = self._server.runtime.meter, self._connectionManager.admission
        zones = [([name], zone.public) for name, zone in self._server.zones.items()]
        yield _family(gauge, "users", "Users logged in", ["zone"], [(key, zone.userCount) for key, zone in zones])
        yield _family(gauge, "rooms", "Rooms", ["zone"], [(key, zone.roomCount) for key, zone in zones])
        yield gauge("reynard_connections", "Clients' connections, by any transport", admission.clients.total)
        yield gauge("reynard_sockets", "Open sockets, on all listeners", admission.sockets.total)
        yield counter("reynard_messages_received", "Requests from clients", meter.requests)
        yield counter("reynard_messages_sent", "Messages to clients", self._connectionManager.flusher.messages)
        refusals = [([reason], count) for reason, count in admission.refusals.items()]
        yield _family(counter, "connections_refused", "Connections refused", ["reason"], refusals)
        reloads = [([word], self._reloader.outcomes[word]) for word in ("ok", "partial", "failed")]
        yield _family(counter, "reloads", "Reloads", ["outcome"], reloads)
        timings = [((*owner, name), each) for owner, byName in meter.timings.items() for name, each in byName.items()]
        for field, help in (
            ("calls", "Runs of a handler"),
            ("failures", "Exceptions in a handler"),
            ("seconds", "Time for which a handler has held the event loop"),
        ):
            rows = [(key, getattr(timing, field)) for key, timing in timings]
            yield _family(counter, f"handler_{field}", help, _HANDLER, rows)
        overruns = [(key[:2], timing.overruns) for key, timing in timings if key[2] == "tick"]
        yield _family(counter, "tick_overruns", "Ticks skipped by rooms that fell behind", _HANDLER[:2], overruns)
        buckets = list(zip(map(floatToGoString, LAG_BUCKETS), accumulate(self._sampler.lagCounts), strict=True))
        yield HistogramMetricFamily("reynard_loop_lag_seconds", "How late timers run", buckets, self._sampler.lagSum)
        if (node := self._node) is not None:
            peers = sum(map(node.canReach, node.peers))
            yield gauge("reynard_cluster_peers", "Other nodes that this one can reach", peers)
            yield gauge("reynard_cluster_redis_connected", "Whether Redis works for this node", node.isConnected)
            yield gauge("reynard_cluster_lease_held", "Whether this node holds its lease", node.lease.isHeld())
        yield from self._process.collect()

    def _mayRead(self, request: BoundedRequest) -> bool:
        options = self._server.config.keys.metrics
        given = (request.header("authorization") or "").encode()
        if options.token is not None and hmac.compare_digest(given, f"Bearer {options.token}".encode()):
            return True
        if options.allow is not None:
            return request.isFrom(options.networks)
        return options.token is None and self._isLocalOnly() and request.address in LOCAL and not request.isRelayed

    def render_GET(self, request: BoundedRequest) -> bytes:
        request.setHeader("content-type", "text/plain; version=0.0.4; charset=utf-8")  # type: ignore[no-untyped-call]
        request.setHeader("cache-control", "no-store")  # type: ignore[no-untyped-call]
        if not self._mayRead(request):
            request.setResponseCode(403)
            return b"The metrics are not public. See metrics.token and metrics.allow in the configuration.\n"
        return generate_latest(self)

"""Wires up what an admin uses to watch and steer a running server."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, cast

from prometheus_client.registry import Collector
from twisted.web.resource import Resource

from ..admin.access import Access
from ..admin.audit import Audit
from ..admin.console import Console
from ..admin.endpoints import ClusterHandler
from ..admin.rooms import RoomRoutes
from ..admin.server import ServerRoutes
from ..admin.sessionstore import LocalSessions, SessionStore
from ..admin.users import UserRoutes
from ..monitoring.metrics import Figures, MetricsResource, NodeFigures
from ..monitoring.readiness import Readiness
from ..monitoring.sampler import Sampler
from ..transports.connection import ConnectionManager
from .reloader import Reloader
from .server import Server

if TYPE_CHECKING:
    from ..cluster.server import ClusterDeployment


class AdminServices:
    def __init__(
        self, server: Server, connectionManager: ConnectionManager, reloader: Reloader, isLocalOnly: Callable[[], bool]
    ) -> None:
        self.sampler = Sampler(server.runtime, connectionManager)
        self.readiness = Readiness(server.runtime)
        audit = Audit(server.runtime)
        serverRoutes = ServerRoutes(server, self.sampler, self.readiness, reloader, audit)
        routes = UserRoutes(server), RoomRoutes(server), serverRoutes
        collectors: list[Collector] = [Figures(server, connectionManager, self.sampler, reloader)]
        sessionStore: SessionStore
        if server.config.keys.cluster is None:
            sessionStore, rules = LocalSessions(), dict[str, ClusterHandler]()
        else:
            cluster = cast("ClusterDeployment", server.deployment)
            sessionStore, rules = _clusterRules(cluster, routes, serverRoutes)
            collectors.append(NodeFigures(cluster.node))
        self.access = Access(server, sessionStore)
        self.paths: dict[str, Resource] = {
            "admin": Console(server, self.access, audit, (self.access, *routes), rules),
            "metrics": MetricsResource(server, collectors, isLocalOnly),
            "readyz": self.readiness,
        }


def _clusterRules(
    cluster: "ClusterDeployment", routes: Iterable[object], serverRoutes: ServerRoutes
) -> tuple[SessionStore, dict[str, ClusterHandler]]:
    # These import the cluster, which a single server does without.
    from ..admin.clusterrecordings import ClusterRecordings
    from ..admin.clusterroutes import ClusterRoutes
    from ..admin.clustersessions import ClusterSessions
    from ..admin.clusterstatus import ClusterStatus
    from ..admin.relay import Relay

    relay = Relay(cluster, routes)
    recordings, status = (
        ClusterRecordings(cluster, relay, serverRoutes.recordingFolder),
        ClusterStatus(cluster, relay, serverRoutes),
    )
    rules: dict[str, ClusterHandler] = {
        "status": status.status,
        "recordings": recordings.page,
        "download": recordings.download,
    }
    return ClusterSessions(cluster), {**rules, **ClusterRoutes(cluster, relay).rules}

"""Wires up what an admin uses to watch and steer a running server."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, cast

from twisted.web.resource import Resource

from ..admin.access import Access
from ..admin.audit import Audit
from ..admin.console import Console
from ..admin.endpoints import ClusterHandler, endpointsOf
from ..admin.recordings import RecordingRoutes
from ..admin.rooms import RoomRoutes
from ..admin.server import ServerRoutes
from ..admin.sessionstore import LocalSessions, SessionStore
from ..admin.users import UserRoutes
from ..monitoring.metrics import Metrics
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
        self.readiness = Readiness(server.runtime, server.deployment.isDegraded)
        audit = Audit(server.runtime)
        serverRoutes = ServerRoutes(server.runtime, self.sampler, self.readiness, reloader, audit)
        recordings = RecordingRoutes(server.runtime, audit)
        routes = UserRoutes(server), RoomRoutes(server), serverRoutes, recordings
        sessions: SessionStore = LocalSessions()
        clusterHandlers: Mapping[str, ClusterHandler] = {}
        node = None
        if server.config.keys.cluster is not None:
            # These import the cluster, which a single server does without.
            from ..admin.clusterroutes import ClusterRoutes
            from ..admin.clustersessions import ClusterSessions
            from ..admin.relay import Relay

            node = cast("ClusterDeployment", server.deployment).node
            sessions = ClusterSessions(server.runtime, node.messenger)
            clusterHandlers = ClusterRoutes(server, Relay(node, routes), serverRoutes, recordings).handlers
        self.access = Access(server, sessions)
        self.paths: dict[str, Resource] = {
            "admin": Console(server, self.access, audit, endpointsOf([self.access, *routes]), clusterHandlers),
            "metrics": Metrics(server, node, connectionManager, self.sampler, reloader, isLocalOnly),
            "readyz": self.readiness,
        }

"""Wires up what an admin uses to watch and steer a running server."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, cast

from prometheus_client.registry import Collector
from twisted.web.resource import Resource

from ..admin.access import Access
from ..admin.audit import Audit
from ..admin.console import Console
from ..admin.endpoints import Rule
from ..admin.rooms import PlaceRoutes
from ..admin.server import MachineryRoutes
from ..admin.sessions import SessionRoutes
from ..admin.sessionstore import Ledger
from ..admin.users import PeopleRoutes
from ..monitoring.metrics import Figures, MetricsResource, NodeFigures
from ..monitoring.pulse import Pulse
from ..monitoring.readiness import Readiness
from ..transports.connection import Switchboard
from .reloader import Reloader
from .server import Server

if TYPE_CHECKING:
    from ..cluster.server import NodeServer


class Cockpit:
    def __init__(
        self, server: Server, switchboard: Switchboard, reloader: Reloader, isLocalOnly: Callable[[], bool]
    ) -> None:
        self.pulse = Pulse(server.runtime, switchboard)
        self.readiness = Readiness(server.runtime)
        audit = Audit(server.runtime)
        machinery = MachineryRoutes(server, self.pulse, self.readiness, reloader, audit)
        routes = PeopleRoutes(server), PlaceRoutes(server), machinery
        figures: list[Collector] = [Figures(server, switchboard, self.pulse, reloader)]
        if server.config.keys.cluster is None:
            ledger, rules = Ledger(), dict[str, Rule]()
        else:
            node = cast("NodeServer", server)
            ledger, rules = _coverCluster(node, routes, machinery)
            figures.append(NodeFigures(node.node))
        self.access = Access(server, ledger)
        self.paths: dict[str, Resource] = {
            "admin": Console(server, self.access, audit, (SessionRoutes(self.access), *routes), rules),
            "metrics": MetricsResource(server, figures, isLocalOnly),
            "readyz": self.readiness,
        }


def _coverCluster(
    server: "NodeServer", routes: Iterable[object], machinery: MachineryRoutes
) -> tuple[Ledger, dict[str, Rule]]:
    # These import the cluster, which a single server does without.
    from ..admin.clusterrecordings import Shelves
    from ..admin.clustersessions import SharedLedger
    from ..admin.clusterstatus import Vitals
    from ..admin.clusterwide import ClusterWide
    from ..admin.relay import Relay

    relay = Relay(server, routes)
    shelves, vitals = Shelves(server, relay, machinery.shelf), Vitals(server, relay, machinery)
    rules: dict[str, Rule] = {"status": vitals.status, "recordings": shelves.page, "download": shelves.download}
    return SharedLedger(server), {**rules, **ClusterWide(server, relay).rules}

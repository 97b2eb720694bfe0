"""Wires up what an admin uses to watch and steer a running server."""

from collections.abc import Callable

from twisted.web.resource import Resource

from .admin.access import Access
from .admin.audit import Audit
from .admin.console import Console
from .admin.machinery import MachineryRoutes
from .admin.people import PeopleRoutes
from .admin.places import PlaceRoutes
from .admin.sessions import SessionRoutes
from .monitoring.metrics import Figures, MetricsResource
from .monitoring.pulse import Pulse
from .monitoring.readiness import Readiness
from .reloader import Reloader
from .server import Server
from .transports.connection import Switchboard


class Cockpit:
    def __init__(
        self, server: Server, switchboard: Switchboard, reloader: Reloader, isLocalOnly: Callable[[], bool]
    ) -> None:
        self.pulse = Pulse(server.runtime, switchboard)
        self.readiness = Readiness(server.runtime)
        self.access = Access(server)
        audit = Audit(server.runtime)
        machinery = MachineryRoutes(server, self.pulse, self.readiness, reloader, audit)
        routes = SessionRoutes(self.access), PeopleRoutes(server), PlaceRoutes(server), machinery
        self.paths: dict[str, Resource] = {
            "admin": Console(server, self.access, audit, routes),
            "metrics": MetricsResource(server, Figures(server, switchboard, self.pulse, reloader), isLocalOnly),
            "readyz": self.readiness,
        }

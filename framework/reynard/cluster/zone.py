"""Builds the cluster's parts for one zone on one node."""

from ..runtime.links import ZoneLinks
from ..runtime.zone import RunningZone
from ..sessions.registry import SessionRegistry
from .directory.listing import ClusterListing
from .directory.names import DirectoryNameClaims
from .directory.rooms import RoomDirectory
from .directory.users import UserDirectory
from .failover.configuredrooms import AdoptedConfiguredRooms
from .failover.owners import RoomOwners
from .handoff.arrivals import Arrivals, Expected
from .handoff.departures import Departures
from .handoff.moves import ClusterMoves
from .handoff.seats import HeldSeats
from .membership.node import Node
from .othernodes import ClusterNodes


class ClusterZone:
    def __init__(
        self, node: Node, registry: SessionRegistry, expected: dict[bytes, Expected], zone: RunningZone
    ) -> None:
        self.node, self.zone = node, zone
        users = self.users = UserDirectory(node, zone)
        rooms = self.rooms = RoomDirectory(node, zone, users)
        self.listing = ClusterListing(node, zone, rooms)
        self.owners = RoomOwners(node, zone.name)
        self.adoptedRooms = AdoptedConfiguredRooms(node, zone, self.owners, users, registry.dispatcherOf)

        seats, departures = HeldSeats(node, zone), Departures(node, zone, users)
        arrivals = Arrivals(node, zone, users, self.listing, seats, departures, expected)
        self.moves = ClusterMoves(node, zone, users, self.listing, seats, departures, arrivals, registry.dispatcherOf)
        self.names = DirectoryNameClaims(node, zone, users, departures)

        nodes = ClusterNodes(node, zone.name, zone.runtime.world.userIds)
        self.links = ZoneLinks(
            nodes, users, rooms, self.listing, self.moves, self.names, self.owners, self.adoptedRooms.closed
        )
        for part in (users, rooms, self.adoptedRooms, seats, departures, arrivals, self.names):
            nodes.serve(part)

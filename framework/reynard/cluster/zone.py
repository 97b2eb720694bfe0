"""One node's part of a zone: builds the cluster's parts, and puts them in place of the local ones."""

from typing import Any

from ..core import events
from ..core.messages.notices import Failure
from ..core.model import User, deliver
from ..core.refusal import Refusal
from ..loading.plans import ZonePlan
from ..runtime.zone import RunningZone
from ..sessions.registry import SessionRegistry
from .directory.listing import SharedListing
from .directory.names import DirectoryNameClaims
from .directory.rooms import RoomDirectory
from .directory.users import UserDirectory
from .failover.configuredrooms import AdoptedConfiguredRooms
from .failover.repository import ClusterRoomRepository
from .handoff.arrivals import Arrivals, Expected
from .handoff.departures import Departures
from .handoff.intransit import UsersInTransit
from .handoff.seats import HeldSeats
from .handoff.sender import HandoffSender
from .locator import ClusterLocator
from .membership.node import Node
from .othernodes import ClusterNodes


class SharedZone(RunningZone):
    repository: ClusterRoomRepository

    def __init__(self, node: Node, registry: SessionRegistry, expected: dict[bytes, Expected], plan: ZonePlan) -> None:
        # First, since the features are made with the zone, and use it.
        self.node = node
        self.otherNodes = ClusterNodes(
            node.messenger,
            plan.name,
            usersInTransit=lambda: self.inTransit.byKey,
            isMovingAway=lambda user: user in self.departures,
            userChanged=lambda user: self.people.changed(user),
        )
        super().__init__(runtime := registry.runtime, plan)
        self.repository = ClusterRoomRepository(runtime, self.name, node)
        self.logins.guestNumbers = self.logins.botNumbers = iter(runtime.world.userIds.take, None)

        users = self.people = UserDirectory(node, runtime, self.name, self.users, self.logins)
        self.users.onChange = users.changed
        rooms = RoomDirectory(node, runtime.world, self.name, self.rooms.index, users.proxyFor)
        self.listing = self.rooms.listing = SharedListing(node, runtime, self.rooms.index, rooms)

        self.seats = HeldSeats(node, self, users.proxyFor)
        self.inTransit = UsersInTransit(node, self, users, self.listing)
        self.departures = Departures(node, runtime, self.name, users, self.neverArrived)
        arrivals = Arrivals(node, self, self.seats, self.inTransit, self.departures, expected)
        self.sender = HandoffSender(
            node, runtime, self.rooms, users, self.listing, self.seats, arrivals, self.departures, registry.dispatcherOf
        )
        self.moves = self.sender.moves
        self.adoptedRooms = AdoptedConfiguredRooms(node, self, self.repository, users, registry.dispatcherOf)

        self.names = self.loginService.names = DirectoryNameClaims(node, self, users, self.departures)
        self.locator = ClusterLocator(node, self, users, rooms, self.sender)

    def publish(self, event: Any) -> None:
        if type(event) is events.RoomVariablesChanged:
            self.listing.touched(event.room)
        runner = self.roomRunners.get(event.room) if type(event) is events.RoomLost else None
        super().publish(event)
        if runner is not None:
            self.adoptedRooms.closed(runner)

    def tellFailure(self, user: User, refusal: Refusal) -> None:
        deliver(Failure(None, refusal.code, refusal.message), (user,))

    async def neverArrived(self, user: User) -> None:
        for feature in self.features:
            await feature.neverArrived(user)

"""One node's part of a zone."""

from collections.abc import Awaitable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from ..core import chat, events
from ..core.notices import CoreEvent, Failure
from ..core.refusal import Refusal
from ..core.room import Room
from ..core.user import User, deliver
from ..extension.result import Answer
from ..features.feature import tell
from ..loading.plans import ZonePlan
from ..runtime.inputs import CallInput, Done
from ..runtime.vetoes import finish
from ..runtime.zone import RunningZone
from .directory.names import ClusterLoginService
from .directory.rooms import SharedListing, merge
from .directory.summaries import RemoteRoom, UserSummary
from .directory.users import UserDirectory, nodeOf
from .errors import DirectoryDown, unavailable
from .failover.configuredrooms import AdoptedConfiguredRooms
from .failover.repository import ClusterRoomRepository
from .features import SHARED_FEATURES
from .features.enforcer import SharedEnforcer
from .features.friends import SharedFriends
from .handoff.arrivals import Arrivals
from .handoff.departures import Departures
from .handoff.handlers import SHARED_OPERATIONS
from .handoff.intransit import UsersInTransit
from .handoff.moves import Elsewhere, Move, Moves, hasTwins
from .handoff.seats import HeldSeats
from .membership.messenger import EVERYBODY, remote

if TYPE_CHECKING:
    from .handoff.router import ClusterSessionRegistry

_MAX_FOUND = 1000


class SharedZone(RunningZone):
    repository: ClusterRoomRepository
    operations = SHARED_OPERATIONS
    featureKinds = SHARED_FEATURES

    def __init__(self, registry: "ClusterSessionRegistry", plan: ZonePlan) -> None:
        self.registry, self.node = registry, registry.node
        super().__init__(registry.runtime, plan)
        self.repository = ClusterRoomRepository(self.runtime, self.name, self.node)
        self.loginService = ClusterLoginService(self)
        self.people, self.departures = UserDirectory(self), Departures(self)
        self.listing = self.rooms.listing = SharedListing(self)
        self.seats, self.moves, self.arrivals = HeldSeats(self), Moves(self), Arrivals(self)
        self.adoptedRooms, self.inTransit = AdoptedConfiguredRooms(self), UsersInTransit(self)
        self.users.onChange = self.people.changed
        self.logins.guestNumbers = self.logins.botNumbers = iter(self.runtime.world.userIds.take, None)
        self.node.messenger.serve(self, self.name)

    def publish(self, event: Any) -> None:
        if type(event) is events.RoomVariablesChanged:
            self.listing.touched(event.room)
        runner = self.roomRunners.get(event.room) if type(event) is events.RoomLost else None
        super().publish(event)
        if runner is not None:
            self.adoptedRooms.closed(runner)

    def checkOpening(self) -> None:
        if self.node.me.state in ("draining", "stopping") and self.node.readyPeers:
            raise Refusal("unavailable", "This node is about to stop, and takes no new rooms. Try again.")

    def tellFailure(self, user: User, refusal: Refusal) -> None:
        deliver(Failure(None, refusal.code, refusal.message), (user,))

    async def neverArrived(self, user: User) -> None:
        if isinstance(enforcer := self.features.enforcer, SharedEnforcer):
            enforcer.forgetGuest(user.key)
        if isinstance(friends := self.features.friends, SharedFriends):
            await friends.showOffline(user)

    async def locateUser(self, nameOrId: str | int) -> User | None:
        return self.public.findUser(nameOrId) or await self.people.locate(nameOrId)

    def tellByKey(self, key: str, name: str, data: Any) -> None:
        async def tellElsewhere() -> None:
            with suppress(DirectoryDown):
                summary = (await self.people.elsewhere([key])).get(key)
                tell(self.public.userByKey(key) or (self.people.reach(summary) if summary else None), name, data)

        if self.public.userByKey(key) is not None:
            super().tellByKey(key, name, data)
        else:
            self.runtime.startTask(tellElsewhere())

    def deliverPrivate(self, message: events.PrivateMessage, params: chat.Params) -> Awaitable[None] | None:
        if (node := nodeOf(message.to)) is None:
            return super().deliverPrivate(message, params)
        sender = UserSummary.of(message.user, self.node.id)
        return self.node.messenger.ask(node, self.receivePrivate, sender, message.to.id, message.text, params)

    @remote("SharedZone.receivePrivate")
    async def receivePrivate(self, sender: UserSummary, userId: int, text: str, params: dict[str, Any] | None) -> None:
        if (recipient := self.people.follow(userId)) is None:
            raise Refusal("noSuchUser", "They have just left.")
        message = events.PrivateMessage(self.people.proxyFor(sender), recipient, text)
        if (forwarding := self.deliverPrivate(message, params)) is not None:
            await forwarding

    def announce(self, notice: CoreEvent, room: Room | None = None) -> None:
        if isinstance(room, RemoteRoom):
            self.node.messenger.tell(room.card.node, self.announceHere, notice.data, room.id)
            return
        self._announceHere(notice, room)
        if room is None:
            self.node.messenger.tell(EVERYBODY, self.announceHere, notice.data, None)

    @remote("SharedZone.announceHere")
    def announceHere(self, data: Any, roomId: int | None) -> None:
        room = None if roomId is None else self.public.findRoom(roomId)
        if roomId is None or room is not None:
            self._announceHere(CoreEvent("announcement", None, data), room)

    def _announceHere(self, notice: CoreEvent, room: Room | None) -> None:
        super().announce(notice, room)
        if room is None:
            deliver(notice, self.inTransit.byKey.values())

    async def findElsewhere(self, nameOrId: str | int) -> RemoteRoom:
        if (room := await self.listing.locate(nameOrId)) is not None:
            return room
        # It may be between two nodes, or have only just come here.
        if self.node.isAdopting or self.public.findRoom(nameOrId) is not None:
            raise unavailable()
        raise Refusal("noSuchRoom", "There is no such room.")

    async def locateRoom(self, nameOrId: str | int) -> Room:
        return self.public.findRoom(nameOrId) or await self.findElsewhere(nameOrId)

    async def findRooms(self, where: Mapping[str, Any], group: str | None, hasSpace: bool, limit: int) -> list[Room]:
        limit, found, after = min(limit, _MAX_FOUND), list[Room](), 0
        local = await super().findRooms(where, group, hasSpace, limit)
        while len(found) < limit:
            elsewhere, end = await self.listing.search(where, group, hasSpace, after, limit)
            found += merge([room for room in local if room.id > after], elsewhere, end, limit)[0]
            if end is None:
                break
            after = end
        return [room for room in found if not room.isDestroyed][:limit]

    async def transfer(self, user: User, roomId: int, password: str | None, asSpectator: bool) -> None:
        room = await self.locateRoom(roomId)
        if isinstance(room, RemoteRoom):
            move = Move(room.card.node, room.id, user.room, isAsked=True)
            await self.moves.toRoom(user, move, "server", password, asSpectator)
        else:
            await super().transfer(user, roomId, password, asSpectator)

    async def reachRoom(self, user: User, roomId: int) -> Room:
        room = await self.locateRoom(roomId)
        if not isinstance(room, RemoteRoom):
            return room
        leaving = None if user.room is None or hasTwins(user.room) else user.room
        self.moves.check(user, leaving)
        raise Elsewhere(user, Move(room.card.node, leaving=leaving))

    def callElsewhere(self, roomId: int, method: str, arguments: bytes, done: Done) -> None:
        async def call() -> Any:
            room = await self.findElsewhere(roomId)
            return await self.node.messenger.ask(room.card.node, self.callHere, roomId, method, arguments)

        finish(self.runtime, call(), done)

    @remote("SharedZone.callHere")
    async def callHere(self, roomId: int, method: str, arguments: bytes) -> Any:
        room, answer = self.rooms.find(roomId), Answer(self.runtime.loop, lambda refusal: None)
        self.runnerOf(room).enqueue(CallInput(method, arguments), self.noteCall(None, room, answer.settle))
        return await answer

"""The room list of the whole cluster. A watcher misses no change while moving to another node or awaiting a page."""

from collections.abc import Iterable, Sequence
from typing import Any

from ...core.data.codec import encode
from ...core.indexes import RoomIndex
from ...core.listing import RoomListing, merge
from ...core.messages.descriptions import describeRoom
from ...core.messages.notices import CoreEvent
from ...core.model import Room, User
from ...core.refusal import Refusal
from ...core.requests import GetRoomList
from ...runtime.inputs import Done
from ...runtime.services import Runtime
from ...runtime.vetoes import finish
from ..membership.node import Node
from ..mobility import canMove
from .rooms import RoomDirectory
from .roomupdates import RoomUpdates

Changes = Sequence[tuple[Room, bool]]
_FETCH_DISCOUNT = 8


class SharedListing(RoomListing):
    """Clients that cannot move to another node are shown only this node's rooms."""

    def __init__(self, node: Node, runtime: Runtime, rooms: RoomIndex, directory: RoomDirectory) -> None:
        super().__init__(runtime.world, rooms)
        self._runtime, self._directory = runtime, directory
        self.search, self.publishNow = directory.search, directory.publishNow
        self.updates = RoomUpdates(node, directory, self.tellWatchers)
        self._keptBack: dict[User, list[Changes]] = {}
        # `sendRoomList` cannot wait, so it uses what the last heartbeat has fetched.
        self._firstElsewhere: tuple[list[bytes], int | None] = [], None
        self._firstOfAll: tuple[CoreEvent, CoreEvent] | None = None

    def changed(self, room: Room, isNew: bool = False) -> None:
        super().changed(room, isNew)
        if isNew:
            self.updates.cameHere(room.id)
        self._directory.changed(room, isNew)

    def touched(self, room: Room) -> None:
        self._directory.touched(room)

    def republish(self) -> None:
        self.updates.mayHaveMissedSome()
        self._directory.republish()

    def _sendPage(self, user: User, request: GetRoomList, done: Done) -> None:
        def answer(page: Any, refusal: Refusal | None) -> None:
            kept = self._keptBack.pop(user, [])
            done(page, refusal)
            self._tellOne(user, kept)

        if canMove(user):
            # A change that overtook the page would be overwritten by it, though the page may be older.
            self._keptBack.setdefault(user, [])
            finish(self._runtime, self._pageOfAll(user, request), answer)
        else:
            super()._sendPage(user, request, done)

    async def _pageOfAll(self, user: User, request: GetRoomList) -> dict[str, Any]:
        if request.watch:
            await self.updates.untilSubscribed()
        group, after, size = request.group, request.after, self.sizeFor(request.limit)
        if group is not None and len(group) > 4 * self._world.limits.maxNameLength:
            return self.page(group, after, size)
        elsewhere, end = await self.search({}, group, False, after or 0, size + 1)
        self.updates.showing(elsewhere)
        # Redis sends the variables too, which the client is spared.
        user.session.charge(self._world, sum(len(encode(room.variables)) for room in elsewhere) // _FETCH_DISCOUNT)
        rooms, next = merge(self._rooms.page(group, after or 0, size + 1)[0], elsewhere, end, size)
        self.chargeForPage(user, len(rooms))
        return {"rooms": [describeRoom(room) for room in rooms], "next": next}

    async def fetchFirstPage(self) -> None:
        fetched = await self._directory.firstEntries(self.sizeFor(None) + 1)
        if fetched != self._firstElsewhere:
            self._firstElsewhere, self._firstOfAll = fetched, None

    def firstPageFor(self, user: User) -> CoreEvent:
        local = super().firstPageFor(user)
        if not (self._firstElsewhere[0] and canMove(user)):
            return local
        if self._firstOfAll is None or self._firstOfAll[0] is not local:
            size, (found, end) = self.sizeFor(None), self._firstElsewhere
            rooms, next = merge(self._rooms.page(None, 0, size + 1)[0], self._directory.foreignAmong(found), end, size)
            page = {"rooms": [describeRoom(room) for room in rooms], "next": next}
            self._firstOfAll = local, CoreEvent("roomList", None, page)
        return self._firstOfAll[1]

    def watch(self, user: User, group: str | None) -> None:
        super().watch(user, group)
        self.updates.subscribe()

    def dropIdleSubscription(self) -> None:
        if not self._watchers:
            self.updates.unsubscribe()
            # The copies of other nodes' rooms would go out of date.
            self._unsent.clear()

    async def catchUp(self) -> None:
        await self.updates.catchUp({None} if None in self._watchers else set(self._watchers))

    def tellGathered(self, user: User) -> None:
        """Sends the changes that are waiting for the next batch now, to a user who is leaving this node."""
        self._tellOne(user, [list(self._unsent.values())])

    def _tellOne(self, user: User, batches: Iterable[Changes]) -> None:
        if groups := self._watched.get(user):
            for changes in batches:
                self._announce([each for each in changes if None in groups or each[0].group in groups], [user])

    def _announce(self, changes: Changes, users: list[User]) -> None:
        if self._keptBack:
            for user in self._keptBack.keys() & users:
                self._keptBack[user].append(changes)
            users = [user for user in users if user not in self._keptBack]
        super()._announce(changes, [user for user in users if canMove(user)])
        super()._announce([each for each in changes if each[0].isLocal], [user for user in users if not canMove(user)])

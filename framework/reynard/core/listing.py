"""The room list: pages of it, and coalesced changes for those who watch it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice
from operator import attrgetter
from typing import Any, NamedTuple

import attrs

from .indexes import RoomIndex
from .messages.descriptions import describeRoom
from .messages.notices import CoreEvent
from .model import Room, User, deliver
from .refusal import Refusal
from .requests import GetRoomList
from .world import World

# By default, this lets a client be sent about 16,000 rooms a second.
_BYTES_PER_ROOM = 16

_Done = Callable[[Any, Refusal | None], object]
_Changes = Sequence[tuple[Room, bool]]


@attrs.frozen
class RoomQuery:
    """Asks for the rooms with the lowest ids above `after` whose variables have all the values of `where`."""

    where: Mapping[str, Any]
    group: str | None
    hasSpace: bool
    limit: int
    after: int = 0
    seeker: User | None = None
    """A client, who pays for the search and finds only what they may see."""
    onlyAttended: bool = False
    """Only game rooms that somebody is in, and that are not waiting for their players."""


class Found(NamedTuple):
    """Copies of other nodes' rooms."""

    rooms: Sequence[Room]
    end: int | None
    """The id at which the search has stopped, unless it has come to the end."""


NOTHING = Found((), None)


class RemoteListing:
    """The other nodes' part of the room list. This one is a single server's, which has none."""

    def changed(self, room: Room, isNew: bool) -> None:
        """Of a room on this node."""

    def touched(self, room: Room) -> None:
        """For a change that no list shows, but by which a room is found."""

    def subscribe(self) -> None:
        """Has their changes brought to `tellWatchers`."""

    def isShownTo(self, user: User) -> bool:
        return False

    def firstPage(self) -> Found:
        """As it was a moment ago, since `sendRoomList` cannot wait. The same object until it changes."""
        return NOTHING

    def fetchPage(self, user: User, query: RoomQuery, isWatching: bool, done: _Done) -> None:
        done(NOTHING, None)


class RoomListing:
    def __init__(self, world: World, rooms: RoomIndex, remote: RemoteListing) -> None:
        self._world = world
        self._rooms = rooms
        self._remote = remote
        self.touched = remote.touched
        # The group None stands for all groups. Dicts serve as sets that keep their order.
        self._watchers: dict[str | None, dict[User, None]] = {}
        self._watched: dict[User, set[str | None]] = {}
        # Each changed room by its id, and whether it is new.
        self._unsent: dict[int, tuple[Room, bool]] = {}
        # For watchers who await a page. It may be older than these changes, and would overwrite them.
        self._keptBack: dict[User, list[_Changes]] = {}
        # With and without other nodes' rooms. Shared, because each recipient's history keeps its frame for a while.
        self._firstPages: dict[bool, tuple[Found, CoreEvent]] = {}

    def sizeFor(self, wanted: int | None) -> int:
        return min(wanted or self._world.limits.roomListPage, self._world.limits.maxRoomListPage)

    def chargeForPage(self, user: User, rooms: int) -> None:
        """Otherwise one client could fill half a core with its requests for pages."""
        user.session.charge(self._world, rooms * _BYTES_PER_ROOM)

    def _page(self, group: str | None, after: int, size: int, elsewhere: Found) -> dict[str, Any]:
        # A room may have come to this node since it was found on another.
        elsewhere = Found([room for room in elsewhere.rooms if room.id not in self._rooms.byId], elsewhere.end)
        rooms, next = merge(self._rooms.page(group, after, size + 1), elsewhere, size)
        return {"rooms": [describeRoom(room) for room in rooms], "next": next}

    def answer(self, user: User, request: GetRoomList, done: _Done) -> None:
        user.session.checkCredit(self._world)
        if request.watch is not None:
            (self.watch if request.watch else self.unwatch)(user, request.group)
        group, after, size = request.group, request.after or 0, self.sizeFor(request.limit)

        def send(elsewhere: Found, refusal: Refusal | None) -> None:
            kept, page = self._keptBack.pop(user, []), None
            if refusal is None:
                page = self._page(group, after, size, elsewhere)
                self.chargeForPage(user, len(page["rooms"]))
            done(page, refusal)
            self._tellOne(user, kept)

        self._keptBack.setdefault(user, [])
        self._remote.fetchPage(user, RoomQuery({}, group, False, size + 1, after), bool(request.watch), send)

    def firstPageFor(self, user: User) -> CoreEvent:
        elsewhere = self._remote.firstPage() if (isWide := self._remote.isShownTo(user)) else NOTHING
        if isWide not in self._firstPages or self._firstPages[isWide][0] is not elsewhere:
            page = self._page(None, 0, self.sizeFor(None), elsewhere)
            self._firstPages[isWide] = elsewhere, CoreEvent("roomList", None, page)
        return self._firstPages[isWide][1]

    def asEvent(self, user: User, rooms: Iterable[Room]) -> CoreEvent:
        chosen = islice((room for room in rooms if room._isKnownTo(user)), self._world.limits.maxRoomListPage)
        return CoreEvent("roomList", None, {"rooms": [describeRoom(room) for room in chosen], "next": None})

    def watch(self, user: User, group: str | None) -> None:
        limits = self._world.limits
        if group is not None and len(group) > limits.maxNameLength:
            raise Refusal("badName", f"A name can have at most {limits.maxNameLength} characters.")
        groups = self._watched.setdefault(user, set())
        if group not in groups and len(groups) >= limits.maxWatchedGroups:
            raise Refusal("badRequest", f"You can watch at most {limits.maxWatchedGroups} groups.")
        groups.add(group)
        self._watchers.setdefault(group, {})[user] = None
        self._remote.subscribe()

    @property
    def watchedGroups(self) -> set[str | None]:
        return {None} if None in self._watchers else set(self._watchers)

    def watchedBy(self, user: User) -> Iterable[str | None]:
        return self._watched.get(user, ())

    def unwatch(self, user: User, group: str | None = None) -> None:
        """Ends the watch on one group, or every watch."""
        groups = self._watched.get(user, set())
        for ended in groups.copy() if group is None else groups & {group}:
            groups.remove(ended)
            del self._watchers[ended][user]
            if not self._watchers[ended]:
                del self._watchers[ended]
        if not groups:
            self._watched.pop(user, None)

    def changed(self, room: Room, isNew: bool = False) -> None:
        if not room.isListed:
            self._remote.changed(room, isNew)
            return
        for isWide, (_, page) in list(self._firstPages.items()):
            if page.data["next"] is None or room.id <= page.data["next"] or room.isDestroyed:
                del self._firstPages[isWide]
        self.tellWatchers(room, isNew)
        self._remote.changed(room, isNew)

    def tellWatchers(self, room: Room, isNew: bool) -> None:
        if None in self._watchers or room.group in self._watchers or room.id in self._unsent:
            if not self._unsent:
                self._world.clock.callLater(self._world.limits.roomListInterval, self._flush)
            self._unsent[room.id] = room, isNew or self._unsent.get(room.id, (room, False))[1]

    def dropUnsent(self) -> None:
        self._unsent.clear()

    def tellUnsent(self, user: User) -> None:
        """Sends the changes that are waiting for the next batch now, to a user who is leaving this node."""
        self._tellOne(user, [list(self._unsent.values())])

    def _tellOne(self, user: User, batches: Iterable[_Changes]) -> None:
        if groups := self._watched.get(user):
            for changes in batches:
                self._announce([each for each in changes if None in groups or each[0].group in groups], [user])

    def _flush(self) -> None:
        changes, self._unsent = list(self._unsent.values()), {}
        watchAll = self._watchers.get(None, {})
        self._announce(changes, list(watchAll))
        byGroup: defaultdict[str, list[tuple[Room, bool]]] = defaultdict(list)
        for change in changes:
            byGroup[change[0].group].append(change)
        for group, ofGroup in byGroup.items():
            self._announce(ofGroup, [user for user in self._watchers.get(group, ()) if user not in watchAll])

    def _announce(self, changes: _Changes, users: list[User]) -> None:
        if self._keptBack:
            for user in self._keptBack.keys() & users:
                self._keptBack[user].append(changes)
            users = [user for user in users if user not in self._keptBack]
        local, isShownTo = [each for each in changes if each[0].isLocal], self._remote.isShownTo
        if len(local) < len(changes):
            self._deliver(local, [user for user in users if not isShownTo(user)])
            users = list(filter(isShownTo, users))
        self._deliver(changes, users)

    def _deliver(self, changes: _Changes, users: list[User]) -> None:
        remaining = iter(changes)
        while users and (page := list(islice(remaining, self._world.limits.maxRoomListPage))):
            alive = [(room, isNew) for room, isNew in page if not room.isDestroyed]
            data = {
                "added": [describeRoom(room) for room, isNew in alive if isNew],
                "changed": [describeRoom(room) for room, isNew in alive if not isNew],
                "removed": [room.id for room, _ in page if room.isDestroyed],
            }
            deliver(CoreEvent("roomListChanged", None, data), users)


def merge(local: Sequence[Room], elsewhere: Found, size: int) -> tuple[list[Room], int | None]:
    """One page in the order of ids, and the `after` of the next."""
    end = elsewhere.end
    rooms = sorted((room for room in (*local, *elsewhere.rooms) if end is None or room.id <= end), key=attrgetter("id"))
    return rooms[:size], rooms[size - 1].id if len(rooms) > size else end

"""The room list: pages of it, and coalesced changes for those who watch it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Any

from .indexes import RoomIndex
from .messages.descriptions import describeRoom
from .messages.notices import CoreEvent
from .model import Room, User, deliver
from .refusal import Refusal
from .requests import GetRoomList
from .world import World

# By default, this lets a client be sent about 16,000 rooms a second.
_BYTES_PER_ROOM = 16


class RoomListing:
    def __init__(self, world: World, rooms: RoomIndex) -> None:
        self._world = world
        self._rooms = rooms
        # The group None stands for all groups. Dicts serve as sets that keep their order.
        self._watchers: dict[str | None, dict[User, None]] = {}
        self._watched: dict[User, set[str | None]] = {}
        # Each changed room by its id, and whether it is new.
        self._unsent: dict[int, tuple[Room, bool]] = {}
        # Shared, because each recipient's history keeps its frame for a while.
        self._firstPage: CoreEvent | None = None

    def sizeFor(self, wanted: int | None) -> int:
        return min(wanted or self._world.limits.roomListPage, self._world.limits.maxRoomListPage)

    def chargeForPage(self, user: User, rooms: int) -> None:
        """Otherwise one client could fill half a core with its requests for pages."""
        user.session.charge(self._world, rooms * _BYTES_PER_ROOM)

    def page(self, group: str | None = None, after: int | None = None, size: int | None = None) -> dict[str, Any]:
        rooms, more = self._rooms.page(group, after or 0, self.sizeFor(size))
        return {"rooms": [describeRoom(room) for room in rooms], "next": rooms[-1].id if more else None}

    def answer(self, user: User, request: GetRoomList, done: Callable[[Any, Refusal | None], object]) -> None:
        user.session.checkCredit(self._world)
        if request.watch is not None:
            (self.watch if request.watch else self.unwatch)(user, request.group)
        self._sendPage(user, request, done)

    def _sendPage(self, user: User, request: GetRoomList, done: Callable[[Any, Refusal | None], object]) -> None:
        page = self.page(request.group, request.after, request.limit)
        self.chargeForPage(user, len(page["rooms"]))
        done(page, None)

    def firstPageFor(self, user: User) -> CoreEvent:
        self._firstPage = self._firstPage or CoreEvent("roomList", None, self.page())
        return self._firstPage

    def asEvent(self, rooms: Iterable[Room]) -> CoreEvent:
        chosen = islice(rooms, self._world.limits.maxRoomListPage)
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
        if self._firstPage is not None:
            last = self._firstPage.data["next"]
            if last is None or room.id <= last or room.isDestroyed:
                self._firstPage = None
        self.tellWatchers(room, isNew)

    def touched(self, room: Room) -> None:
        """For a change that no list shows, but by which a room is found."""

    def tellWatchers(self, room: Room, isNew: bool) -> None:
        if None in self._watchers or room.group in self._watchers or room.id in self._unsent:
            if not self._unsent:
                self._world.clock.callLater(self._world.limits.roomListInterval, self._flush)
            self._unsent[room.id] = room, isNew or self._unsent.get(room.id, (room, False))[1]

    def _flush(self) -> None:
        changes, self._unsent = list(self._unsent.values()), {}
        watchAll = self._watchers.get(None, {})
        self._announce(changes, list(watchAll))
        byGroup: defaultdict[str, list[tuple[Room, bool]]] = defaultdict(list)
        for change in changes:
            byGroup[change[0].group].append(change)
        for group, ofGroup in byGroup.items():
            self._announce(ofGroup, [user for user in self._watchers.get(group, ()) if user not in watchAll])

    def _announce(self, changes: Sequence[tuple[Room, bool]], users: list[User]) -> None:
        remaining = iter(changes)
        while users and (page := list(islice(remaining, self._world.limits.maxRoomListPage))):
            alive = [(room, isNew) for room, isNew in page if not room.isDestroyed]
            data = {
                "added": [describeRoom(room) for room, isNew in alive if isNew],
                "changed": [describeRoom(room) for room, isNew in alive if not isNew],
                "removed": [room.id for room, _ in page if room.isDestroyed],
            }
            deliver(CoreEvent("roomListChanged", None, data), users)


def merge(
    local: Sequence[Room], elsewhere: Sequence[Room], end: int | None, size: int
) -> tuple[list[Room], int | None]:
    """One page in the order of ids, and where the next begins. `elsewhere` is complete only up to the id `end`."""
    rooms = sorted((room for room in (*local, *elsewhere) if end is None or room.id <= end), key=lambda room: room.id)
    return rooms[:size], rooms[size - 1].id if len(rooms) > size else end

"""The room list: pages of it, and coalesced changes for those who watch it."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import islice
from typing import Any

from .indexes import RoomIndex
from .notices import CoreEvent
from .refusal import Refusal
from .room import Room, describeRoom
from .user import User, deliver
from .world import World


class RoomListing:
    def __init__(self, world: World, rooms: RoomIndex) -> None:
        self._world = world
        self._rooms = rooms
        # The group None stands for all groups. Dicts serve as sets that keep their order.
        self._watchers: dict[str | None, dict[User, None]] = {}
        self._watched: dict[User, set[str | None]] = {}
        self._isNew: dict[Room, bool] = {}
        # Shared, because each recipient's history keeps its frame for a while.
        self._firstPage: CoreEvent | None = None

    def page(self, group: str | None = None, after: int | None = None, size: int | None = None) -> dict[str, Any]:
        limits = self._world.limits
        rooms, more = self._rooms.page(group, after or 0, min(size or limits.roomListPage, limits.maxRoomListPage))
        return {"rooms": [describeRoom(room) for room in rooms], "next": rooms[-1].id if more else None}

    def asEvent(self, rooms: Iterable[Room] | None) -> CoreEvent:
        if rooms is None:
            self._firstPage = self._firstPage or CoreEvent("roomList", None, self.page())
            return self._firstPage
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
        if None in self._watchers or room.group in self._watchers:
            if not self._isNew:
                self._world.clock.callLater(self._world.limits.roomListInterval, self._flush)
            self._isNew.setdefault(room, isNew)

    def _flush(self) -> None:
        isNew, self._isNew = self._isNew, {}
        watchAll = self._watchers.get(None, {})
        self._announce(isNew, list(watchAll))
        byGroup: defaultdict[str, dict[Room, bool]] = defaultdict(dict)
        for room, new in isNew.items():
            byGroup[room.group][room] = new
        for group, rooms in byGroup.items():
            self._announce(rooms, [user for user in self._watchers.get(group, ()) if user not in watchAll])

    def _announce(self, isNew: dict[Room, bool], users: list[User]) -> None:
        remaining = iter(isNew)
        while users and (rooms := list(islice(remaining, self._world.limits.maxRoomListPage))):
            alive = [room for room in rooms if not room.isDestroyed]
            changes = {
                "added": [describeRoom(room) for room in alive if isNew[room]],
                "changed": [describeRoom(room) for room in alive if not isNew[room]],
                "removed": [room.id for room in rooms if room.isDestroyed],
            }
            deliver(CoreEvent("roomListChanged", None, changes), users)

"""A zone's users and rooms, kept so that no look-up scans them."""

import bisect
import heapq
from collections.abc import Callable, Iterator
from typing import TypeVar

from .model import Room, User
from .names import foldName

Named = TypeVar("Named", User, Room)


class UserIndex:
    def __init__(self, maxNameLength: int, onChange: Callable[[User], None]) -> None:
        self._maxNameLength = maxNameLength
        self.byKey: dict[str, User] = {}
        self._byId: dict[int, User] = {}
        self.byFoldedName: dict[str, User] = {}
        self.onChange = onChange

    def add(self, user: User) -> None:
        name = foldName(user.name)
        if (bot := self.byFoldedName.get(name)) is not None:
            self.byFoldedName[_setAside(name, bot)] = bot
        self.byKey[user.key] = self._byId[user.id] = self.byFoldedName[name] = user
        self.onChange(user)

    def remove(self, user: User) -> None:
        name = foldName(user.name)
        if self.byFoldedName.get(name) is not user:
            name = _setAside(name, user)
        del self.byKey[user.key], self._byId[user.id], self.byFoldedName[name]
        self.onChange(user)

    def hasPerson(self, name: str) -> bool:
        """A bot's name does not keep out somebody who comes from another node or from the store."""
        return (user := self.find(name)) is not None and not user.isBot

    def find(self, nameOrId: str | int) -> User | None:
        if isinstance(nameOrId, int):
            return self._byId.get(nameOrId)
        return _findByName(self.byFoldedName, nameOrId, self._maxNameLength)


class _Group:
    def __init__(self) -> None:
        self.ids: list[int] = []
        # A heap that has every room with a free place. Rooms that have filled up or gone leave it when they surface.
        self.candidates: list[int] = []
        self.isCandidate: set[int] = set()
        self.attended: set[int] = set()

    def inOrder(self, onlyCandidates: bool, onlyAttended: bool) -> list[int]:
        if onlyAttended:
            return sorted(self.attended & self.isCandidate if onlyCandidates else self.attended)
        return sorted(self.isCandidate) if onlyCandidates else self.ids


class RoomIndex:
    """An unlisted room is found only by its id or its code. It is in no group, and does not take up its name."""

    def __init__(self, maxNameLength: int) -> None:
        self._maxNameLength = maxNameLength
        self.byId: dict[int, Room] = {}
        self.byFoldedName: dict[str, Room] = {}
        self.byCode: dict[str, Room] = {}
        self._ids: list[int] = []
        self._groups: dict[str, _Group] = {}

    def add(self, room: Room) -> None:
        self.byId[room.id] = room
        if room.code is not None:
            self.byCode[room.code] = room
            return
        self.byFoldedName[foldName(room.name)] = room
        bisect.insort(self._ids, room.id)
        bisect.insort(self._groups.setdefault(room.group, _Group()).ids, room.id)
        self.placeFreed(room)
        self.noteAttendance(room)

    def remove(self, room: Room) -> None:
        del self.byId[room.id]
        if room.code is not None:
            del self.byCode[room.code]
            return
        del self.byFoldedName[foldName(room.name)]
        group = self._groups[room.group]
        for ids in (self._ids, group.ids):
            del ids[bisect.bisect_left(ids, room.id)]
        group.isCandidate.discard(room.id)
        group.attended.discard(room.id)
        if not group.ids:
            del self._groups[room.group]
        elif len(group.candidates) > 2 * len(group.ids):
            group.candidates = sorted(group.isCandidate)

    def rename(self, room: Room, name: str) -> None:
        self.remove(room)
        room.name = name
        self.add(room)

    def placeFreed(self, room: Room) -> None:
        if not room.isListed:
            return
        group = self._groups[room.group]
        if room.id not in group.isCandidate:
            group.isCandidate.add(room.id)
            heapq.heappush(group.candidates, room.id)

    def noteAttendance(self, room: Room) -> None:
        """For whenever somebody has come or gone, or the room has begun or ceased to wait."""
        if room.isListed:
            attended = self._groups[room.group].attended
            (attended.add if room._isAttendedGame else attended.discard)(room.id)

    def find(self, nameOrId: str | int) -> Room | None:
        if isinstance(nameOrId, int):
            return self.byId.get(nameOrId)
        return _findByName(self.byFoldedName, nameOrId, self._maxNameLength)

    def firstFree(self, groupName: str) -> Room | None:
        group = self._groups.get(groupName)
        while group and group.candidates:
            room = self.byId.get(group.candidates[0])
            if room is not None and room.isOpen:
                return room
            group.isCandidate.discard(heapq.heappop(group.candidates))
        return None

    def inOrder(self, groupName: str | None, onlyOpen: bool, onlyAttended: bool = False) -> Iterator[Room]:
        groups = self._groups.values() if groupName is None else [self._groups.get(groupName, _Group())]
        ids = heapq.merge(*(group.inOrder(onlyOpen, onlyAttended) for group in groups))
        return (self.byId[id] for id in ids if not onlyOpen or self.byId[id].isOpen)

    def page(self, group: str | None, after: int, size: int) -> list[Room]:
        """Up to `size` rooms with ids above `after`."""
        ids = self._ids if group is None else self._groups.get(group, _Group()).ids
        start = bisect.bisect_right(ids, after)
        return [self.byId[id] for id in ids[start : start + size]]


class KeptSeatIndex:
    """The rooms that keep a seat, by the user's key."""

    def __init__(self) -> None:
        self._rooms: dict[str, set[Room]] = {}
        self._keys: dict[Room, set[str]] = {}

    def update(self, room: Room) -> None:
        before, now = self._keys.pop(room, set()), set() if room.isDestroyed else set(room._keptKeys)
        for key in before - now:
            self._rooms[key].remove(room)
            if not self._rooms[key]:
                del self._rooms[key]
        for key in now - before:
            self._rooms.setdefault(key, set()).add(room)
        if now:
            self._keys[room] = now

    def roomsOf(self, key: str) -> set[Room]:
        return self._rooms.get(key, set())


def _setAside(foldedName: str, bot: User) -> str:
    """The key of a bot whose name a person has brought along. No name holds a NUL."""
    return f"{foldedName}\0{bot.id}"


def _findByName(byName: dict[str, Named], name: str, maxLength: int) -> Named | None:
    # No name is this long in any spelling, and folding long text is slow.
    return None if len(name) > 4 * maxLength else byName.get(foldName(name))

"""Watches on the room list, which lose no change while their user moves to another node or waits for a page."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from ...core.listing import RoomListing
from ...core.room import Room
from ...core.user import User
from ..handoff.moves import canMove
from .roomupdates import RoomUpdates

if TYPE_CHECKING:
    from ..zone import SharedZone

Changes = Sequence[tuple[Room, bool]]


class SharedWatches(RoomListing):
    def __init__(self, zone: "SharedZone") -> None:
        super().__init__(zone.runtime.world, zone.rooms.index)
        self._channel = f"rooms:{zone.name}"
        self.updates = RoomUpdates(zone, self._channel)
        self._keptBack: dict[User, list[Changes]] = {}

    def watch(self, user: User, group: str | None) -> None:
        super().watch(user, group)
        self.updates.subscribe()

    def dropIdleSubscription(self) -> None:
        if not self._watchers:
            self.updates.unsubscribe()
            # The copies of other nodes' rooms would go out of date.
            self._untold.clear()

    async def catchUp(self) -> None:
        await self.updates.catchUp({None} if None in self._watchers else set(self._watchers))

    def keepBack(self, user: User) -> None:
        self._keptBack.setdefault(user, [])

    def takeKept(self, user: User) -> list[Changes]:
        return self._keptBack.pop(user, [])

    def tellGathered(self, user: User) -> None:
        """For somebody who will be gone by the time that the others are told."""
        self.tellOne(user, [list(self._untold.values())])

    def tellOne(self, user: User, batches: Iterable[Changes]) -> None:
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

"""Users who have left this node with a ticket. The directory shows them here until they use it or it runs out."""

from typing import TYPE_CHECKING

from ...core.user import User
from ..directory.summaries import UserSummary
from ..errors import DirectoryDown
from ..membership.messenger import remote

if TYPE_CHECKING:
    from ..zone import SharedZone


class Departures:
    def __init__(self, zone: "SharedZone") -> None:
        self._zone, self._node = zone, zone.node
        self.kept: dict[str, User] = {}
        """By the key of the entry that is kept for them."""
        self.destinations: dict[int, UserSummary] = {}
        """Where messages for them go, by id."""
        zone.node.messenger.serve(self, zone.name)

    def __contains__(self, user: User) -> bool:
        return self.kept.get(self._zone.people.keyOf(user.name)) is user

    def add(self, user: User, node: str) -> None:
        runtime, summary = self._zone.runtime, UserSummary.of(user, node)
        self.kept[self._zone.people.keyOf(user.name)], self.destinations[user.id] = user, summary
        lifetime = self._node.options.ticketLifetime
        runtime.world.clock.callLater(lifetime, lambda: runtime.startTask(self._release(user, summary)))

    def stopForwarding(self, userId: int) -> None:
        """For somebody who is coming back, so that no message goes round in a circle."""
        self.destinations.pop(userId, None)

    def forgetName(self, name: str) -> None:
        self.kept.pop(self._zone.people.keyOf(name), None)

    async def holdsName(self, name: str) -> bool:
        people = self._zone.people
        if (key := people.keyOf(name)) not in self.kept:
            return False
        (summary,) = await people.summariesAt([key])
        return (
            summary is not None
            and summary.node == self._node.id
            and key in self.kept
            and summary.id == self.kept[key].id
        )

    @remote("Departures.giveUpOn")
    async def giveUpOn(self, userId: int) -> None:
        """For a user whose ticket will be refused."""
        if (summary := self.destinations.get(userId)) is not None:
            user = self.kept.get(self._zone.people.keyOf(summary.name))
            if user is not None and user.id == userId:
                await self._release(user, summary)

    async def _release(self, user: User, summary: UserSummary) -> None:
        zone, key = self._zone, self._zone.people.keyOf(user.name)
        try:
            isStranded = await self.holdsName(user.name)
        except DirectoryDown:
            isStranded = False
        if self.destinations.get(user.id) is summary:
            del self.destinations[user.id]
        if user in self:
            del self.kept[key]
            self._node.publisher.changed(key, zone.people)
            if isStranded and not zone.users.hasPerson(user.name):
                await zone.neverArrived(user)

"""Users who have left this node with a ticket. The directory shows them here until they use it or it runs out."""

from ...core.model import User
from ...features.nodes import UserSummary
from ...runtime.zone import RunningZone
from ..directory.users import UserDirectory
from ..errors import DirectoryDown
from ..membership.messenger import remote
from ..membership.node import Node


class Departures:
    def __init__(self, node: Node, zone: RunningZone, users: UserDirectory) -> None:
        self._node, self._zone, self._users = node, zone, users
        self._kept, self._destinations = users.departed, users.destinations

    def add(self, user: User, node: str) -> None:
        runtime, summary = self._zone.runtime, UserSummary.of(user, node)
        self._kept[self._users.keyOf(user.name)], self._destinations[user.id] = user, summary
        lifetime = self._node.options.ticketLifetime
        runtime.world.clock.callLater(lifetime, lambda: runtime.startTask(self._release(user, summary)))

    def forgetName(self, name: str) -> None:
        self._kept.pop(self._users.keyOf(name), None)

    async def holdsName(self, name: str) -> bool:
        """Whether somebody of that name has left, and has not arrived at the other node."""
        if (key := self._users.keyOf(name)) not in self._kept:
            return False
        (summary,) = await self._users.summariesAt([key])
        user = self._kept.get(key)
        return summary is not None and user is not None and (summary.node, summary.id) == (self._node.id, user.id)

    @remote("Departures.giveUpOn")
    async def giveUpOn(self, userId: int) -> None:
        """For a user whose ticket will be refused."""
        if (summary := self._destinations.get(userId)) is not None:
            user = self._kept.get(self._users.keyOf(summary.name))
            if user is not None and user.id == userId:
                await self._release(user, summary)

    async def _release(self, user: User, summary: UserSummary) -> None:
        key = self._users.keyOf(user.name)
        try:
            isStranded = await self.holdsName(user.name)
        except DirectoryDown:
            isStranded = False
        if self._destinations.get(user.id) is summary:
            del self._destinations[user.id]
        if self._users.isMovingAway(user):
            del self._kept[key]
            self._node.publisher.changed(key, self._users)
            if isStranded and not self._users.localUser(key):
                for feature in self._zone.features:
                    await feature.neverArrived(user)

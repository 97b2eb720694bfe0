"""Proxies for users on their way to this node. Each keeps the messages sent between the two connections."""

from collections.abc import Callable

from ...core.messages.notices import Notice
from ...core.messages.unread import KeptEvent
from ...core.model import Session, User
from ...core.refusal import Refusal
from ...core.serialqueue import SerialQueue
from ...core.tickets import Ticket
from ...features.friends.feature import Contacts, Friends
from ...features.nodes import UserSummary
from ...runtime.zone import RunningZone
from ..directory.listing import SharedListing
from ..directory.users import UserDirectory
from ..membership.node import Node


class _KeepingSession(Session):
    def __init__(self, queue: SerialQueue, ticket: Ticket, address: str, turnAway: Callable[[Refusal], None]) -> None:
        super().__init__(None, queue, lambda: None)
        self.ticket, self.address, self._turnAway = ticket, address, turnAway
        self.kept: list[Notice] = []

    def send(self, notice: Notice) -> None:
        self.kept.append(notice)

    def dismiss(self, code: str, message: str) -> None:
        self._turnAway(Refusal(code, message))


class UsersInTransit:
    """Redis keeps the order, so what a proxy does not hear reaches the user's old node before the ticket does."""

    def __init__(self, node: Node, zone: RunningZone, users: UserDirectory, listing: SharedListing) -> None:
        self._node, self._zone, self._users, self._listing = node, zone, users, listing
        self.byKey: dict[str, User] = {}

    def proxyFor(self, summary: UserSummary, ticket: Ticket, turnAway: Callable[[Refusal], None]) -> User:
        session = _KeepingSession(SerialQueue(self._zone.runtime.scheduler), ticket, summary.address, turnAway)
        return User(summary.id, summary.name, summary.key, session, role=summary.role)

    async def watchRooms(self, proxy: User, groups: list[str | None]) -> None:
        zone = self._zone
        for group in groups[: zone.runtime.world.limits.maxWatchedGroups]:
            self._listing.watch(proxy, group)
        if groups:
            await self._listing.updates.untilSubscribed()
            await self._node.publisher.untilWritten()

    def listen(self, proxy: User, contacts: Contacts | None, blocks: dict[str, str]) -> None:
        self.byKey[proxy.key] = self._users.arriving[proxy.id] = proxy
        # If they have left this node before, messages would go round in a circle.
        self._users.destinations.pop(proxy.id, None)
        if (friends := self._zone.features.get(Friends)) is not None:
            friends.remember(proxy.key, contacts)
            friends.passingBlocks[proxy.key] = blocks

    def handOver(self, proxy: User, user: User) -> None:
        assert isinstance(proxy.session, _KeepingSession)
        for group in self._listing.watchedBy(proxy):
            self._listing.watch(user, group)
        for notice in proxy.session.kept:
            user.session.post(notice) if isinstance(notice, KeptEvent) else user.session.send(notice)
        proxy.session.kept.clear()
        self.forget(proxy)

    def forget(self, proxy: User) -> None:
        zone, key = self._zone, proxy.key
        self._listing.unwatch(proxy)
        if self._users.arriving.get(proxy.id) is proxy:
            del self._users.arriving[proxy.id]
        if self.byKey.get(key) is proxy:
            del self.byKey[key]
            if (friends := zone.features.get(Friends)) is not None and zone.public.userByKey(key) is None:
                friends.remember(key, None)
                friends.passingBlocks.pop(key, None)

"""Proxies for users who are on their way to this node, which keep what those would miss between two connections."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from ...core.notices import Notice
from ...core.refusal import Refusal
from ...core.serialqueue import SerialQueue
from ...core.session import Session
from ...core.tickets import Ticket
from ...core.unread import KeptEvent
from ...core.user import User
from ...features.friends import Contacts
from ..directory.summaries import UserSummary

if TYPE_CHECKING:
    from ..zone import SharedZone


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

    def __init__(self, zone: "SharedZone") -> None:
        self._zone = zone
        self.byKey: dict[str, User] = {}
        self.byId: dict[int, User] = {}

    def proxyFor(self, summary: UserSummary, ticket: Ticket, turnAway: Callable[[Refusal], None]) -> User:
        session = _KeepingSession(SerialQueue(self._zone.runtime.scheduler), ticket, summary.address, turnAway)
        return User(summary.id, summary.name, summary.key, session, role=summary.role)

    async def watchRooms(self, proxy: User, groups: list[str | None]) -> None:
        zone = self._zone
        for group in groups[: zone.runtime.world.limits.maxWatchedGroups]:
            zone.listing.watch(proxy, group)
        if groups:
            await zone.listing.updates.untilSubscribed()
            await zone.node.publisher.untilWritten()

    def listen(self, proxy: User, contacts: Contacts | None, blocks: dict[str, str]) -> None:
        self.byKey[proxy.key] = self.byId[proxy.id] = proxy
        self._zone.departures.stopForwarding(proxy.id)
        if (friends := self._zone.features.friends) is not None:
            friends.remember(proxy.key, contacts)
            friends.passingBlocks[proxy.key] = blocks

    def handOver(self, proxy: User, user: User) -> None:
        assert isinstance(proxy.session, _KeepingSession)
        for group in self._zone.listing.watchedBy(proxy):
            self._zone.listing.watch(user, group)
        for notice in proxy.session.kept:
            user.session.post(notice) if isinstance(notice, KeptEvent) else user.session.send(notice)
        proxy.session.kept.clear()
        self.forget(proxy)

    def forget(self, proxy: User) -> None:
        zone, key = self._zone, proxy.key
        zone.listing.unwatch(proxy)
        if self.byId.get(proxy.id) is proxy:
            del self.byId[proxy.id]
        if self.byKey.get(key) is proxy:
            del self.byKey[key]
            if zone.features.friends is not None and zone.public.userByKey(key) is None:
                zone.features.friends.remember(key, None)
                zone.features.friends.passingBlocks.pop(key, None)

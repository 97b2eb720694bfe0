"""Stand-ins for users who are on their way to this node, which keep what those would miss between two connections."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from ...core.notices import Notice
from ...core.refusal import Refusal
from ...core.serialqueue import Lane
from ...core.session import Session
from ...core.tickets import Ticket
from ...core.unread import Letter
from ...core.user import User
from ...features.friends import Contacts
from ..directory.summaries import UserCard

if TYPE_CHECKING:
    from ..zone import SharedZone


class _KeepingSession(Session):
    def __init__(self, lane: Lane, ticket: Ticket, address: str, turnAway: Callable[[Refusal], None]) -> None:
        super().__init__(None, lane, lambda: None)
        self.ticket, self.address, self._turnAway = ticket, address, turnAway
        self.kept: list[Notice] = []

    def send(self, notice: Notice) -> None:
        self.kept.append(notice)

    def dismiss(self, code: str, message: str) -> None:
        self._turnAway(Refusal(code, message))


class Travellers:
    """Redis keeps the order, so what a stand-in does not hear reaches the user's old node before the ticket does."""

    def __init__(self, zone: "SharedZone") -> None:
        self._zone = zone
        self.byKey: dict[str, User] = {}
        self.byId: dict[int, User] = {}

    def standInFor(self, card: UserCard, ticket: Ticket, turnAway: Callable[[Refusal], None]) -> User:
        session = _KeepingSession(Lane(self._zone.runtime.scheduler), ticket, card.address, turnAway)
        return User(card.id, card.name, card.key, session, role=card.role)

    async def watchRooms(self, standIn: User, groups: list[str | None]) -> None:
        zone = self._zone
        for group in groups[: zone.runtime.world.limits.maxWatchedGroups]:
            zone.listing.watch(standIn, group)
        if groups:
            await zone.listing.news.untilSubscribed()
            await zone.node.publisher.untilWritten()

    def listen(self, standIn: User, contacts: Contacts | None, blocks: dict[str, str]) -> None:
        self.byKey[standIn.key] = self.byId[standIn.id] = standIn
        self._zone.departures.stopForwarding(standIn.id)
        if (friends := self._zone.features.friends) is not None:
            friends.remember(standIn.key, contacts)
            friends.passingBlocks[standIn.key] = blocks

    def handOver(self, standIn: User, user: User) -> None:
        assert isinstance(standIn.session, _KeepingSession)
        for group in self._zone.listing.watchedBy(standIn):
            self._zone.listing.watch(user, group)
        for notice in standIn.session.kept:
            user.session.post(notice) if isinstance(notice, Letter) else user.session.send(notice)
        standIn.session.kept.clear()
        self.forget(standIn)

    def forget(self, standIn: User) -> None:
        zone, key = self._zone, standIn.key
        zone.listing.unwatch(standIn)
        if self.byId.get(standIn.id) is standIn:
            del self.byId[standIn.id]
        if self.byKey.get(key) is standIn:
            del self.byKey[key]
            if zone.features.friends is not None and zone.public.userByKey(key) is None:
                zone.features.friends.remember(key, None)
                zone.features.friends.passingBlocks.pop(key, None)

"""A login claims its name in the directory first."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import TYPE_CHECKING

from ...core.names import cleanName
from ...core.refusal import Refusal
from ...core.session import Session
from ...core.user import User
from ...features.accounts.book import Account
from ...features.accounts.feature import Attempt
from ...features.login import LoginService
from ..errors import DirectoryDown, unavailable
from ..handoff.moves import SeatsElsewhere, hasTwins
from ..membership.messenger import remote
from .summaries import UserSummary
from .users import NAME_REPLACED

if TYPE_CHECKING:
    from ..zone import SharedZone

_ATTEMPTS = 10
_PAUSE = 0.1


class ClusterLoginService(LoginService):
    _zone: "SharedZone"

    def __init__(self, zone: "SharedZone") -> None:
        super().__init__(zone)
        zone.node.messenger.serve(self, zone.name)

    @property
    def isImmediate(self) -> bool:
        return False

    async def admit(self, session: Session, name: str, attempt: Attempt) -> User:
        if attempt.isRegistration and await self._zone.locateUser(name) is not None:
            raise Refusal("nameTaken", f"The name {name.strip()} is taken.")
        return await super().admit(session, name, attempt)

    @asynccontextmanager
    async def claiming(self, session: Session, name: str, account: Account | None) -> AsyncIterator[str]:
        while not name.strip():
            invented = self._zone.logins.inventName(isBot=False)
            with self._wanting(key := self._zone.people.keyOf(invented)):
                if await self._isUnchosen(key):
                    yield invented
                    return
        people, node = self._zone.people, self._zone.node
        key = people.keyOf(name := cleanName(name, self._zone.runtime.world.limits.maxNameLength))
        await node.untilWhole()
        if account is None and (self._zone.public.findUser(name) or await self._zone.departures.holdsName(name)):
            raise _taken(name)
        with self._wanting(key):
            await self._claim(session, key, name, account)
            yield name

    async def _isUnchosen(self, key: str) -> bool:
        """No other node invents the same name, but somebody may have asked for it. Without Redis, that is risked."""
        try:
            return await self._zone.node.publisher.write(key, self._zone.people)
        except DirectoryDown:
            return True

    @contextmanager
    def _wanting(self, key: str) -> Iterator[None]:
        people, node = self._zone.people, self._zone.node
        people.claimed[key] += 1
        try:
            yield
        finally:
            people.claimed[key] -= 1
            if not people.claimed[key]:
                del people.claimed[key]
            node.publisher.changed(key, people)

    async def _claim(self, session: Session, key: str, name: str, account: Account | None) -> None:
        people, node = self._zone.people, self._zone.node
        for attempt in range(_ATTEMPTS):
            # The account may be on another node under an earlier name.
            rival: UserSummary | None = (await people.elsewhere([account.key])).get(account.key) if account else None
            if rival is None or rival.node == node.id:
                if rival is not None:
                    await self._replaceInTransit(rival.id)
                if await node.publisher.write(key, people):
                    return
                (rival,) = await people.summariesAt([key])
            if account is None and rival is not None and attempt:
                raise _taken(name)
            if account is not None and rival is not None and rival.id:
                mayFollow = rival.key == account.key and session.ticket is not None and rival.node in node.peers
                if mayFollow and await node.messenger.ask(rival.node, self.expectLogin, account.key, session.address):
                    raise SeatsElsewhere(node.peers[rival.node])
                await node.messenger.ask(rival.node, self.makeWay, account.key, account.name, rival.id)
            else:
                # Its holder is logging in, or may have left a moment ago.
                await asyncio.sleep(_PAUSE)
        raise unavailable()

    @remote("SharedDoor.expectLogin")
    def expectLogin(self, key: str, address: str) -> bool:
        """Whether the account has seats here. If so, a login from that address is not passed on for a while."""
        zone = self._zone
        if (user := zone.public.userByKey(key)) is None or all(
            hasTwins(room) and not zone.isDurable(room) for room in user.rooms
        ):
            return False
        self.rivalOf(Account(key, user.name, "user", 0))
        zone.registry.expectLoginFrom(address)
        return True

    @remote("SharedDoor.makeWay")
    async def makeWay(self, key: str, name: str, rivalId: int) -> None:
        """For an account that is logging in on another node."""
        account, people = Account(key, name, "user", 0), self._zone.people
        names = [name]
        await self._replaceInTransit(rivalId)
        while (rival := self.rivalOf(account)) is not None:
            names.append(rival.name)
            await self.replace(rival, account)
        for each in names:
            self._zone.departures.forgetName(each)
            await self._zone.node.publisher.write(people.keyOf(each), people)

    async def _replaceInTransit(self, userId: int) -> None:
        """Or their ticket would still be good."""
        zone = self._zone
        if (summary := zone.departures.destinations.get(userId)) is not None:
            zone.logins.disconnect(zone.people.proxyFor(summary), "replaced", NAME_REPLACED)
            await zone.departures.giveUpOn(userId)


def _taken(name: str) -> Refusal:
    return Refusal("nameTaken", f"The name {name} is taken.")

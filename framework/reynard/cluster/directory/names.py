"""The cluster's `NameClaims`: a login claims its name in the directory, so that no two nodes give it out."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager

from ...core.model import Session
from ...core.names import cleanName, nameTaken
from ...core.refusal import Refusal
from ...features.accounts.repository import Account, badToken
from ...features.login import NameClaims, alreadyConnected
from ...features.nodes import UserSummary
from ...runtime.zone import RunningZone
from ..errors import DirectoryDown, NoAnswer, unavailable
from ..handoff.departures import Departures
from ..membership.messenger import remote
from ..membership.node import Node, Peer
from ..mobility import isOnEveryNode
from .users import NAME_REPLACED, UserDirectory

_ATTEMPTS = 10
_PAUSE = 0.1


class DirectoryNameClaims(NameClaims):
    isImmediate = False

    def __init__(self, node: Node, zone: RunningZone, users: UserDirectory, departures: Departures) -> None:
        self._node, self._zone, self._users, self._departures = node, zone, users, departures
        self.redirects: dict[Session, Peer] = {}
        """Logins that are being refused here, and the node with the account's seats, where they begin again."""
        self.expectedLogins: Counter[str] = Counter()
        """The addresses of clients that other nodes have sent here, to take an account's seats over."""

    @asynccontextmanager
    async def claiming(
        self, session: Session, name: str, account: Account | None, mayTakeOver: bool = True
    ) -> AsyncIterator[str]:
        while not name.strip():
            invented = self._zone.logins.inventName(isBot=False)
            with self._markAsClaimed(key := self._users.keyOf(invented)):
                if await self._claimInvented(key):
                    yield invented
                    return
        users, node = self._users, self._node
        key = users.keyOf(name := cleanName(name, self._zone.runtime.world.limits.maxNameLength))
        await node.untilRepublished()
        if account is None and (self._zone.public.findUser(name) or await self._departures.holdsName(name)):
            raise nameTaken(name)
        with self._markAsClaimed(key):
            await self._claim(session, key, name, account, mayTakeOver)
            # A match on a node that has failed is in no directory until another node has adopted it.
            if not mayTakeOver and node.isAdopting:
                raise unavailable()
            yield name

    @asynccontextmanager
    async def claimingGuest(self, session: Session, key: str, name: str) -> AsyncIterator[None]:
        users, node = self._users, self._node
        await node.untilRepublished()
        # Two logins with one token may ask for different names, so they claim one that no user can have.
        with self._markAsClaimed(claim := users.keyOf(f"\x01{key.encode().hex()}")):
            for _ in range(_ATTEMPTS):
                if not await node.publisher.write(claim, users):
                    await asyncio.sleep(_PAUSE)
                elif (earlier := (await users.elsewhere([key])).get(key)) is None:
                    yield
                    return
                elif earlier.role != "guest":
                    raise badToken()
                elif earlier.node == node.id:
                    await self._replaceInTransit(earlier.id)
                    await node.publisher.write(users.keyOf(earlier.name), users)
                else:
                    await self._followSeats(earlier, session)
                    if name and (holder := await self._zone.locateUser(name)) is not None and holder.key != key:
                        raise nameTaken(name)
                    await node.messenger.ask(earlier.node, self.disconnectRivals, key, earlier.name, earlier.id)
            raise unavailable()

    async def followGuest(self, session: Session, key: str) -> None:
        if (earlier := (await self._users.elsewhere([key])).get(key)) is not None:
            await self._followSeats(earlier, session)

    async def _followSeats(self, earlier: UserSummary, session: Session) -> None:
        """Refuses the login, so that it begins again on the node where that user has seats, if they have any."""
        if await self._hasSeatsOn(earlier.node, session, earlier.key):
            self.redirects[session] = self._node.peers[earlier.node]
            self._afterTicketLifetime(lambda: self.redirects.pop(session, None))
            raise Refusal("roomElsewhere", "That user is playing on another node.")

    async def _claimInvented(self, key: str) -> bool:
        """No other node invents the same name, but somebody may have asked for it. Without Redis, that is risked."""
        try:
            return await self._node.publisher.write(key, self._users)
        except DirectoryDown:
            return True

    @contextmanager
    def _markAsClaimed(self, key: str) -> Iterator[None]:
        users, node = self._users, self._node
        users.claimed[key] += 1
        try:
            yield
        finally:
            users.claimed[key] -= 1
            if not users.claimed[key]:
                del users.claimed[key]
            node.publisher.changed(key, users)

    async def _claim(self, session: Session, key: str, name: str, account: Account | None, mayTakeOver: bool) -> None:
        users, node = self._users, self._node
        for attempt in range(_ATTEMPTS):
            # The account may be on another node under an earlier name.
            rival: UserSummary | None = (await users.elsewhere([account.key])).get(account.key) if account else None
            if rival is not None and not mayTakeOver:
                raise alreadyConnected()
            if rival is None or rival.node == node.id:
                if rival is not None:
                    await self._replaceInTransit(rival.id)
                if await node.publisher.write(key, users):
                    return
                (rival,) = await users.summariesAt([key])
            if account is None and rival is not None and attempt:
                raise nameTaken(name)
            if account is not None and rival is not None and rival.id:
                if rival.key == account.key:
                    if not mayTakeOver:
                        raise alreadyConnected()
                    await self._followSeats(rival, session)
                await node.messenger.ask(rival.node, self.disconnectRivals, account.key, account.name, rival.id)
            else:
                # Its holder is logging in, or may have left a moment ago.
                await asyncio.sleep(_PAUSE)
        raise unavailable()

    async def _hasSeatsOn(self, node: str, session: Session, key: str) -> bool:
        """Whether the login should go on at that node instead."""
        if session.ticket is None or node not in self._node.peers:
            return False
        try:
            return await self._node.messenger.ask(node, self.expectLogin, key, session.address)
        except Refusal as refusal:
            # A node of an earlier release refuses a call that it does not know. A silent one may well have seats.
            if refusal.code == "unavailable" and not isinstance(refusal, NoAnswer):
                return False
            raise

    def _afterTicketLifetime(self, action: Callable[[], object]) -> None:
        self._zone.runtime.world.clock.callLater(self._node.options.ticketLifetime, action)

    @remote("SharedDoor.expectLogin")
    def expectLogin(self, key: str, address: str) -> bool:
        """Whether the account has seats here. If so, logins from that address stay on this node for a while."""
        zone = self._zone
        if (user := zone.public.userByKey(key)) is None:
            return False
        hasSeat = any(not isOnEveryNode(room) or zone.isDurable(room) for room in user.rooms)
        if not (hasSeat or any(feature.holdsPlace(user) for feature in zone.features)):
            return False
        # Refuses if the zone allows no second login.
        zone.loginService.rivalOf(Account(key, user.name, "user", 0))

        def forget() -> None:
            self.expectedLogins -= Counter([address])

        self.expectedLogins[address] += 1
        self._afterTicketLifetime(forget)
        return True

    @remote("SharedDoor.makeWay")
    async def disconnectRivals(self, key: str, name: str, rivalId: int) -> None:
        """Disconnects whoever here has the key or the name of an account that is logging in on another node."""
        account, users = Account(key, name, "user", 0), self._users
        names = [name]
        await self._replaceInTransit(rivalId)
        while (rival := self._zone.loginService.rivalOf(account)) is not None:
            names.append(rival.name)
            await self._zone.loginService.replace(rival, account)
        for each in names:
            self._departures.forgetName(each)
            await self._node.publisher.write(users.keyOf(each), users)

    async def _replaceInTransit(self, userId: int) -> None:
        """Disconnects a user who is between two nodes, whose ticket would otherwise still be good."""
        if (summary := self._users.destinations.get(userId)) is not None:
            self._zone.logins.disconnect(self._users.proxyFor(summary), "replaced", NAME_REPLACED)
            await self._departures.giveUpOn(userId)

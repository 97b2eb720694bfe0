"""Finds the node on which a client's session goes on."""

import random
from collections import Counter
from typing import Any

import attrs
import msgspec

from ...core.notices import CoreEvent, Failure
from ...core.refusal import Refusal
from ...core.session import Link, Session
from ...core.tickets import Ticket, Token, noSession
from ...core.user import User
from ...runtime.services import Runtime
from ...sessions.dispatcher import RequestDispatcher
from ...sessions.registry import SessionRegistry
from ..directory.summaries import UserSummary
from ..directory.users import sessionKey
from ..errors import unavailable
from ..membership.node import Node, Peer
from .arrivals import Expected
from .dispatcher import ClusterRequestDispatcher


class ClusterSessionRegistry(SessionRegistry):
    def __init__(self, runtime: Runtime, node: Node) -> None:
        super().__init__(runtime, runtime.zones)
        self.node = node
        self.expected: dict[bytes, Expected] = {}
        """By the digest of their ticket."""
        self.expectedLogins: Counter[str] = Counter()
        """The addresses of clients that other nodes have sent here, to take an account's seats over."""
        self._toldOf: set[str] = set()
        self._forwarded: dict[bytes, tuple[Ticket, Peer, str]] = {}

    def newDispatcher(self, link: Link | None) -> ClusterRequestDispatcher:
        return ClusterRequestDispatcher(self, link)

    def dispatcherOf(self, user: User) -> ClusterRequestDispatcher | None:
        ticket = user.session.ticket if user.isLoggedIn else None
        dispatcher = self.resumable.get(ticket.digest) if ticket else None
        return dispatcher if isinstance(dispatcher, ClusterRequestDispatcher) else None

    def describeNodes(self, link: Link | None) -> dict[str, Any]:
        return {"cluster": self.node.describeTo(link)}

    def tellOfNodes(self) -> None:
        """If they have changed. Otherwise all that a client knows might be gone when it needs one."""
        urls = {peer.url for peer in self.node.readyPeers}
        # Without Redis no peer is in reach, and clients are better off with the list that they have.
        if not urls or urls == self._toldOf:
            return
        self._toldOf = urls
        notices: dict[type, CoreEvent] = {}
        for dispatcher in self.resumable.values():
            if (link := dispatcher.session.link) is not None:
                if type(link) not in notices:
                    notices[type(link)] = CoreEvent("cluster", None, self.node.describeTo(link))
                dispatcher.session.send(notices[type(link)])

    def expectLoginFrom(self, address: str) -> None:
        def forget() -> None:
            self.expectedLogins -= Counter([address])

        self.expectedLogins[address] += 1
        self.runtime.world.clock.callLater(self.node.options.ticketLifetime, forget)

    def closeAll(self) -> None:
        """A client may not have heard of a node that has only just begun."""
        if peers := self.node.readyPeers:
            for dispatcher in list(self.resumable.values()):
                assert isinstance(dispatcher, ClusterRequestDispatcher)
                zone, user = dispatcher.zone, dispatcher.session.user
                if zone and user and any(map(zone.isDurable, user.rooms)):
                    dispatcher.tellOf(random.choice(peers), None)
        super().closeAll()

    def forward(self, session: Session, peer: Peer, ticket: str) -> None:
        """For a client whose connection drops just as it is told to move."""
        assert session.ticket is not None
        self._forwarded[session.ticket.digest] = session.ticket, peer, ticket
        clock = self.runtime.world.clock
        clock.callLater(self.node.options.ticketLifetime, self._forwarded.pop, session.ticket.digest, None)

    def resumeUnknown(
        self, caller: RequestDispatcher, link: Link, id: int, token: Token, seen: int | None
    ) -> RequestDispatcher | None:
        assert isinstance(caller, ClusterRequestDispatcher)
        if (expected := self.expected.get(token.digest)) is not None:
            attrs.evolve(expected.ticket).exchange(token)
            del self.expected[token.digest]
            expected.zone.arrivals.checkStillWelcome(expected)
            dispatcher = self.newDispatcher(None)
            dispatcher.arrive(expected, link, id, token, seen)
            return dispatcher
        if token.digest in self._forwarded:
            earlier, peer, ticket = self._forwarded[token.digest]
            attrs.evolve(earlier).exchange(token)
            caller.pointTo(peer, ticket)
        else:
            caller.session.queue.run(lambda: self.runtime.startTask(self._point(caller, id, token)))
        return None

    async def _point(self, caller: ClusterRequestDispatcher, id: int, token: Token) -> None:
        try:
            caller.pointTo(await self._find(token), None)
        except Refusal as refusal:
            caller.session.send(Failure(id, refusal.code, refusal.message))
        finally:
            caller.session.queue.release()

    async def _find(self, token: Token) -> Peer:
        node = self.node
        for isSecondLook in (False, True):
            (data,) = await node.directory.find([sessionKey(token.digest)])
            home = msgspec.msgpack.decode(data, type=UserSummary).node if data else node.id
            if node.canReach(home):
                return node.peers[home]
            if home != node.id or token.digest in self.resumable or not node.isSettled:
                raise unavailable()
            # A node may have only just left, or have died before it could enter the session.
            if not (isSecondLook or await node.lease.areAllAlive()):
                raise unavailable()
        raise noSession()

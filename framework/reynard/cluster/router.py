"""The cluster's `SessionRouter`: finds the node on which a client's session goes on."""

import random
from collections.abc import Mapping
from typing import Any

import attrs
import msgspec

from ..app.server import Server
from ..core.messages.notices import CoreEvent, Failure
from ..core.messages.stream import InterpretedLink, Link
from ..core.refusal import Refusal
from ..core.tickets import Token, noSession
from ..features.nodes import UserSummary
from ..sessions.dispatcher import RequestDispatcher, SessionRouter
from .directory.users import sessionKey
from .errors import unavailable
from .handoff.arrivals import Expected
from .handoff.moves import sendTransfer
from .membership.node import Node, Peer
from .zone import ClusterZone


class ClusterRouter(SessionRouter):
    def __init__(self, node: Node, server: Server, zones: Mapping[str, ClusterZone]) -> None:
        self.node, self._server, self._zones = node, server, zones
        self.expected: dict[bytes, Expected] = {}
        """The users on their way to this node, by the digest of their ticket."""
        self._toldOf: set[str] = set()

    def describeNodes(self, link: Link | None) -> dict[str, Any]:
        return {"cluster": self.node.describeTo(link)}

    def tellOfNodes(self) -> None:
        """Sends clients the list of nodes when it changes, so that they know a living one when theirs fails."""
        urls = {peer.url for peer in self.node.readyPeers}
        # Without Redis no peer is in reach, and clients are better off with the list that they have.
        if not urls or urls == self._toldOf:
            return
        self._toldOf = urls
        notices: dict[type, CoreEvent] = {}
        for dispatcher in self._server.registry.resumable.values():
            if (link := dispatcher.session.link) is not None:
                if type(link) not in notices:
                    notices[type(link)] = CoreEvent("cluster", None, self.node.describeTo(link))
                dispatcher.session.send(notices[type(link)])

    def redirectLogin(self, dispatcher: RequestDispatcher, refusal: Refusal | None) -> bool:
        session, peer = dispatcher.session, None
        if refusal is None:
            isExpected = any(session.address in zone.names.expectedLogins for zone in self._zones.values())
            if not (isExpected or isinstance(session.link, InterpretedLink)):
                peer = self.node.placeForOneMore()
        elif dispatcher.zone is not None and refusal.code == "roomElsewhere":
            peer = self._zones[dispatcher.zone.name].names.redirects.pop(session, None)
        if peer is not None:
            _redirectTo(dispatcher, peer, None)
        return peer is not None

    def redirectAnswer(
        self, dispatcher: RequestDispatcher, id: int | None, size: int, result: Any, refusal: Refusal | None
    ) -> bool:
        zone = dispatcher.zone
        return zone is not None and self._zones[zone.name].moves.requestEnded(dispatcher, id, size, result, refusal)

    def beforeClosing(self) -> None:
        """Names a node to the players of durable rooms, who may not have heard of one that has only just begun."""
        if peers := self.node.readyPeers:
            for dispatcher in list(self._server.registry.resumable.values()):
                zone, user = dispatcher.zone, dispatcher.session.user
                if zone and user and any(map(zone.isDurable, user.rooms)):
                    sendTransfer(dispatcher.session, random.choice(peers), None)

    def resume(
        self, caller: RequestDispatcher, link: Link, id: int, token: Token, seen: int | None
    ) -> RequestDispatcher | None:
        # Tokens are checked against a copy of the ticket, since `exchange` uses them up.
        if (expected := self.expected.get(token.digest)) is not None:
            attrs.evolve(expected.ticket).exchange(token)
            del self.expected[token.digest]
            return expected.arrivals.arrive(self._server.registry, expected, link, id, token, seen)
        for zone in self._zones.values():
            if token.digest in zone.moves.forwarded:
                earlier, peer, ticket = zone.moves.forwarded[token.digest]
                attrs.evolve(earlier).exchange(token)
                _redirectTo(caller, peer, ticket)
                return None
        caller.session.queue.run(lambda: self._server.runtime.startTask(self._redirectToOwner(caller, id, token)))
        return None

    async def _redirectToOwner(self, caller: RequestDispatcher, id: int, token: Token) -> None:
        try:
            _redirectTo(caller, await self._find(token), None)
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
            if home != node.id or token.digest in self._server.registry.resumable or not node.isSettled:
                raise unavailable()
            # A node may have only just left, or have died before it could write the session to the directory.
            if not (isSecondLook or await node.lease.areAllAlive()):
                raise unavailable()
        raise noSession()


def _redirectTo(dispatcher: RequestDispatcher, peer: Peer, ticket: str | None) -> None:
    sendTransfer(dispatcher.session, peer, ticket)
    dispatcher.end()

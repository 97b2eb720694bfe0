"""A session that can go on at another node."""

import logging
from functools import partial
from typing import TYPE_CHECKING, Any

from ...core import requests
from ...core.notices import CoreEvent
from ...core.refusal import Refusal
from ...core.session import InterpretedLink, Link
from ...core.tickets import Token
from ...core.user import User
from ...runtime.vetoes import refusalOf
from ...sessions.dispatcher import RequestDispatcher
from ...sessions.handlers import MOVES
from ..errors import unavailable
from ..membership.node import Peer
from .arrivals import Expected, PendingRequest
from .moves import Elsewhere, Move, SeatsElsewhere

if TYPE_CHECKING:
    from ..zone import SharedZone
    from .router import ClusterSessionRegistry

log = logging.getLogger("reynard.cluster")


class ClusterRequestDispatcher(RequestDispatcher):
    __slots__ = ("_lastBegun", "_request")
    _registry: "ClusterSessionRegistry"
    zone: "SharedZone | None"

    def __init__(self, registry: "ClusterSessionRegistry", link: Link | None) -> None:
        super().__init__(registry, link)
        # Requests after this one are sent again by the client, to the next node.
        self._lastBegun = 0
        self._request: requests.Request | None = None

    def _begin(self, id: int | None, request: requests.Request, size: int) -> None:
        self._request, earlier = request, self._lastBegun
        if id is not None:
            self._lastBegun = id
        RequestDispatcher._begin(self, id, request, size)
        if self._afterCommands is not None and isinstance(request, MOVES) and self._request is request:
            # It waits for the user's commands, and will come here again.
            self._lastBegun = earlier

    def _login(
        self, id: int | None, request: Any, size: int, key: str | None = None, digest: str | None = None
    ) -> None:
        session = self.session
        mayGo = id is not None and session.user is None and not isinstance(session.link, InterpretedLink)
        # It holds a password.
        self._request = None
        isExpected = session.address in self._registry.expectedLogins
        if mayGo and not isExpected and (peer := self._registry.node.placeForOneMore()) is not None:
            self.pointTo(peer, None)
            session.queue.release()
        else:
            super()._login(id, request, size, key, digest)

    def _refuseLogin(self, id: int | None, refusal: Refusal) -> None:
        if isinstance(refusal, SeatsElsewhere):
            self.pointTo(refusal.peer, None)
        else:
            super()._refuseLogin(id, refusal)

    def tellOf(self, peer: Peer, ticket: str | None) -> None:
        self.session.send(CoreEvent("transfer", None, {"url": peer.urlFor(self.session.link), "ticket": ticket}))

    def pointTo(self, peer: Peer, ticket: str | None) -> None:
        """Ends the session on this node."""
        self.tellOf(peer, ticket)
        self.end()

    def _end(self, id: int | None, size: int, result: Any, refusal: Refusal | None) -> None:
        user, zone, request = self.session.user, self.zone, self._request
        self._request = None
        if isinstance(refusal, Elsewhere) and refusal.user is user and isinstance(request, requests.Call):
            self.depart(refusal.move, PendingRequest(id, again=(request.cmd, request.arguments, request.ext)), size)
        elif isinstance(refusal, Elsewhere) and refusal.user is user and isinstance(request, requests.JoinMe):
            self.depart(refusal.move, PendingRequest(id, again=(None, None, None)), size)
        elif zone and user in zone.moves.pending and zone.moves.pending[user].isAsked and refusal is None:
            self.depart(zone.moves.pending.pop(user), PendingRequest(id, result), size)
        else:
            super()._end(id, size, result, refusal)

    def depart(self, move: Move, errand: PendingRequest | None = None, size: int = 0) -> None:
        """For a caller that holds the queue, so that no further request begins here."""
        if self._commandsInRooms:
            self._afterCommands = partial(self.depart, move, errand, size)
        else:
            self._runtime.startTask(self._depart(self.session.user, move, errand, size))

    async def _depart(self, user: User | None, move: Move, errand: PendingRequest | None, size: int) -> None:
        zone, node = self.zone, self._registry.node
        try:
            if user is None or zone is None:
                raise Refusal("notLoggedIn", "You have been logged out.")
            zone.moves.check(user, move.leaving)
            if zone.listing.watchedBy(user):
                await zone.listing.updates.untilCaughtUp()
            # The other node can take over only an entry that is there.
            await zone.people.publishNow(user)
            handoff = zone.arrivals.pack(user, move, self._lastBegun, errand)
            ticket = await node.messenger.ask(move.node, zone.arrivals.expect, handoff)
            zone.moves.check(user, move.leaving)
            if move.node not in node.peers or self._runtime.isStopping or user.role != handoff.user.role:
                raise unavailable()
        except Exception as error:
            refusal = refusalOf(error, self._runtime)
            if user is not None and zone is not None:
                zone.moves.abandon(user, move)
            if errand is not None:
                super()._end(errand.id, size, None, refusal)
                return
            if move.roomId is not None:
                self._send(None, None, refusal)
        else:
            self._leave(zone, user, node.peers[move.node], ticket)
        self.session.queue.release()

    def _leave(self, zone: "SharedZone", user: User, peer: Peer, ticket: str) -> None:
        zone.departures.add(user, peer.id)
        self._registry.forward(self.session, peer, ticket)
        zone.listing.tellGathered(user)
        for room in user.rooms:
            if user in room:
                zone.rooms.leave(user, room, "moved")
        self.pointTo(peer, ticket)

    def arrive(self, expected: Expected, link: Link, id: int, token: Token, seen: int | None) -> None:
        zone, handoff, session = expected.zone, expected.handoff, self.session
        self.restore(zone, expected.ticket, handoff.lastRequest)
        self._lastBegun = handoff.lastRequest
        session.address = link.address
        user = zone.arrivals.logIn(session, expected)
        session.begin(link, self._runtime.world)
        self.attachLink(link, id, token, seen)
        # The ticket is spent, whether or not the answer gets through.
        expected.ticket.confirm()
        errand, refusal = handoff.request or PendingRequest(None), None
        try:
            zone.arrivals.settle(user, expected)
        except Refusal as error:
            refusal = error
        if errand.again is None:
            self._send(errand.id, errand.result, refusal)
        else:
            command, arguments, ext = errand.again
            request = requests.JoinMe() if command is None else requests.Call(command, arguments, None, ext)
            session.queue.push(partial(self._begin, errand.id, request, 0))

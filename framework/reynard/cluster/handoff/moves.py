"""Sends users to other nodes.

The other node first holds the seat, which it may refuse, and nothing has changed. Then, between two of the client's
requests, it is told all about the user and gives a ticket. Only with that in hand does the user leave this node.
"""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, NoReturn

import attrs

from ...core.admission import Asker
from ...core.messages.notices import CoreEvent
from ...core.model import Room, Session, User
from ...core.refusal import Refusal
from ...core.requests import Call, JoinMe
from ...core.tickets import Ticket
from ...extension.errors import HandlerEnded, Redirect
from ...features.nodes import Move, Moves, Result, UserSummary
from ...runtime.vetoes import refusalOf
from ...runtime.zone import RunningZone
from ...sessions.dispatcher import RequestDispatcher
from ..directory.listing import ClusterListing
from ..directory.users import UserDirectory
from ..errors import unavailable
from ..membership.node import Node, Peer
from ..mobility import canMove, isOnEveryNode
from .arrivals import Arrivals
from .departures import Departures
from .seats import HeldSeats
from .state import PendingRequest, packUser


def sendTransfer(session: Session, peer: Peer, ticket: str | None) -> None:
    """Tells the client to connect to `peer`. Without a ticket, it logs in or resumes there."""
    session.send(CoreEvent("transfer", None, {"url": peer.urlFor(session.link), "ticket": ticket}))


@attrs.define(eq=False)
class ClusterMoves(Moves):
    _node: Node
    _zone: RunningZone
    _users: UserDirectory
    _listing: ClusterListing
    _seats: HeldSeats
    _departures: Departures
    _arrivals: Arrivals
    _dispatcherOf: Callable[[User], RequestDispatcher | None]
    _pending: dict[User, Move] = attrs.Factory(dict)
    forwarded: dict[bytes, tuple[Ticket, Peer, str]] = attrs.Factory(dict)
    """By the digest of the old ticket, for a client whose connection drops just as it is told to move."""

    def _check(self, user: User, leaving: Room | None) -> None:
        self._zone.rooms.checkPresent(user)
        if not canMove(user):
            raise Refusal("roomElsewhere", "That room is on another node, to which this client cannot move.")
        for room in user.rooms:
            if room is not leaving and not isOnEveryNode(room):
                raise Refusal("roomElsewhere", f"That room is on another node. Leave {room.name} first.")
        # A ticket would run out long before the time that somebody who is away has to come back.
        if user in self._pending or user.isAway:
            raise unavailable()

    def isFreeToGo(self, user: User, leaving: Room | None) -> bool:
        try:
            self._check(user, leaving)
        except Refusal:
            return False
        return True

    async def toRoom(
        self,
        user: User,
        move: Move,
        asker: Asker,
        password: str | None = None,
        asSpectator: bool = False,
        displayName: str | None = None,
    ) -> dict[str, Any]:
        async def hold() -> dict[str, Any]:
            assert move.roomId is not None
            seeker = UserSummary.of(user, self._node.id), dict(user.variables)
            return await self._node.messenger.ask(
                move.node, self._seats.holdFor, *seeker, move.roomId, password, asSpectator, asker, displayName
            )

        return await self.toHeldSeat(user, move, hold)

    async def toHeldSeat(self, user: User, move: Move, hold: Callable[[], Awaitable[Result]]) -> Result:
        self._check(user, move.leaving)
        description = await hold()
        self.begin(user, move)
        return description

    async def holdSeat(
        self, user: User, room: Room, password: str | None, asSpectator: bool, asker: Asker
    ) -> dict[str, Any]:
        return await self._seats.hold(user, room, password, asSpectator, asker)

    def begin(self, user: User, move: Move) -> None:
        try:
            self._check(user, move.leaving)
        except Refusal:
            self._abandon(user, move)
            raise
        self._pending[user] = move
        user.session.queue.pushUrgent(partial(self._departIfPending, user))

    def _abandon(self, user: User, move: Move) -> None:
        if move.roomId is not None:
            self._node.messenger.tell(move.node, self._seats.release, move.roomId, user.key)

    def _departIfPending(self, user: User) -> None:
        """Unless the user's request, when it ended, has taken the move along."""
        move, dispatcher = self._pending.pop(user, None), self._dispatcherOf(user)
        if move is not None and dispatcher is not None:
            self._depart(dispatcher, move, None, 0)
            return
        if move is not None:
            self._abandon(user, move)
        user.session.queue.release()

    def redirect(self, user: User, node: str) -> NoReturn:
        move = Move(node, leaving=None if user.room is None or isOnEveryNode(user.room) else user.room)
        self._check(user, move.leaving)
        dispatcher = self._dispatcherOf(user)
        if dispatcher is not None and isinstance(dispatcher.current, Call | JoinMe):
            raise HandlerEnded(Redirect(user, move))
        raise Refusal("roomElsewhere", "That room is on another node.")

    def requestEnded(
        self, dispatcher: RequestDispatcher, id: int | None, size: int, result: Any, refusal: Refusal | None
    ) -> bool:
        """Whether the user now moves, and takes the request along."""
        user, request = dispatcher.session.user, dispatcher.current
        if isinstance(refusal, Redirect) and refusal.user is user and isinstance(request, Call | JoinMe):
            self._depart(dispatcher, refusal.move, PendingRequest.toRepeat(id, request), size)
        elif refusal is None and user is not None and user in self._pending and self._pending[user].isAsked:
            self._depart(dispatcher, self._pending.pop(user), PendingRequest(id, result), size)
        else:
            return False
        return True

    def _depart(self, dispatcher: RequestDispatcher, move: Move, request: PendingRequest | None, size: int) -> None:
        """The caller holds the session's queue, so that no further request begins here."""

        def start() -> None:
            self._zone.runtime.startTask(self._handOver(dispatcher, dispatcher.session.user, move, request, size))

        dispatcher.afterCommands(start)

    async def _handOver(
        self, dispatcher: RequestDispatcher, user: User | None, move: Move, request: PendingRequest | None, size: int
    ) -> None:
        node, runtime = self._node, self._zone.runtime
        try:
            if user is None:
                raise Refusal("notLoggedIn", "You have been logged out.")
            self._check(user, move.leaving)
            if self._zone.rooms.listing.watchedBy(user):
                await self._listing.untilCaughtUp()
            # The other node can take over only an entry that is there.
            await self._users.publishNow(user)
            handoff = packUser(self._zone, user, move, dispatcher.lastBegun, request)
            ticket = await node.messenger.ask(move.node, self._arrivals.expect, handoff)
            self._check(user, move.leaving)
            if move.node not in node.peers or runtime.isStopping or user.role != handoff.user.role:
                raise unavailable()
        except Exception as error:
            refusal = refusalOf(error, runtime)
            if user is not None:
                self._abandon(user, move)
            if request is not None:
                dispatcher.answer(request.id, size, None, refusal)
                return
            if move.roomId is not None:
                dispatcher.send(None, None, refusal)
        else:
            self._leave(dispatcher, user, node.peers[move.node], ticket)
        dispatcher.session.queue.release()

    def _leave(self, dispatcher: RequestDispatcher, user: User, peer: Peer, ticket: str) -> None:
        clock, old = self._zone.runtime.world.clock, dispatcher.session.ticket
        assert old is not None
        self._departures.add(user, peer.id)
        self.forwarded[old.digest] = old, peer, ticket
        clock.callLater(self._node.options.ticketLifetime, self.forwarded.pop, old.digest, None)
        self._zone.rooms.listing.tellUnsent(user)
        for room in user.rooms:
            if user in room:
                self._zone.rooms.leave(user, room, "moved")
        sendTransfer(dispatcher.session, peer, ticket)
        dispatcher.end()

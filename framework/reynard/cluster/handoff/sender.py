"""The last step of a move: hands a user's state to the other node, and the ticket to the client."""

from collections.abc import Callable
from typing import Any

from ...core import requests
from ...core.messages.notices import CoreEvent
from ...core.model import Session, User
from ...core.refusal import Refusal
from ...core.rooms import Rooms
from ...core.tickets import Ticket
from ...runtime.services import Runtime
from ...runtime.vetoes import refusalOf
from ...sessions.dispatcher import RequestDispatcher
from ..directory.listing import SharedListing
from ..directory.users import UserDirectory
from ..errors import unavailable
from ..membership.node import Node, Peer
from ..mobility import Move
from .arrivals import Arrivals, PendingRequest
from .departures import Departures
from .moves import Moves
from .seats import HeldSeats


def sendTransfer(session: Session, peer: Peer, ticket: str | None) -> None:
    """Tells the client to connect to `peer`. Without a ticket, it logs in or resumes there."""
    session.send(CoreEvent("transfer", None, {"url": peer.urlFor(session.link), "ticket": ticket}))


class HandoffSender:
    def __init__(
        self,
        node: Node,
        runtime: Runtime,
        rooms: Rooms,
        users: UserDirectory,
        listing: SharedListing,
        seats: HeldSeats,
        arrivals: Arrivals,
        departures: Departures,
        dispatcherOf: Callable[[User], RequestDispatcher | None],
    ) -> None:
        self._node, self._runtime, self._rooms, self._users, self._listing = node, runtime, rooms, users, listing
        self._arrivals, self._departures, self._dispatcherOf = arrivals, departures, dispatcherOf
        self.moves = Moves(node, seats, rooms.checkPresent, self._departBetweenRequests)
        self.forwarded: dict[bytes, tuple[Ticket, Peer, str]] = {}
        """By the digest of the old ticket, for a client whose connection drops just as it is told to move."""
        self._reruns: dict[Session, Move] = {}

    def rerunAfter(self, user: User, move: Move) -> None:
        """If the user's present request ends with `roomElsewhere`, they move, and it runs again on the other node."""
        self.moves.check(user, move.leaving)
        dispatcher = self._dispatcherOf(user)
        if dispatcher is not None and isinstance(dispatcher.current, requests.Call | requests.JoinMe):
            self._reruns[user.session] = move

    def requestEnded(
        self, dispatcher: RequestDispatcher, id: int | None, size: int, result: Any, refusal: Refusal | None
    ) -> bool:
        """Whether the user now moves, and takes the request along."""
        user, request = dispatcher.session.user, dispatcher.current
        rerun = self._reruns.pop(dispatcher.session, None)
        if user is None:
            return False
        if rerun is not None and refusal is not None and refusal.code == "roomElsewhere":
            again = (
                (request.cmd, request.arguments, request.ext)
                if isinstance(request, requests.Call)
                else (None, None, None)
            )
            self._depart(dispatcher, rerun, PendingRequest(id, again=again), size)
        elif refusal is None and user in self.moves.pending and self.moves.pending[user].isAsked:
            self._depart(dispatcher, self.moves.pending.pop(user), PendingRequest(id, result), size)
        else:
            return False
        return True

    def _departBetweenRequests(self, user: User, move: Move) -> bool:
        if (dispatcher := self._dispatcherOf(user)) is not None:
            self._depart(dispatcher, move, None, 0)
        return dispatcher is not None

    def _depart(self, dispatcher: RequestDispatcher, move: Move, request: PendingRequest | None, size: int) -> None:
        """The caller holds the session's queue, so that no further request begins here."""

        def start() -> None:
            self._runtime.startTask(self._handOver(dispatcher, dispatcher.session.user, move, request, size))

        dispatcher.afterCommands(start)

    async def _handOver(
        self, dispatcher: RequestDispatcher, user: User | None, move: Move, request: PendingRequest | None, size: int
    ) -> None:
        node, runtime = self._node, self._runtime
        try:
            if user is None:
                raise Refusal("notLoggedIn", "You have been logged out.")
            self.moves.check(user, move.leaving)
            if self._listing.watchedBy(user):
                await self._listing.updates.untilCaughtUp()
            # The other node can take over only an entry that is there.
            await self._users.publishNow(user)
            handoff = self._arrivals.pack(user, move, dispatcher.lastBegun, request)
            ticket = await node.messenger.ask(move.node, self._arrivals.expect, handoff)
            self.moves.check(user, move.leaving)
            if move.node not in node.peers or runtime.isStopping or user.role != handoff.user.role:
                raise unavailable()
        except Exception as error:
            refusal = refusalOf(error, runtime)
            if user is not None:
                self.moves.abandon(user, move)
            if request is not None:
                dispatcher.answer(request.id, size, None, refusal)
                return
            if move.roomId is not None:
                dispatcher.send(None, None, refusal)
        else:
            self._leave(dispatcher, user, node.peers[move.node], ticket)
        dispatcher.session.queue.release()

    def _leave(self, dispatcher: RequestDispatcher, user: User, peer: Peer, ticket: str) -> None:
        clock, old = self._runtime.world.clock, dispatcher.session.ticket
        assert old is not None
        self._departures.add(user, peer.id)
        self.forwarded[old.digest] = old, peer, ticket
        clock.callLater(self._node.options.ticketLifetime, self.forwarded.pop, old.digest, None)
        self._listing.tellGathered(user)
        for room in user.rooms:
            if user in room:
                self._rooms.leave(user, room, "moved")
        sendTransfer(dispatcher.session, peer, ticket)
        dispatcher.end()

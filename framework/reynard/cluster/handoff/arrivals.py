"""Takes in users whom other nodes hand over.

Until its user arrives, a proxy keeps what is sent to them. Redis keeps the order, so what the proxy does not hear
reaches the user's old node before the ticket does.
"""

from collections.abc import Callable
from functools import partial

import attrs

from ...core import requests
from ...core.messages.notices import Failure, Notice
from ...core.messages.stream import Link
from ...core.messages.unread import KeptEvent
from ...core.model import Room, Session, User, deliver
from ...core.refusal import Refusal
from ...core.roles import Role
from ...core.serialqueue import SerialQueue
from ...core.tickets import Ticket, Token, noSession
from ...features.friends.feature import Contacts, Friends
from ...features.matchmaking.queues import Queues
from ...features.moderation.enforcer import Enforcer
from ...features.nodes import UserSummary
from ...runtime.zone import RunningZone
from ...sessions.dispatcher import RequestDispatcher
from ...sessions.registry import SessionRegistry
from ..directory.listing import ClusterListing
from ..directory.users import UserDirectory
from ..errors import unavailable
from ..membership.messenger import remote
from ..membership.node import Node
from ..mobility import isOnEveryNode
from .departures import Departures
from .seats import HeldSeats
from .state import HandoffState, PendingRequest


class _KeepingSession(Session):
    def __init__(self, queue: SerialQueue, ticket: Ticket, address: str, turnAway: Callable[[Refusal], None]) -> None:
        super().__init__(None, queue, lambda: None)
        self.ticket, self.address, self._turnAway = ticket, address, turnAway
        self.kept: list[Notice] = []

    def send(self, notice: Notice) -> None:
        self.kept.append(notice)

    def dismiss(self, code: str, message: str) -> None:
        self._turnAway(Refusal(code, message))


@attrs.define
class Expected:
    """A ticket that has been given out and not yet used."""

    arrivals: "Arrivals"
    ticket: Ticket
    handoff: HandoffState
    room: Room | None
    contacts: Contacts | None
    proxy: User
    refusal: Refusal | None = None
    """What the ticket will be answered with, once its user has been turned away."""


@attrs.define(eq=False)
class Arrivals:
    _node: Node
    _zone: RunningZone
    _users: UserDirectory
    _listing: ClusterListing
    _seats: HeldSeats
    _departures: Departures
    _expected: dict[bytes, Expected]
    """Shared by the node's zones, and keyed by the digest of the ticket."""

    @remote("Arrivals.expect")
    async def expect(self, handoff: HandoffState) -> str:
        """Gives the ticket."""
        zone, summary, world = self._zone, handoff.user, self._zone.runtime.world
        ticket, token = Ticket.issue(world.entropy)
        turnAway = partial(self._turnAway, ticket.digest)
        session = _KeepingSession(SerialQueue(zone.runtime.scheduler), ticket, summary.address, turnAway)
        proxy = User(summary.id, summary.name, summary.key, session, role=summary.role)
        friends = zone.features.get(Friends)
        # Before the first await, so that a message which lifts the mute is not undone.
        if handoff.mute is not None and not handoff.mute.isLasting:
            zone.features.need(Enforcer).sanctions.remember(handoff.mute)
        try:
            await self._watchRooms(proxy, handoff.watches)
            contacts = await friends.read(summary.key) if friends and summary.role != "guest" else None
            room = self._reserve(handoff)
        except BaseException:
            self._forget(proxy)
            raise
        self._users.inTransit[proxy.key] = self._users.arriving[proxy.id] = proxy
        # If they have left this node before, messages would go round in a circle.
        self._users.destinations.pop(proxy.id, None)
        self._setContacts(proxy.key, contacts, handoff.blocks)
        self._expected[ticket.digest] = Expected(self, ticket, handoff, room, contacts, proxy)
        world.clock.callLater(self._node.options.ticketLifetime, self._giveUp, ticket.digest, proxy)
        return token

    async def _watchRooms(self, proxy: User, groups: list[str | None]) -> None:
        for group in groups[: self._zone.runtime.world.limits.maxWatchedGroups]:
            self._zone.rooms.listing.watch(proxy, group)
        if groups:
            await self._listing.untilSubscribed()
            await self._node.publisher.untilWritten()

    def _setContacts(self, key: str, contacts: Contacts | None, blocks: dict[str, str]) -> None:
        if (friends := self._zone.features.get(Friends)) is not None:
            friends.remember(key, friends.contactsOf(key) or contacts)
            friends.guestBlocks[key] = blocks

    def _forget(self, proxy: User) -> None:
        zone, users, key = self._zone, self._users, proxy.key
        zone.rooms.listing.unwatch(proxy)
        if users.arriving.get(proxy.id) is proxy:
            del users.arriving[proxy.id]
        if users.inTransit.get(key) is proxy:
            del users.inTransit[key]
            if (friends := zone.features.get(Friends)) is not None and zone.public.userByKey(key) is None:
                friends.forget(key)

    def _reserve(self, handoff: HandoffState) -> Room | None:
        zone, summary = self._zone, handoff.user
        state, hasReason = self._node.me.state, handoff.request is not None or handoff.roomId is not None
        if not zone.isListed or state == "stopping" or (state != "ready" and not hasReason):
            raise unavailable()
        zone.logins.checkSpace(summary.address)
        self._checkEntry(
            summary, summary.role, Refusal("nameTaken", f"The name {summary.name} is taken on that room's node.")
        )
        room = None if handoff.roomId is None else zone.rooms.find(handoff.roomId)
        if room is not None:
            self._seats.renew(room, handoff.user.key)
        return room

    def _giveUp(self, digest: bytes, proxy: User) -> None:
        self._expected.pop(digest, None)
        self._forget(proxy)

    def _turnAway(self, digest: bytes, refusal: Refusal) -> None:
        expected = self._expected[digest]
        expected.refusal = refusal
        self._letGo(expected)

    def _letGo(self, expected: Expected) -> None:
        """Frees the seat and the name now, and not when the ticket runs out."""
        summary = expected.handoff.user
        self._forget(expected.proxy)
        if expected.room is not None:
            self._seats.release(expected.room.id, summary.key)
        self._node.messenger.tell(summary.node, self._departures.giveUpOn, summary.id)

    def _checkEntry(self, summary: UserSummary, role: Role, ifTaken: Refusal) -> None:
        self._zone.features.checkEntry(summary.key, role, summary.address)
        if self._zone.users.hasPerson(summary.name) or self._zone.public.userByKey(summary.key):
            raise ifTaken

    def arrive(
        self, registry: SessionRegistry, expected: Expected, link: Link, id: int, token: Token, seen: int | None
    ) -> RequestDispatcher:
        """Makes the session of a client that has shown its ticket, and goes on with the request that moved it."""
        handoff = expected.handoff
        if expected.refusal is not None:
            raise expected.refusal
        try:
            self._checkEntry(handoff.user, expected.proxy.role, noSession())
        except Refusal:
            self._letGo(expected)
            raise
        dispatcher = RequestDispatcher.restored(registry, self._zone, expected.ticket, handoff.lastRequest)
        dispatcher.lastBegun, session = handoff.lastRequest, dispatcher.session
        session.address = link.address
        user = self._logIn(session, expected)
        session.begin(link, self._zone.runtime.world)
        dispatcher.attachLink(link, id, token, seen)
        # The ticket is spent, whether or not the answer gets through.
        expected.ticket.confirm()
        pending, refusal = handoff.request or PendingRequest(None), None
        try:
            self._settle(user, expected)
        except Refusal as error:
            refusal = error
        if pending.again is None:
            dispatcher.send(pending.id, pending.result, refusal)
        else:
            command, arguments, ext = pending.again
            request = requests.JoinMe() if command is None else requests.Call(command, arguments, None, ext)
            session.queue.push(partial(dispatcher.begin, pending.id, request, 0))
        return dispatcher

    def _logIn(self, session: Session, expected: Expected) -> User:
        handoff = expected.handoff
        user = User(handoff.user.id, handoff.user.name, handoff.user.key, session, role=expected.proxy.role)
        user.variables = handoff.variables
        self._departures.forgetName(user.name)
        self._zone.logins.add(user)
        self._setContacts(user.key, expected.contacts, handoff.blocks)
        return user

    def _settle(self, user: User, expected: Expected) -> None:
        """Raises if the room that the user has come for has closed."""
        zone, handoff = self._zone, expected.handoff
        session = expected.proxy.session
        assert isinstance(session, _KeepingSession)
        for group in zone.rooms.listing.watchedBy(expected.proxy):
            zone.rooms.listing.watch(user, group)
        for notice in session.kept:
            user.session.post(notice) if isinstance(notice, KeptEvent) else user.session.send(notice)
        session.kept.clear()
        self._forget(expected.proxy)
        if handoff.queue is not None and (queues := zone.features.get(Queues)) is not None:
            queues.add(user, *handoff.queue)
        for part in zone.features:
            if part.name in handoff.features:
                part.unpackUser(user, handoff.features[part.name])
        for copy in filter(None, map(zone.public.findRoom, handoff.copies)):
            if isOnEveryNode(copy) and copy is not expected.room:
                self._enterCopy(user, copy)
        if (room := expected.room) is not None:
            seat = self._seats.take(room, user.key)
            zone.rooms.checkExists(room)
            if seat is None:
                raise unavailable()
            zone.rooms.enter(user, room, seat)

    def _enterCopy(self, user: User, copy: Room) -> None:
        try:
            # A configured room has the same password on every node, and the user has given that.
            self._zone.rooms.join(
                user, copy, leave=False, password=copy.password if copy.isConfigured else None, asker="client"
            )
        except Refusal as refusal:
            deliver(Failure(None, refusal.code, f"{refusal.message} You are no longer in it."), (user,))

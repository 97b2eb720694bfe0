"""Takes in users whom other nodes hand over."""

from functools import partial
from typing import Any

import attrs
import msgspec

from ...core import requests
from ...core.messages.notices import Failure
from ...core.messages.stream import Link
from ...core.model import Room, Session, User, deliver
from ...core.refusal import Refusal
from ...core.seating import freeSeat
from ...core.tickets import Ticket, Token, noSession
from ...features.friends.feature import Contacts, Friends
from ...features.matchmaking.queues import Queues
from ...features.moderation.enforcer import Enforcer
from ...features.moderation.sanctions import Sanction
from ...features.nodes import UserSummary
from ...runtime.zone import RunningZone
from ...sessions.dispatcher import RequestDispatcher
from ...sessions.registry import SessionRegistry
from ..errors import unavailable
from ..membership.messenger import remote
from ..membership.node import Node
from ..mobility import Move, hasTwins
from .departures import Departures
from .intransit import UsersInTransit
from .seats import HeldSeats


class PendingRequest(msgspec.Struct):
    """The request during which the user has moved. It is either answered or, with `again`, run anew."""

    id: int | None
    result: Any = None
    again: tuple[str | None, Any, str | None] | None = None
    """A command, its arguments and its extension. The command None stands for joinMe."""


class HandoffState(msgspec.Struct, kw_only=True):
    """All that a user takes along to another node."""

    user: UserSummary
    lastRequest: int
    request: PendingRequest | None = msgspec.field(name="errand")
    roomId: int | None
    twins: list[str]
    variables: dict[str, Any]
    watches: list[str | None]
    blocks: dict[str, str]
    mute: Sanction | None
    queue: tuple[str, float, float] | None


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


class Arrivals:
    def __init__(
        self,
        node: Node,
        zone: RunningZone,
        seats: HeldSeats,
        inTransit: UsersInTransit,
        departures: Departures,
        expected: dict[bytes, Expected],
    ) -> None:
        """`expected` is shared by the node's zones, and keyed by the digest of the ticket."""
        self._node, self._zone, self._expected = node, zone, expected
        self._seats, self._inTransit, self._departures = seats, inTransit, departures
        node.messenger.serve(self, zone.name)

    def pack(self, user: User, move: Move, lastRequest: int, request: PendingRequest | None) -> HandoffState:
        """On the node that the user is leaving."""
        zone, features = self._zone, self._zone.features
        friends, queues = features.get(Friends), features.get(Queues)
        return HandoffState(
            user=UserSummary.of(user, self._node.id),
            lastRequest=lastRequest,
            request=request,
            roomId=move.roomId,
            twins=[room.name for room in user.rooms if room is not move.leaving and hasTwins(room)],
            variables=dict(user.variables),
            watches=list(zone.rooms.listing.watchedBy(user)),
            blocks=friends.passingBlocks.get(user.key, {}) if friends else {},
            mute=features.need(Enforcer).sanctions.find("mute", user.key),
            queue=queues.placeOf(user) if queues else None,
        )

    @remote("Arrivals.expect")
    async def expect(self, handoff: HandoffState) -> str:
        """Gives the ticket."""
        zone, summary, world = self._zone, handoff.user, self._zone.runtime.world
        ticket, token = Ticket.issue(world.entropy)
        proxy = self._inTransit.proxyFor(summary, ticket, partial(self._turnAway, ticket.digest))
        friends = zone.features.get(Friends)
        # Before the first await, so that a message which lifts the mute is not undone.
        if handoff.mute is not None and not handoff.mute.isLasting:
            zone.features.need(Enforcer).sanctions.remember(handoff.mute)
        try:
            await self._inTransit.watchRooms(proxy, handoff.watches)
            contacts = await friends.read(summary.key) if friends and summary.role != "guest" else None
            room = self._reserve(handoff)
        except BaseException:
            self._inTransit.forget(proxy)
            raise
        self._inTransit.listen(proxy, contacts, handoff.blocks)
        self._expected[ticket.digest] = Expected(self, ticket, handoff, room, contacts, proxy)
        world.clock.callLater(self._node.options.ticketLifetime, self._giveUp, ticket.digest, proxy)
        return token

    def _reserve(self, handoff: HandoffState) -> Room | None:
        zone = self._zone
        state, hasReason = self._node.me.state, handoff.request is not None or handoff.roomId is not None
        if not zone.isListed or state == "stopping" or (state != "ready" and not hasReason):
            raise unavailable()
        self._check(handoff.user)
        room = None if handoff.roomId is None else zone.rooms.find(handoff.roomId)
        if room is not None:
            self._seats.renew(room, handoff.user.key)
        return room

    def _giveUp(self, digest: bytes, proxy: User) -> None:
        self._expected.pop(digest, None)
        self._inTransit.forget(proxy)

    def _turnAway(self, digest: bytes, refusal: Refusal) -> None:
        expected = self._expected[digest]
        expected.refusal = refusal
        self._letGo(expected)

    def _letGo(self, expected: Expected) -> None:
        """Frees the seat and the name now, and not when the ticket runs out."""
        summary = expected.handoff.user
        self._inTransit.forget(expected.proxy)
        if expected.room is not None:
            self._seats.release(expected.room.id, summary.key)
        self._node.messenger.tell(summary.node, self._departures.giveUpOn, summary.id)

    def _check(self, summary: UserSummary) -> None:
        zone = self._zone
        zone.logins.checkSpace(summary.address)
        zone.features.checkEntry(summary.key, summary.role, summary.address)
        if zone.users.hasPerson(summary.name) or zone.public.userByKey(summary.key):
            raise Refusal("nameTaken", f"The name {summary.name} is taken on that room's node.")

    def arrive(
        self, registry: SessionRegistry, expected: Expected, link: Link, id: int, token: Token, seen: int | None
    ) -> RequestDispatcher:
        """Makes the session of a client that has shown its ticket, and goes on with the request that moved it."""
        self._checkStillWelcome(expected)
        handoff = expected.handoff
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

    def _checkStillWelcome(self, expected: Expected) -> None:
        summary = expected.handoff.user
        if expected.refusal is not None:
            raise expected.refusal
        try:
            self._zone.features.checkEntry(summary.key, expected.proxy.role, summary.address)
            if self._zone.users.hasPerson(summary.name) or self._zone.public.userByKey(summary.key):
                raise noSession()
        except Refusal:
            self._letGo(expected)
            raise

    def _logIn(self, session: Session, expected: Expected) -> User:
        handoff, features = expected.handoff, self._zone.features
        user = User(handoff.user.id, handoff.user.name, handoff.user.key, session, role=expected.proxy.role)
        user.variables = handoff.variables
        self._departures.forgetName(user.name)
        self._zone.logins.add(user)
        if (friends := features.get(Friends)) is not None:
            friends.remember(user.key, friends.contactsOf(user.key) or expected.contacts)
            friends.passingBlocks[user.key] = handoff.blocks
        return user

    def _settle(self, user: User, expected: Expected) -> None:
        """Raises if the room that the user has come for has closed."""
        zone, handoff = self._zone, expected.handoff
        self._inTransit.handOver(expected.proxy, user)
        if handoff.queue is not None and (queues := zone.features.get(Queues)) is not None:
            queues.add(user, *handoff.queue)
        for twin in filter(None, map(zone.public.findRoom, handoff.twins)):
            if hasTwins(twin) and twin is not expected.room:
                self._enterTwin(user, twin)
        if (room := expected.room) is not None:
            seat = self._seats.take(room, user.key)
            zone.rooms.checkExists(room)
            if seat is None:
                raise unavailable()
            zone.rooms.enter(user, room, seat)

    def _enterTwin(self, user: User, twin: Room) -> None:
        rooms = self._zone.rooms
        try:
            # A configured room has the same password on every node, and the user has given that.
            rooms.checkEntry(user, twin, twin.password if twin.isConfigured else None, "client")
            rooms.enter(user, twin, freeSeat(twin, user.key, asSpectator=False))
        except Refusal as refusal:
            deliver(Failure(None, refusal.code, f"{refusal.message} You are no longer in it."), (user,))

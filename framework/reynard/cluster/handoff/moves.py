"""Sends users to other nodes.

The other node first holds the seat, which it may refuse, and nothing has changed. Then, between two of the client's
requests, it is told all about the user and gives a ticket. Only with that in hand does the user leave this node.
"""

from functools import partial
from typing import TYPE_CHECKING, Any

import attrs

from ...core.refusal import Refusal
from ...core.room import Room
from ...core.user import User
from ..directory.summaries import UserSummary
from ..errors import unavailable
from ..membership.node import Peer
from .seats import Asker

if TYPE_CHECKING:
    from ..zone import SharedZone


def canMove(user: User) -> bool:
    """Bots and SmartFoxServer clients have no ticket."""
    return user.session.ticket is not None


def hasTwins(room: Room) -> bool:
    """Whether other nodes have a room that stands for this one, so that a user can go on being in it there."""
    return (room.isConfigured or room.isLimbo) and not room.isGame


@attrs.frozen
class Move:
    node: str
    roomId: int | None = None
    leaving: Room | None = None
    isAsked: bool = False
    """Whether the client's present request waits for it."""


class Elsewhere(Refusal):
    """Ends a handler, so that its request can begin again on another node."""

    def __init__(self, user: User, move: Move) -> None:
        super().__init__("roomElsewhere", "That room is on another node.")
        self.user, self.move = user, move


class SeatsElsewhere(Refusal):
    """Ends a login, so that it can begin again on the node where the account has its seats."""

    def __init__(self, peer: Peer) -> None:
        super().__init__("roomElsewhere", "That account is playing on another node.")
        self.peer = peer


class Moves:
    def __init__(self, zone: "SharedZone") -> None:
        self._zone = zone
        self.pending: dict[User, Move] = {}

    def check(self, user: User, leaving: Room | None) -> None:
        self._zone.rooms.checkPresent(user)
        if not canMove(user):
            raise Refusal("roomElsewhere", "That room is on another node, to which this client cannot move.")
        for room in user.rooms:
            if room is not leaving and not hasTwins(room):
                raise Refusal("roomElsewhere", f"That room is on another node. Leave {room.name} first.")
        # A ticket would run out long before the time that somebody who is away has to come back.
        if user in self.pending or user.isAway:
            raise unavailable()

    def isFreeToGo(self, user: User, leaving: Room | None) -> bool:
        try:
            self.check(user, leaving)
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
    ) -> dict[str, Any]:
        """Returns once the seat is held. Gives the room's description."""
        assert move.roomId is not None
        zone, node = self._zone, self._zone.node
        self.check(user, move.leaving)
        seeker = UserSummary.of(user, node.id), dict(user.variables)
        description: dict[str, Any] = await node.messenger.ask(
            move.node, zone.seats.hold, *seeker, move.roomId, password, asSpectator, asker
        )
        self.begin(user, move)
        return description

    def begin(self, user: User, move: Move) -> None:
        try:
            self.check(user, move.leaving)
        except Refusal:
            self.abandon(user, move)
            raise
        self.pending[user] = move
        user.session.queue.pushUrgent(partial(self._carryOut, user))

    def abandon(self, user: User, move: Move) -> None:
        if move.roomId is not None:
            self._zone.node.messenger.tell(move.node, self._zone.seats.release, move.roomId, user.key)

    def _carryOut(self, user: User) -> None:
        """Unless the end of a request has done so."""
        move, dispatcher = self.pending.pop(user, None), self._zone.registry.dispatcherOf(user)
        if move is not None and dispatcher is not None:
            dispatcher.depart(move)
            return
        if move is not None:
            self.abandon(user, move)
        user.session.queue.release()

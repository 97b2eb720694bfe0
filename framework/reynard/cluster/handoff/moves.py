"""Sends users to other nodes.

The other node first holds the seat, which it may refuse, and nothing has changed. Then, between two of the client's
requests, it is told all about the user and gives a ticket. Only with that in hand does the user leave this node.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from ...core.admission import Asker
from ...core.model import Room, User
from ...core.refusal import Refusal
from ...features.nodes import UserSummary
from ..errors import unavailable
from ..membership.node import Node
from ..mobility import Move, canMove, hasTwins
from .seats import HeldSeats

__all__ = ["Move", "Moves", "canMove"]


class Moves:
    def __init__(
        self, node: Node, seats: HeldSeats, checkPresent: Callable[[User], None], depart: Callable[[User, Move], bool]
    ) -> None:
        """`depart` takes over the user's queue and hands the user over. It gives False if their session has ended."""
        self._node, self._seats, self._checkPresent, self._depart = node, seats, checkPresent, depart
        self.pending: dict[User, Move] = {}

    def check(self, user: User, leaving: Room | None) -> None:
        self._checkPresent(user)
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
        node = self._node
        self.check(user, move.leaving)
        seeker = UserSummary.of(user, node.id), dict(user.variables)
        description: dict[str, Any] = await node.messenger.ask(
            move.node, self._seats.hold, *seeker, move.roomId, password, asSpectator, asker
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
            self._node.messenger.tell(move.node, self._seats.release, move.roomId, user.key)

    def _carryOut(self, user: User) -> None:
        """Unless the user's request, when it ended, has taken the move along."""
        if (move := self.pending.pop(user, None)) is not None:
            if self._depart(user, move):
                return
            self.abandon(user, move)
        user.session.queue.release()

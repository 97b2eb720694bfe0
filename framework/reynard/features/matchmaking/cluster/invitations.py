"""An invitation lives on its room's node. The recipient's node remembers which node that is, and what it said."""

from typing import Any, NamedTuple

from ....cluster.directory.users import nodeOf
from ....cluster.handoff.moves import Move
from ....cluster.zone import SharedZone
from ....core import events
from ....core.model import Room, User
from ...feature import tell
from ...friends.feature import Friends
from ...nodes import UserSummary, remote
from .. import requests
from ..invitations import Invitation, Invitations


class _RemoteInvitation(NamedTuple):
    node: str
    shape: dict[str, Any]
    deadline: float


class ClusterInvitations(Invitations):
    zone: SharedZone
    _fromElsewhere: dict[int, dict[int, _RemoteInvitation]]
    """By the recipient's id and its own."""

    def __init__(self, zone: SharedZone, options: Any) -> None:
        super().__init__(zone, options)
        self.node, self.messenger = zone.node, zone.node.messenger
        self._fromElsewhere = {}
        self._ids = iter(self.world.userIds.take, None)

    def send(self, sender: User, recipient: User, room: Room) -> dict[str, Any]:
        return (
            super().send(sender, recipient, room) if nodeOf(recipient) is None else self._send(sender, recipient, room)
        )

    def _deliver(self, invitation: Invitation, shape: dict[str, Any]) -> None:
        if (node := nodeOf(invitation.recipient)) is None:
            super()._deliver(invitation, shape)
        else:
            sender = UserSummary.of(invitation.sender, self.node.id)
            self.messenger.tell(node, self.invited, invitation.recipient.id, sender, shape)

    @remote("SharedInvitations.invited")
    def invited(self, recipientId: int, sender: UserSummary, shape: dict[str, Any]) -> None:
        user, friends = self.zone.public.findUser(recipientId), self.zone.features.get(Friends)
        if user is None:
            # They have left, or are moving, which ends every invitation.
            recipient = UserSummary(self.node.id, recipientId)
            self.messenger.tell(sender.node, self.decline, recipient, shape["id"], "cancelled")
        elif not (friends and friends.hasBlocked(user, self.zone.people.proxyFor(sender))):
            deadline = self.world.clock.monotonic() + shape["seconds"]
            self._fromElsewhere.setdefault(user.id, {})[shape["id"]] = _RemoteInvitation(sender.node, shape, deadline)
            # In case its node never says so.
            self.world.clock.callLater(shape["seconds"] + 1, self.ended, user.id, shape["id"], "expired")
            tell(user, "invitation", shape)

    def remind(self, user: User) -> None:
        super().remind(user)
        for _, shape, deadline in self._fromElsewhere.get(user.id, {}).values():
            tell(user, "invitation", {**shape, "seconds": max(0, deadline - self.world.clock.monotonic())})

    def _tellEnd(self, user: User, id: int, outcome: str) -> None:
        if (node := nodeOf(user)) is None:
            super()._tellEnd(user, id, outcome)
        else:
            self.messenger.tell(node, self.ended, user.id, id, outcome)

    @remote("SharedInvitations.ended")
    def ended(self, recipientId: int, id: int, outcome: str) -> None:
        if self._fromElsewhere.get(recipientId, {}).pop(id, None) is not None:
            tell(self.zone.public.findUser(recipientId), "invitationEnded", {"id": id, "outcome": outcome})

    def handleEvent(self, event: events.Event) -> None:
        super().handleEvent(event)
        if isinstance(event, events.UserLost | events.LogOut):
            for id, (node, _, _) in self._fromElsewhere.pop(event.user.id, {}).items():
                self.messenger.tell(node, self.decline, UserSummary.of(event.user, self.node.id), id, "cancelled")

    async def _answerInvitation(self, user: User, request: requests.AnswerInvitation) -> dict[str, Any] | None:
        if (invitation := self._fromElsewhere.get(user.id, {}).get(request.id)) is None:
            return await super()._answerInvitation(user, request)
        node, summary = invitation.node, UserSummary.of(user, self.node.id)
        if not request.accept:
            await self.messenger.ask(node, self.decline, summary, request.id, "declined")
            return None
        self.zone.moves.check(user, user.room)
        room: dict[str, Any] = await self.messenger.ask(
            node, self.accept, summary, dict(user.variables), request.id, request.asSpectator
        )
        self.zone.moves.begin(user, Move(node, room["id"], user.room, isAsked=True))
        return room

    @remote("SharedInvitations.turnDown")
    def decline(self, summary: UserSummary, id: int, outcome: str) -> None:
        self._end(self._received(self.zone.people.proxyFor(summary), id), outcome)

    @remote("SharedInvitations.accept")
    async def accept(
        self, summary: UserSummary, variables: dict[str, Any], id: int, asSpectator: bool
    ) -> dict[str, Any]:
        invitation = self._received(self.zone.people.proxyFor(summary), id)
        room = invitation.room
        self.checkStillValid(invitation, self.zone.people.proxyFor(summary))
        description = await self.zone.seats.hold(summary, variables, room.id, room.password, asSpectator, "invited")
        if id in self._of.get(summary.id, ()):
            self._end(invitation, "accepted")
        return description

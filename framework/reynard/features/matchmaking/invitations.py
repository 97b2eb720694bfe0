"""Invitations to a room, which stand in for its password.

An invitation lives on its room's node. The recipient's node, which may be the same, remembers what they were told.
"""

from functools import partial
from typing import Any, NamedTuple

import attrs

from ...core import events
from ...core.admission import isRunBy
from ...core.clock import Cancellable
from ...core.messages.descriptions import describeRoom, describeUser
from ...core.model import Room, User
from ...core.refusal import Refusal
from ..feature import Feature, FeatureZone, answers, tell
from ..nodes import Move, UserSummary, remote
from . import requests
from .options import MatchOptions


@attrs.define(eq=False)
class Invitation:
    id: int
    sender: User
    recipient: User
    room: Room | None
    """None for one that only asks a question, as SmartFoxServer 2X clients do among themselves."""
    expiry: Cancellable
    reply: dict[str, Any] = attrs.Factory(dict)
    """More for the sender's `invitationEnded`."""


class _Received(NamedTuple):
    node: str
    shape: dict[str, Any]
    deadline: float


class Invitations(Feature[MatchOptions]):
    name = "invitations"

    def __init__(self, zone: FeatureZone, options: MatchOptions) -> None:
        super().__init__(zone, options)
        self._nodes, self._ids = zone.otherNodes, zone.otherNodes.numbers()
        self._of: dict[int, dict[int, Invitation]] = {}
        """Those to this node's rooms, by the id of their sender and by that of their recipient."""
        self._received: dict[int, dict[int, _Received]] = {}
        """What this node's users have been told, by the user's id."""

    def close(self) -> None:
        while self._of:
            self._end(next(iter(next(iter(self._of.values())).values())), "cancelled")

    def handleEvent(self, event: events.Event) -> None:
        if isinstance(event, events.UserExit | events.UserLost | events.LogOut):
            for each in list(self._of.get(event.user.id, {}).values()):
                if not isinstance(event, events.UserExit) or (each.sender, each.room) == (event.user, event.room):
                    self._end(each, "cancelled")
        if isinstance(event, events.UserLost | events.LogOut):
            for id, (node, _, _) in self._received.pop(event.user.id, {}).items():
                self._nodes.tell(node, self._decline, UserSummary.of(event.user, self._nodes.id), id, "cancelled")

    def invite(
        self, user: User, recipient: User, room: Room | None, seconds: float | None, more: dict[str, Any]
    ) -> dict[str, Any]:
        """At a client's wish."""
        _checkInviter(user, room)
        self.zone.features.checkSpeech(user)
        return self.send(user, recipient, room, seconds, more)

    def send(
        self,
        sender: User,
        recipient: User,
        room: Room | None,
        seconds: float | None = None,
        more: dict[str, Any] | None = None,
    ) -> dict[str, Any]:
        """`seconds` can shorten its life. `more` is added to what the recipient is told."""
        if (node := self._nodes.nodeOf(recipient)) == self._nodes.id:
            self.zone.rooms.checkPresent(recipient)
        if room is not None:
            self.zone.rooms.checkInside(sender, room)
            if recipient in room:
                raise Refusal("alreadyInRoom", f"{recipient.name} is in {room.name} already.")
        else:
            self.zone.rooms.checkPresent(sender)
            if recipient is sender:
                raise Refusal("badRequest", "That is you.")
        sent = [each for each in self._of.get(sender.id, {}).values() if each.sender is sender]
        if any((each.recipient.id, each.room) == (recipient.id, room) for each in sent):
            raise Refusal("alreadyInvited", f"{recipient.name} has been invited already.")
        if len(sent) >= self.world.limits.maxInvitations:
            raise Refusal("tooManyInvitations", f"You can have at most {len(sent)} invitations open.")
        longest, id = self.options.invitationLifetime, next(self._ids)
        seconds = seconds if seconds and 0 < seconds < longest else longest
        expiry = self.world.clock.callLater(seconds, lambda: self._end(invitation, "expired"))
        invitation = Invitation(id, sender, recipient, room, expiry)
        for user in (sender, recipient):
            self._of.setdefault(user.id, {})[id] = invitation
        shape = {"id": id, "user": describeUser(sender), "room": room and describeRoom(room), "seconds": seconds}
        shape |= more or {}
        self._nodes.tell(node, self._invited, recipient.id, UserSummary.of(sender, self._nodes.id), shape)
        return shape

    @remote("SharedInvitations.invited")
    def _invited(self, recipientId: int, sender: UserSummary, shape: dict[str, Any]) -> None:
        """One from somebody who is blocked expires unseen, so that the sender cannot tell."""
        if (user := self.zone.public.findUser(recipientId)) is None:
            # They have left, or are moving, which ends every invitation.
            self._nodes.tell(
                sender.node, self._decline, UserSummary(self._nodes.id, recipientId), shape["id"], "cancelled"
            )
        elif not self.zone.features.hasBlocked(user.key, sender.key):
            deadline = self.world.clock.monotonic() + shape["seconds"]
            self._received.setdefault(user.id, {})[shape["id"]] = _Received(sender.node, shape, deadline)
            if sender.node != self._nodes.id:
                # In case that node never says so.
                self.world.clock.callLater(shape["seconds"] + 1, self._ended, user.id, shape["id"], "expired")
            tell(user, "invitation", shape)

    def remind(self, user: User) -> None:
        for _, shape, deadline in self._received.get(user.id, {}).values():
            if shape["room"] is None:
                continue
            if (room := self.zone.public.findRoom(shape["room"]["id"])) is not None:
                shape = shape | {"room": describeRoom(room)}
            tell(user, "invitation", shape | {"seconds": max(0, deadline - self.world.clock.monotonic())})

    def _end(self, invitation: Invitation, outcome: str) -> None:
        id, recipient = invitation.id, invitation.recipient
        invitation.expiry.cancel()
        for user in (invitation.sender, recipient):
            del self._of[user.id][id]
            if not self._of[user.id]:
                del self._of[user.id]
        reply = invitation.reply if outcome in ("accepted", "declined") else {}
        tell(invitation.sender, "invitationEnded", {"id": id, "outcome": outcome, **reply})
        self._nodes.tell(self._nodes.nodeOf(recipient), self._ended, recipient.id, id, outcome)

    @remote("SharedInvitations.ended")
    def _ended(self, recipientId: int, id: int, outcome: str) -> None:
        if self._received.get(recipientId, {}).pop(id, None) is not None:
            tell(self.zone.public.findUser(recipientId), "invitationEnded", {"id": id, "outcome": outcome})

    def _find(self, recipientId: int, id: int) -> Invitation:
        invitation = self._of.get(recipientId, {}).get(id)
        if invitation is None or invitation.recipient.id != recipientId:
            raise _noSuchInvitation()
        return invitation

    def addToOutcome(self, recipient: User, id: int, more: dict[str, Any]) -> None:
        """For a sender on this node."""
        if id in self._received.get(recipient.id, ()) and id in self._of.get(recipient.id, ()):
            self._find(recipient.id, id).reply = more

    def _checkStillValid(self, invitation: Invitation, recipient: User) -> None:
        """Only those who run a room can invite past its lock, or past a kick."""
        assert invitation.room is not None
        _checkInviter(invitation.sender, invitation.room)
        if not isRunBy(invitation.room, invitation.sender):
            self.zone.rooms.kicks.check(recipient, invitation.room)

    @answers(requests.Invite)
    async def _invite(self, user: User, request: requests.Invite) -> dict[str, Any]:
        room, recipient = self.zone.rooms.joined(user, request.room), await self.locateUser(request.name)
        return self.invite(user, recipient, room, None, {})

    @answers(requests.AnswerInvitation)
    async def _answerInvitation(self, user: User, request: requests.AnswerInvitation) -> dict[str, Any] | None:
        zone, nodes, id = self.zone, self._nodes, request.id
        if id not in self._received.get(user.id, ()):
            raise _noSuchInvitation()
        (node, shape, _), summary = self._received[user.id][id], UserSummary.of(user, nodes.id)
        if not request.accept or shape["room"] is None:
            await nodes.ask(node, self._decline, summary, id, "accepted" if request.accept else "declined")
            return None
        if node != nodes.id:
            hold = partial(nodes.ask, node, self._holdSeat, summary, dict(user.variables), id, request.asSpectator)
            return await zone.moves.toHeldSeat(user, Move(node, shape["room"]["id"], user.room, isAsked=True), hold)
        room = self._find(user.id, id).room
        assert room is not None
        await zone.vetJoin(user, room, request.asSpectator)
        self._checkStillValid(invitation := self._find(user.id, id), user)
        zone.rooms.join(user, room, password=room.password, asSpectator=request.asSpectator, asker="invited")
        self._end(invitation, "accepted")
        return describeRoom(room)

    @remote("SharedInvitations.turnDown")
    def _decline(self, summary: UserSummary, id: int, outcome: str) -> None:
        self._end(self._find(summary.id, id), outcome)

    @remote("SharedInvitations.accept")
    async def _holdSeat(
        self, summary: UserSummary, variables: dict[str, Any], id: int, asSpectator: bool
    ) -> dict[str, Any]:
        invitation, user = self._find(summary.id, id), self.zone.remoteUsers.proxyFor(summary)
        user.variables, room = variables, invitation.room
        assert room is not None
        self._checkStillValid(invitation, user)
        description = await self.zone.moves.holdSeat(user, room, room.password, asSpectator, "invited")
        if id in self._of.get(user.id, ()):
            self._end(invitation, "accepted")
        return description


def _noSuchInvitation() -> Refusal:
    return Refusal("noSuchInvitation", "That invitation has ended.")


def _checkInviter(sender: User, room: Room | None) -> None:
    if room is not None and room.isLocked and not isRunBy(room, sender):
        raise Refusal("roomLocked", f"{room.name} is locked, so only its owner can invite.")

"""Invitations to a room, which stand in for its password."""

import itertools
from collections.abc import Iterator
from typing import Any

import attrs

from ...core import events
from ...core.clock import Cancellable
from ...core.messages.descriptions import describeRoom, describeUser
from ...core.model import Room, User
from ...core.refusal import Refusal
from ..feature import Feature, FeatureZone, answers, tell
from ..friends.feature import Friends
from . import requests
from .options import MatchOptions


@attrs.define(eq=False)
class Invitation:
    id: int
    sender: User
    recipient: User
    room: Room
    isDelivered: bool
    """False if the recipient has blocked the sender. It then expires unseen, so that the sender cannot tell."""
    expiry: Cancellable
    deadline: float


class Invitations(Feature[MatchOptions]):
    name = "invitations"

    def __init__(self, zone: FeatureZone, options: MatchOptions) -> None:
        super().__init__(zone, options)
        self._ids: Iterator[int] = itertools.count(1)
        self._of: dict[int, dict[int, Invitation]] = {}
        """Those that each user has sent or received, by the user's id."""

    def close(self) -> None:
        while self._of:
            self._end(next(iter(next(iter(self._of.values())).values())), "cancelled")

    def handleEvent(self, event: events.Event) -> None:
        if isinstance(event, events.UserExit | events.UserLost | events.LogOut):
            for each in list(self._of.get(event.user.id, {}).values()):
                if not isinstance(event, events.UserExit) or (each.sender, each.room) == (event.user, event.room):
                    self._end(each, "cancelled")

    def send(self, sender: User, recipient: User, room: Room) -> dict[str, Any]:
        self.zone.rooms.checkPresent(recipient)
        return self._send(sender, recipient, room)

    def _send(self, sender: User, recipient: User, room: Room) -> dict[str, Any]:
        self.zone.rooms.checkInside(sender, room)
        if recipient in room:
            raise Refusal("alreadyInRoom", f"{recipient.name} is in {room.name} already.")
        sent = [each for each in self._of.get(sender.id, {}).values() if each.sender is sender]
        if any((each.recipient.id, each.room) == (recipient.id, room) for each in sent):
            raise Refusal("alreadyInvited", f"{recipient.name} has been invited already.")
        if len(sent) >= self.world.limits.maxInvitations:
            raise Refusal("tooManyInvitations", f"You can have at most {len(sent)} invitations open.")
        friends, seconds, id = self.zone.features.get(Friends), self.options.invitationLifetime, next(self._ids)
        isDelivered = friends is None or not friends.hasBlocked(recipient, sender)
        expiry = self.world.clock.callLater(seconds, lambda: self._end(invitation, "expired"))
        invitation = Invitation(
            id, sender, recipient, room, isDelivered, expiry, self.world.clock.monotonic() + seconds
        )
        for user in (sender, recipient):
            self._of.setdefault(user.id, {})[id] = invitation
        shape = _describe(invitation, seconds)
        if isDelivered:
            self._deliver(invitation, shape)
        return shape

    def remind(self, user: User) -> None:
        for each in self._of.get(user.id, {}).values():
            if each.recipient.id == user.id and each.isDelivered:
                tell(user, "invitation", _describe(each, each.deadline - self.world.clock.monotonic()))

    def _deliver(self, invitation: Invitation, shape: dict[str, Any]) -> None:
        tell(invitation.recipient, "invitation", shape)

    def _tellEnd(self, user: User, id: int, outcome: str) -> None:
        tell(user, "invitationEnded", {"id": id, "outcome": outcome})

    def _end(self, invitation: Invitation, outcome: str) -> None:
        invitation.expiry.cancel()
        for user in (invitation.sender, invitation.recipient):
            del self._of[user.id][invitation.id]
            if not self._of[user.id]:
                del self._of[user.id]
            if user is invitation.sender or invitation.isDelivered:
                self._tellEnd(user, invitation.id, outcome)

    def _received(self, user: User, id: int) -> Invitation:
        invitation = self._of.get(user.id, {}).get(id)
        if invitation is None or invitation.recipient.id != user.id or not invitation.isDelivered:
            raise Refusal("noSuchInvitation", "That invitation has ended.")
        return invitation

    def checkStillValid(self, invitation: Invitation, recipient: User) -> None:
        """Only those who run a room can invite past its lock, or past a kick."""
        checkInviter(invitation.sender, invitation.room)
        if not invitation.room.isRunBy(invitation.sender):
            self.zone.rooms.kicks.check(recipient, invitation.room)

    @answers(requests.Invite)
    async def _invite(self, user: User, request: requests.Invite) -> dict[str, Any]:
        room, recipient = self.zone.rooms.joined(user, request.room), await self.locateUser(request.name)
        checkInviter(user, room)
        self.zone.features.checkSpeech(user)
        return self.send(user, recipient, room)

    @answers(requests.AnswerInvitation)
    async def _answerInvitation(self, user: User, request: requests.AnswerInvitation) -> dict[str, Any] | None:
        invitation = self._received(user, request.id)
        room = invitation.room
        if request.accept:
            self.zone.checkSeating(room)
            await self.zone.vetJoin(user, room, request.asSpectator)
            self.checkStillValid(self._received(user, request.id), user)
            self.zone.rooms.join(user, room, password=room.password, asSpectator=request.asSpectator)
        self._end(invitation, "accepted" if request.accept else "declined")
        return describeRoom(room) if request.accept else None


def _describe(invitation: Invitation, seconds: float) -> dict[str, Any]:
    sender, room = describeUser(invitation.sender), describeRoom(invitation.room)
    return {"id": invitation.id, "user": sender, "room": room, "seconds": seconds}


def checkInviter(sender: User, room: Room) -> None:
    if room.isLocked and not room.isRunBy(sender):
        raise Refusal("roomLocked", f"{room.name} is locked, so only its owner can invite.")

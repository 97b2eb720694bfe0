"""Translates invitations to and from those of the feature `matchmaking`. A 2X client's need not be to a room."""

from collections.abc import Iterable
from typing import Any, ClassVar

from ...core.messages.chat import checkObject
from ...core.messages.descriptions import describeUser
from ...core.messages.notices import CoreEvent
from ...core.model import Room, User
from ...core.refusal import Refusal
from ...features.feature import present
from ...features.matchmaking import requests
from ...features.matchmaking.invitations import Invitations
from ...runtime.zone import RunningZone
from ...sessions.protocolrequest import ProtocolRequest
from ..smartfox import Data
from . import shapes
from .client import Client, clientOf
from .parameters import read
from .shapes import Id
from .values import Typed

_REPLIES = {"accepted": 0, "declined": 1}
_EXPIRED = 255


def _screened(zone: RunningZone, user: User, params: Data | None) -> Data:
    checkObject(params, zone.runtime.world.limits)
    return {} if params is None else {"params": zone.features.screened(user, params)}


async def _send(request: "Invite | InviteToNothing", zone: RunningZone, user: User, room: Room | None) -> Data:
    zone.features.handlerOf(request)
    recipient = present(await zone.locateUser(request.name))
    if room is None and clientOf(recipient) is None:
        raise Refusal("notAllowed", f"The client of {recipient.name} takes only invitations to a room.")
    more = _screened(zone, user, request.params) | ({"asSpectator": True} if request.asSpectator else {})
    shape = zone.features.need(Invitations).invite(user, recipient, room, request.seconds, more)
    return {"id": shape["id"], "recipient": describeUser(recipient)}


class Invite(requests.Invite, ProtocolRequest, kw_only=True):
    seconds: int | None
    params: Data | None
    asSpectator: bool

    def serve(self, zone: RunningZone, user: User) -> Any:
        return _send(self, zone, user, zone.rooms.joined(user, self.room))


class InviteToNothing(ProtocolRequest):
    standsFor: ClassVar[type] = requests.Invite
    name: str
    seconds: int | None
    params: Data | None
    asSpectator: bool
    room: None = None

    def serve(self, zone: RunningZone, user: User) -> Any:
        return _send(self, zone, user, None)


class AnswerInvitation(requests.AnswerInvitation, ProtocolRequest, kw_only=True):
    params: Data | None

    def serve(self, zone: RunningZone, user: User) -> Any:
        handler = zone.features.handlerOf(self)
        zone.features.need(Invitations).addToOutcome(user, self.id, _screened(zone, user, self.params))
        return handler(user, self)


def sendInvitations(
    client: Client,
    names: Iterable[str],
    room: int | None,
    seconds: int | None,
    params: Data | None,
    asSpectator: bool = False,
) -> None:
    """One after another, so that a long list ends at the first warning for flooding."""
    remaining = iter(dict.fromkeys(names))

    def sendNext() -> None:
        if (name := next(remaining, None)) is not None:
            terms: Data = {"name": name, "seconds": seconds, "params": params, "asSpectator": asSpectator}
            client.submit(InviteToNothing(**terms) if room is None else Invite(room=room, **terms), sent, refused)

    def sent(invitation: Data) -> None:
        client.invitationsSent[invitation["id"]] = invitation["recipient"]
        sendNext()

    def refused(refusal: Refusal) -> None:
        client.sendError("invite", refusal)
        if refusal.code != "flooding":
            sendNext()

    sendNext()


def readInvitees(client: Client, parameters: Data, key: str, kind: type) -> list[str]:
    """Their names. `kind` is `int` where the request gives ids."""
    invitees = read(parameters, key, list[kind], [])  # type: ignore[valid-type]
    if len(invitees) > (limit := client.connection.world.limits.maxInvitations):
        raise Refusal("tooManyInvitations", f"You can have at most {limit} invitations open.")
    # No user has the empty name, so one who has left is refused in their turn.
    return invitees if kind is str else [client.nameOf(id) for id in invitees]


def invite(client: Client, parameters: Data) -> None:
    names = readInvitees(client, parameters, "iu", int)
    sendInvitations(client, names, None, read(parameters, "t", int, None), read(parameters, "p", dict, None))


def inviteToRoom(client: Client, parameters: Data) -> None:
    names, room = readInvitees(client, parameters, "in", str), read(parameters, "r", int)
    seconds, params = read(parameters, "es", int, None), read(parameters, "op", dict, None)
    sendInvitations(client, names, room, seconds, params, read(parameters, "as", bool, False))


def reply(client: Client, parameters: Data) -> None:
    id, accept = read(parameters, "i", int), read(parameters, "r", int) == _REPLIES["accepted"]
    request = AnswerInvitation(id, accept, id in client.invitedToWatch, params=read(parameters, "p", dict, None))
    client.submit(request, None, client.refusing(Id.invitationReply))


def _naming(client: Client, user: Data) -> Data:
    return {"ui": user["id"]} if client.roomWith(user["id"]) is not None else {"u": shapes.user(user, {})}


def invited(client: Client, event: CoreEvent) -> None:
    invitation, room = event.data, event.data["room"]
    if invitation.get("asSpectator"):
        client.invitedToWatch.add(invitation["id"])
    params = invitation.get("params", {"roomId": room["id"], "roomName": room["name"]} if room else {})
    seconds = shapes.short(int(invitation["seconds"]))
    client.send(Id.invitation, ii=invitation["id"], t=seconds, p=params, **_naming(client, invitation["user"]))


def ended(client: Client, event: CoreEvent) -> None:
    client.invitedToWatch.discard(event.data["id"])
    if (recipient := client.invitationsSent.pop(event.data["id"], None)) is not None:
        outcome = Typed("byte", _REPLIES.get(event.data["outcome"], _EXPIRED))
        params = {"p": event.data["params"]} if "params" in event.data else {}
        client.send(Id.invitationReply, ri=outcome, **params, **_naming(client, recipient))

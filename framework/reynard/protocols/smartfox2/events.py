"""Sends the core's events to a 2X client. An event that is not listed has no counterpart."""

from collections.abc import Callable

from ...core.messages.notices import CoreEvent
from ...features.moderation.feature import announcement
from ...transports.interpreted import InterpreterAdapter
from ..smartfox import COMMON_EVENTS
from . import buddies, invitations, shapes
from .client import Client
from .packets import pack
from .shapes import Id, MessageKind
from .values import Typed

_REASONS = {"loginTimeout": 0, "banned": 2}
_KICKED = 1


def _roomList(client: Client, event: CoreEvent) -> None:
    for room in event.data["rooms"]:
        client.announceRoom(room)


def _roomJoined(client: Client, event: CoreEvent) -> None:
    room = event.data
    client.rooms[room["id"]] = room["group"]
    client.joined[room["id"]] = {member["id"] for member in room["users"]}
    users = [shapes.user(member, client.types) for member in room["users"]]
    client.send(Id.joinRoom, r=client.show(room, room["variables"]), ul=users)


def _roomLeft(client: Client, event: CoreEvent) -> None:
    roomId, reason = event.roomId or 0, event.data["reason"]
    client.views.pop(roomId, None)
    if client.joined.pop(roomId, None) is not None and reason != "loggedOut":
        client.send(Id.userLeft, r=roomId, u=client.userId)
        if client.rooms.get(roomId) not in client.groups:
            # The client forgets such a room by itself.
            client.rooms.pop(roomId, None)
    live = client.liveRoom(roomId)
    # No list would say when an unlisted room has gone.
    if reason == "destroyed" or (reason != "loggedOut" and (live is None or not live.isListed)):
        client.dropRoom(roomId)


def _privateMessage(client: Client, event: CoreEvent) -> None:
    if not buddies.showMessage(client, event.data):
        sender = shapes.user(event.data["user"], {})
        client.connection.send(shapes.chatMessage(MessageKind.private, event.data, sd=sender))


def _userSwitched(client: Client, event: CoreEvent) -> None:
    client.sendAbout(event.data, event, shapes.switched)
    client.showStart(event.roomId)


def _userVariables(client: Client, event: CoreEvent) -> None:
    if (userId := event.data["user"]) == client.userId or client.roomWith(userId) is not None:
        client.connection.share(event, shapes.userVariablesChanged, client.types)


def _roomVariables(client: Client, event: CoreEvent) -> None:
    client.connection.share(event, shapes.roomVariablesChanged, client.claimsOf(event.roomId or 0), client.types)


def _loggedOut(client: Client, event: CoreEvent) -> None:
    client.send(Id.logout, zn=client.zoneName)
    client.resetSession()


def _disconnected(client: Client, event: CoreEvent) -> None:
    code = event.data["code"]
    expulsion = client.expulsions[0] if client.expulsions and code in ("kicked", "banned") else None
    if expulsion and expulsion.reason:
        client.connection.send(shapes.announcement(announcement(expulsion.reason, expulsion.moderator)))
    else:
        client.sendNotice(event.data["message"])
    last = pack(Id.disconnect, {"dr": Typed("byte", _REASONS.get(code, _KICKED))})
    if expulsion and expulsion.delay > 0 and isinstance(client.connection, InterpreterAdapter):
        client.connection.closeAfter(expulsion.delay, last)
    else:
        client.connection.send(last)


def _view(client: Client, event: CoreEvent) -> None:
    if event.roomId in client.joined:
        client.views[event.roomId] = event
    client.viewChanged(event)


EVENTS: dict[str, Callable[[Client, CoreEvent], None]] = {
    **COMMON_EVENTS,
    "state": _view,
    "patch": _view,
    "roomList": _roomList,
    "roomJoined": _roomJoined,
    "roomLeft": _roomLeft,
    "userSwitched": _userSwitched,
    "roomChanged": lambda client, event: client.showChanges(event.data),
    "friendChanged": buddies.changed,
    "friendRemoved": buddies.removed,
    "friendRequest": buddies.requested,
    "invitation": invitations.invited,
    "invitationEnded": invitations.ended,
    "publicMessage": lambda client, event: client.sendAbout(event.data["user"], event, shapes.publicMessage),
    "privateMessage": _privateMessage,
    "objectMessage": lambda client, event: client.sendAbout(event.data["user"], event, shapes.objectMessage),
    "announcement": lambda client, event: client.connection.share(event, shapes.announcement),
    "userVariables": _userVariables,
    "roomVariables": _roomVariables,
    "loggedOut": _loggedOut,
    "disconnected": _disconnected,
}

"""Sends the core's events to a 1.x client. An event that is not listed has no counterpart."""

from collections.abc import Callable

from ...core.messages.descriptions import describeRoom
from ...core.messages.notices import CoreEvent
from ..smartfox import COMMON_EVENTS, playerId
from . import shapes
from .client import Client
from .shapes import frame


def _roomJoined(client: Client, event: CoreEvent) -> None:
    room, roomId = event.data, event.data["id"]
    client.announceRoom(room)
    [own] = [member for member in room["users"] if member["id"] == client.userId]
    client.seats[roomId] = playerId(own)
    head = f"<pid id='{client.seats[roomId]}'/>{shapes.briefVariables(room['variables'])}"
    others, ownElement = [member for member in room["users"] if member is not own], shapes.user(own)
    fit = shapes.fitting(map(shapes.user, others), len((head + ownElement).encode()))
    client.joined[roomId] = {member["id"] for member in (own, *others[: len(fit)])}
    client.sendList(frame("joinOK", roomId, f"{head}<uLs r='{roomId}'>{''.join(fit)}{ownElement}</uLs>"))
    if stale := client.variableNames.pop(roomId, set()) - room["variables"].keys():
        client.connection.send(shapes.update(roomId, dict.fromkeys(sorted(stale))))
    client.afterRoomFrame(roomId, room["variables"])
    for member in others[len(fit) :]:
        client.joined[roomId].add(member["id"])
        client.sendList(frame("uER", roomId, shapes.user(member)))
    for member in room["users"]:
        client.sendList(*shapes.oversizedVariables(roomId, member["variables"], member["id"]))
    if len(fit) < len(others):
        client.sendCounts(room)


def _roomLeft(client: Client, event: CoreEvent) -> None:
    roomId, reason = event.roomId or 0, event.data["reason"]
    client.seats.pop(roomId, None)
    if client.joined.pop(roomId, None) is not None and reason not in ("moved", "loggedOut"):
        client.connection.send(frame("leaveRoom", roomId, f"<rm id='{roomId}' />"))
    if reason == "destroyed":
        client.dropRoom(roomId)


def _userSwitched(client: Client, event: CoreEvent) -> None:
    member, roomId = event.data, event.roomId or 0
    if member["id"] == client.userId:
        seat = client.seats[roomId] = playerId(member)
        client.connection.send(frame("swPl" if member["isSpectator"] else "swSpec", roomId, f"<pid id='{seat}' />"))
    else:
        client.sendAbout(member, event, shapes.switched)


def _privateMessage(client: Client, event: CoreEvent) -> None:
    """The frame must name a room that the client knows, in which the client looks for the sender."""
    senderId = event.data["user"]["id"]
    sender = None if client.rooms else client.liveUser(senderId)
    if sender is not None and (listed := [room for room in sender.rooms if room.isListed]):
        client.announceRoom(describeRoom(listed[-1]))
    roomId = client.roomWith(senderId) or next(reversed(client.joined), None) or next(iter(client.rooms), 0)
    client.connection.send(shapes.textMessage("prvMsg", roomId, senderId, event.data["text"]))


def _announcement(client: Client, event: CoreEvent) -> None:
    if (sender := event.data["user"]) is None:
        client.sendNotice(event.data["text"])
    else:
        roomId = client.roomWith(sender["id"]) or -1
        client.connection.send(shapes.textMessage("modMsg", roomId, sender["id"], event.data["text"]))


def _userVariables(client: Client, event: CoreEvent) -> None:
    userId, changes = event.data["user"], event.data["changes"]
    # A client applies its own changes by itself.
    isEcho = userId == client.userId and any(changes.items() <= own.items() for own in client.ownChanges)
    if not isEcho and (roomId := client.roomWith(userId)):
        client.connection.send(shapes.userVariables(event, roomId))


def _roomVariables(client: Client, event: CoreEvent) -> None:
    names = client.variableNames.setdefault(event.roomId or 0, set())
    for name, value in event.data["changes"].items():
        (names.discard if value is None else names.add)(name)
    client.connection.share(event, shapes.roomVariables)


def _loggedOut(client: Client, event: CoreEvent) -> None:
    client.connection.send(frame("logout", 0))
    client.resetSession()


EVENTS: dict[str, Callable[[Client, CoreEvent], None]] = {
    **COMMON_EVENTS,
    "roomList": lambda client, event: client.showRooms(event.data["rooms"]),
    "roomJoined": _roomJoined,
    "roomLeft": _roomLeft,
    "userSwitched": _userSwitched,
    "publicMessage": lambda client, event: client.sendAbout(event.data["user"], event, shapes.publicMessage),
    "privateMessage": _privateMessage,
    "objectMessage": lambda client, event: client.sendAbout(event.data["user"], event, shapes.objectMessage),
    "announcement": _announcement,
    "userVariables": _userVariables,
    "roomVariables": _roomVariables,
    "friendChanged": lambda client, event: client.buddies.changed(event),
    "friendRemoved": lambda client, event: client.buddies.removed(event),
    "friendRequest": lambda client, event: client.buddies.requested(event),
    "loggedOut": _loggedOut,
    "disconnected": lambda client, event: client.sendNotice(event.data["message"]),
}

"""What each request of a logged-in client does. Every function answers through `done`, or raises `Refusal`."""

import logging
from collections.abc import Callable, Sequence
from typing import Any

from ..core import chat, events, requests
from ..core.refusal import Refusal
from ..core.room import Room, RoomOptions, describeMember, describeRoom
from ..core.user import User
from .errors import internalError
from .host import Host
from .hostedzone import HostedZone
from .inputs import Done, EventInput
from .runtime import Runtime

log = logging.getLogger("reynard.server")

MOVES = (
    requests.JoinMe,
    requests.JoinRoom,
    requests.LeaveRoom,
    requests.Logout,
    requests.SwitchToPlayer,
    requests.SwitchToSpectator,
)
"""The requests that may cost a user a seat."""


def refusalOf(error: Exception, runtime: Runtime) -> Refusal:
    """A fault outside any handler costs one request, and not the connection."""
    if isinstance(error, Refusal):
        return error
    log.error("A request failed", exc_info=error)
    runtime.inspector.handlerFailed(error)
    return internalError()


def consult(
    zone: HostedZone,
    hosts: Sequence[Host],
    event: events.Event,
    act: Callable[[], Any],
    done: Done,
    isSettled: Callable[[], bool] = lambda: False,
) -> None:
    """Asks each extension in order, and then acts. The first refusal wins."""
    if hosts and not isSettled():

        def heard(result: Any, refusal: Refusal | None) -> None:
            if refusal is None:
                consult(zone, hosts[1:], event, act, done, isSettled)
            else:
                done(None, refusal)

        hosts[0].ask(EventInput(event), heard)
        return
    try:
        result = act()
    except Exception as error:
        done(None, refusalOf(error, zone.runtime))
    else:
        done(result, None)


def _checkSeating(zone: HostedZone, room: Room) -> None:
    if room in zone.roomHosts:
        zone.roomHosts[room].checkSeating()


def _logout(zone: HostedZone, user: User, request: requests.Logout, done: Done) -> None:
    zone.logins.logout(user)
    done(None, None)


def _joinMe(zone: HostedZone, user: User, request: requests.JoinMe, done: Done) -> None:
    if hosts := zone.listeners(events.JoinMe):
        consult(zone, hosts, events.JoinMe(user), lambda: None, done)
        return
    rooms = [room for name, plan in zone.plan.rooms.items() if plan.autoJoin and (room := zone.public.findRoom(name))]
    if not rooms:
        raise Refusal("noSuchRoom", "This zone has no room to put you in.")
    if not any(user in room for room in rooms):
        room = next((room for room in rooms if not room.isFull), rooms[0])
        _askToJoin(zone, user, requests.JoinRoom(room.id), lambda result, refusal: done(None, refusal))
    else:
        done(None, None)


def _askToJoin(zone: HostedZone, user: User, request: requests.JoinRoom, done: Done) -> None:
    room = zone.rooms.find(request.room)
    zone.rooms.checkAdmission(user, room, request.password)
    _checkSeating(zone, room)

    def join() -> dict[str, Any]:
        zone.rooms.join(user, room, leave=request.leave, password=request.password, asSpectator=request.asSpectator)
        return describeRoom(room)

    consult(
        zone, zone.listeners(events.JoinRequest, room), events.JoinRequest(user, room, request.asSpectator), join, done
    )


def _getRoomList(zone: HostedZone, user: User, request: requests.GetRoomList, done: Done) -> None:
    listing = zone.rooms.listing
    if request.watch is not None:
        (listing.watch if request.watch else listing.unwatch)(user, request.group)
    done(listing.page(request.group, request.after, request.limit), None)


def _createRoom(zone: HostedZone, user: User, request: requests.CreateRoom, done: Done) -> None:
    if not zone.plan.options.allowCreateRoom:
        raise Refusal("notAllowed", "This zone does not let clients create rooms.")
    options = RoomOptions(
        maxUsers=request.maxUsers,
        maxSpectators=request.maxSpectators,
        isGame=request.isGame,
        password=request.password,
        group=request.group,
    )
    done(describeRoom(zone.rooms.createForClient(request.name, options, user)), None)


def _leaveRoom(zone: HostedZone, user: User, request: requests.LeaveRoom, done: Done) -> None:
    zone.rooms.leave(user, zone.rooms.joined(user, request.room))
    done(None, None)


def _switch(zone: HostedZone, user: User, request: requests.RoomRequest, done: Done) -> None:
    room = zone.rooms.joined(user, request.room)
    _checkSeating(zone, room)
    zone.rooms.switch(user, room, asSpectator=isinstance(request, requests.SwitchToSpectator))
    done(describeMember(user, room.seats[user]), None)


def _publicMessage(zone: HostedZone, user: User, request: requests.PublicMessage, done: Done) -> None:
    room = zone.rooms.joined(user, request.room)
    message = events.PublicMessage(user, room, chat.checkText(request.text, zone.runtime.world.limits))
    consult(zone, zone.listeners(events.PublicMessage, room), message, lambda: chat.deliverPublic(message), done)


def _privateMessage(zone: HostedZone, user: User, request: requests.PrivateMessage, done: Done) -> None:
    recipient = zone.public.findUser(request.to)
    if recipient is None:
        raise Refusal("noSuchUser", "Nobody of that name is here.")
    message = events.PrivateMessage(user, recipient, chat.checkText(request.text, zone.runtime.world.limits))
    consult(zone, zone.listeners(events.PrivateMessage), message, lambda: chat.deliverPrivate(message), done)


OPERATIONS: dict[type[requests.Request], Callable[[HostedZone, User, Any, Done], None]] = {
    requests.Logout: _logout,
    requests.JoinMe: _joinMe,
    requests.JoinRoom: _askToJoin,
    requests.GetRoomList: _getRoomList,
    requests.CreateRoom: _createRoom,
    requests.LeaveRoom: _leaveRoom,
    requests.SwitchToSpectator: _switch,
    requests.SwitchToPlayer: _switch,
    requests.PublicMessage: _publicMessage,
    requests.PrivateMessage: _privateMessage,
}

"""What each request of a logged-in client does. Every function answers through `done`, or raises `Refusal`."""

from collections.abc import Callable, Sequence
from typing import Any

from ..core import chat, events, requests
from ..core.refusal import Refusal
from ..core.room import Room, RoomOptions, describeMember, describeRoom
from ..core.user import User
from .host import Host
from .hostedzone import HostedZone
from .inputs import Done, EventInput


def consult(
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
                consult(hosts[1:], event, act, done, isSettled)
            else:
                done(None, refusal)

        hosts[0].ask(EventInput(event), heard)
        return
    try:
        result = act()
    except Refusal as refusal:
        done(None, refusal)
    else:
        done(result, None)


def findRoom(zone: HostedZone, reference: requests.RoomRef) -> Room:
    room = zone.rooms.index.find(reference)
    if room is None:
        raise Refusal("noSuchRoom", "There is no such room.")
    return room


def joinedRoom(zone: HostedZone, user: User, reference: requests.RoomRef | None) -> Room:
    room = user.room if reference is None else findRoom(zone, reference)
    if room is None:
        raise Refusal("notInRoom", "You are not in a room.")
    zone.rooms.checkInside(user, room)
    return room


def route(zone: HostedZone, user: User, request: requests.Call) -> Host:
    """The extension that gets a command."""
    name = request.cmd
    room = user.room if request.room is None else joinedRoom(zone, user, request.room)
    named = zone.hosts.get(request.ext) if request.ext is not None else None
    if named is not None and name in named.spec.commands:
        return named
    roomHost = zone.roomHosts.get(room) if room is not None else None
    if roomHost is not None and name in roomHost.spec.commands:
        return roomHost
    if request.ext is None:
        for host in zone.hosts.values():
            if name in host.spec.commands:
                return host
    if room is None and any(spec.isForRooms and name in spec.commands for spec in zone.plan.specs):
        raise Refusal("notInRoom", f"Join a room before you call {name}.")
    raise Refusal("unknownCommand", f"There is no command called {name[:100]!r} here.")


def _logout(zone: HostedZone, user: User, request: requests.Logout, done: Done) -> None:
    zone.logins.logout(user)
    done(None, None)


def _joinMe(zone: HostedZone, user: User, request: requests.JoinMe, done: Done) -> None:
    if hosts := zone.listeners(events.JoinMe):
        consult(hosts, events.JoinMe(user), lambda: None, done)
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
    room = findRoom(zone, request.room)
    zone.rooms.checkAdmission(user, room, request.password)

    def join() -> dict[str, Any]:
        zone.rooms.join(user, room, leave=request.leave, password=request.password, asSpectator=request.asSpectator)
        return describeRoom(room)

    consult(zone.listeners(events.JoinRequest, room), events.JoinRequest(user, room, request.asSpectator), join, done)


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
    zone.rooms.leave(user, joinedRoom(zone, user, request.room))
    done(None, None)


def _switch(zone: HostedZone, user: User, request: requests.RoomRequest, done: Done) -> None:
    room = joinedRoom(zone, user, request.room)
    zone.rooms.switch(user, room, asSpectator=isinstance(request, requests.SwitchToSpectator))
    done(describeMember(user, room.seats[user]), None)


def _publicMessage(zone: HostedZone, user: User, request: requests.PublicMessage, done: Done) -> None:
    room = joinedRoom(zone, user, request.room)
    message = events.PublicMessage(user, room, chat.checkText(request.text, zone.runtime.world.limits))
    consult(zone.listeners(events.PublicMessage, room), message, lambda: chat.deliverPublic(message), done)


def _privateMessage(zone: HostedZone, user: User, request: requests.PrivateMessage, done: Done) -> None:
    recipient = zone.public.findUser(request.to)
    if recipient is None:
        raise Refusal("noSuchUser", "Nobody of that name is here.")
    message = events.PrivateMessage(user, recipient, chat.checkText(request.text, zone.runtime.world.limits))
    consult(zone.listeners(events.PrivateMessage), message, lambda: chat.deliverPrivate(message), done)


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

"""What each request of a logged-in client does. Every function answers through `done`, or raises `Refusal`."""

from collections.abc import Callable
from functools import partial
from typing import Any

import msgspec

from ..core import events, requests
from ..core.admission import checkCondition
from ..core.data.values import plain, sizeOf
from ..core.messages import chat
from ..core.messages.descriptions import describeMember, describeRoom
from ..core.model import Room, User
from ..core.refusal import Refusal
from ..core.roomoptions import RoomOptions
from ..features.accounts.requests import RegisterGuest
from ..features.feature import OwnerRequest, SeatRequest, present
from ..matches.events import MatchRequest
from ..runtime.inputs import Done, EventInput
from ..runtime.vetoes import finish, runVetoes
from ..runtime.zone import RunningZone
from . import seats
from .protocolrequest import ProtocolRequest

MOVES = (
    requests.JoinMe,
    requests.JoinRoom,
    requests.LeaveRoom,
    requests.Logout,
    SeatRequest,
    requests.SwitchToPlayer,
    requests.SwitchToSpectator,
)
"""The requests that may cost a user a seat."""


def handleRequest(zone: RunningZone, user: User, request: requests.Request, done: Done) -> None:
    if user.variables and isinstance(request, requests.JoinMe | requests.JoinRoom | SeatRequest):
        # A join sends the user's variables to everybody in the room.
        user.session.checkCredit(zone.runtime.world)
        user.session.charge(zone.runtime.world, sizeOf(user.variables))
    if user.session.hasInherited and isinstance(request, MOVES) and seats.hasSeatAlready(zone, user, request, done):
        return
    for feature in zone.features:
        feature.checkRequest(user, request)
    _HANDLERS.get(type(request), _useFeature)(zone, user, request, done)


def _useFeature(zone: RunningZone, user: User, request: requests.Request, done: Done) -> None:
    handler = partial(_serve, zone) if isinstance(request, ProtocolRequest) else zone.features.handlerOf(request)
    room = None
    if isinstance(request, requests.RoomRequest):
        room = _ownedRoom(zone, user, request) or zone.rooms.joined(user, request.room)
        request = msgspec.structs.replace(request, room=room.id)
        # The request will cause a turn in that room.
        zone.checkBacklog(room)
    runners = zone.listeners(events.ClientRequest, room)
    data = plain(request) if runners and not request.holdsSecrets else {}

    def act() -> Any:
        zone.rooms.checkPresent(user)
        return handler(user, request)

    runVetoes(zone.runtime, runners, events.ClientRequest(user, room, requests.opName(type(request)), data), act, done)


def _registerGuest(zone: RunningZone, user: User, request: RegisterGuest, done: Done) -> None:
    """It must not get past what guards `register`."""
    zone.checkAllowed(requests.Register(zone=zone.name, nick=user.name, password=""))
    if zone.listeners(events.LoginRequest):
        raise Refusal("notAllowed", "This zone checks its own logins. Send register on a new connection.")
    _useFeature(zone, user, request, done)


def _serve(zone: RunningZone, user: User, request: Any) -> Any:
    return request.serve(zone, user)


def _ownedRoom(zone: RunningZone, user: User, request: requests.RoomRequest) -> Room | None:
    if isinstance(request, OwnerRequest) and request.room is not None:
        room = zone.rooms.findFor(user, request.room)
        return room if room is not None and room.owner is user else None
    return None


def _screen(
    zone: RunningZone, user: User, request: requests.PublicMessage | requests.PrivateMessage
) -> tuple[str, chat.Params]:
    text = chat.checkText(request.text, zone.runtime.world.limits)
    chat.checkObject(request.params, zone.runtime.world.limits)
    zone.features.checkSpeech(user)
    return zone.features.filtered(text), zone.features.filtered(request.params)


def _logout(zone: RunningZone, user: User, request: requests.Logout, done: Done) -> None:
    zone.logins.logout(user)
    done(None, None)


def _getRoomList(zone: RunningZone, user: User, request: requests.GetRoomList, done: Done) -> None:
    zone.rooms.listing.answer(user, request, done)


def _createRoom(zone: RunningZone, user: User, request: requests.CreateRoom, done: Done) -> None:
    if not zone.plan.options.allowCreateRoom:
        raise Refusal("notAllowed", "This zone does not let clients create rooms.")
    options = RoomOptions(
        maxUsers=request.maxUsers,
        maxSpectators=request.maxSpectators,
        isGame=request.isGame,
        password=request.password,
        group=request.group,
        isListed=request.isListed,
    )
    zone.rooms.checkClientSize(request.maxUsers, request.maxSpectators)
    zone.rooms.checkClientMayOwn(user)
    if request.extension is not None and request.extension not in zone.plan.roomExtensions:
        raise Refusal("notAllowed", "This zone does not let clients use that extension.")
    # Everybody sees a room's name, so it counts as speech.
    zone.features.checkShown(user, request.name)
    zone.features.checkName(request.name)
    zone.features.checkName(request.group)
    plan = None if request.extension is None else zone.plan.roomExtensions[request.extension]
    done(describeRoom(zone.openRoom(request.name, options, plan, user)), None)


def _leaveRoom(zone: RunningZone, user: User, request: requests.LeaveRoom, done: Done) -> None:
    zone.rooms.leave(user, zone.rooms.joined(user, request.room))
    done(None, None)


def _switch(zone: RunningZone, user: User, request: requests.RoomRequest, done: Done) -> None:
    room = zone.rooms.joined(user, request.room)
    zone.checkSeating(room)
    asSpectator = isinstance(request, requests.SwitchToSpectator)
    checkCondition(user, room, asSpectator)
    zone.rooms.switch(user, room, asSpectator)
    done(describeMember(user, room._seats[user]), None)


def _askMatch(zone: RunningZone, user: User, request: requests.RoomRequest, done: Done) -> None:
    room = zone.rooms.joined(user, request.room)
    if room.matchPhase is None:
        raise Refusal("noMatch", f"{room.name} has no matches.")
    zone.checkBacklog(room)
    event = MatchRequest(user, room, requests.opName(type(request)), plain(request))
    zone.roomRunners[room].runOrQueue(EventInput(event), done)


def _publicMessage(zone: RunningZone, user: User, request: requests.PublicMessage, done: Done) -> None:
    room = zone.rooms.joined(user, request.room)
    text, params = _screen(zone, user, request)
    message = events.PublicMessage(user, room, text)
    deliver = partial(chat.deliverPublic, message, params)
    runVetoes(zone.runtime, zone.listeners(events.PublicMessage, room), message, deliver, done)


def _privateMessage(zone: RunningZone, user: User, request: requests.PrivateMessage, done: Done) -> None:
    def send(recipient: User, done: Done) -> None:
        text, params = _screen(zone, user, request)
        message = events.PrivateMessage(user, recipient, text)
        deliver = partial(zone.deliverPrivate, message, params)
        runVetoes(zone.runtime, zone.listeners(events.PrivateMessage), message, deliver, done)

    async def locateAndSend() -> None:
        recipient = await zone.locateUser(request.to)
        zone.rooms.checkPresent(user)
        if refusal := await zone.runtime.waitFor(partial(send, present(recipient))):
            raise refusal

    if (recipient := zone.public.findUser(request.to)) is not None:
        send(recipient, done)
    else:
        finish(zone.runtime, locateAndSend(), done)


_HANDLERS: dict[type[requests.Request], Callable[[RunningZone, User, Any, Done], None]] = {
    RegisterGuest: _registerGuest,
    requests.Logout: _logout,
    requests.JoinMe: seats.joinMe,
    requests.JoinRoom: seats.joinRoom,
    requests.SetDisplayName: seats.setDisplayName,
    requests.GetMyRooms: seats.getMyRooms,
    requests.GetRoomList: _getRoomList,
    requests.CreateRoom: _createRoom,
    requests.LeaveRoom: _leaveRoom,
    requests.SwitchToSpectator: _switch,
    requests.SwitchToPlayer: _switch,
    requests.SetReady: _askMatch,
    requests.StartMatch: _askMatch,
    requests.Rematch: _askMatch,
    requests.PublicMessage: _publicMessage,
    requests.PrivateMessage: _privateMessage,
}

"""Translates each request of a 2X client into requests of the core."""

from collections.abc import Callable
from functools import partial
from typing import Any

from ...core import requests
from ...core.data.values import plain
from ...core.messages.notices import ExtensionMessage
from ...core.refusal import Refusal
from ...core.tickets import noSession
from ...features.moderation.requests import Announce
from ...features.variables.requests import ObjectMessage, SetUserVariables
from ..smartfox import Data
from . import buddies, games, invitations, management, searches, shapes
from .client import Client
from .packets import COMPRESS_ABOVE, pack
from .parameters import NO_MMO, read, readSettings, readVariables
from .shapes import Id, MessageKind

_TO_USER, _TO_ROOM, _TO_ZONE = 0, 1, 3


def _handshake(client: Client, parameters: Data) -> None:
    maxBytes = min(client.connection.world.limits.maxMessageBytes, 2**31 - 1)

    def answer(token: str) -> bytes:
        return pack(Id.handshake, {"tk": token, "ct": COMPRESS_ABOVE, "ms": maxBytes})

    if (earlier := read(parameters, "rt", str, None)) is None:
        client.connection.send(answer(client.key))
        if client.reconnectable is not None:
            client.reconnectable.begin()
        return
    try:
        if client.reconnectable is None:
            raise noSession()
        resumed = client.reconnectable.handOver(earlier, answer)
    except Refusal:
        client.send(Id.reconnectionRefused)
        # Each guess costs a connection.
        client.connection.close()
    else:
        assert isinstance(resumed, Client)
        resumed.showViewsAgain()


def _login(client: Client, parameters: Data) -> None:
    zone, nick = read(parameters, "zn", str), read(parameters, "un", str, "")
    params = plain(read(parameters, "p", dict, {}))
    # A game may have other uses for these keys.
    password, token = (params[key] if isinstance(params.get(key), str) else None for key in ("password", "token"))
    login = requests.Login(zone, nick, password, token, params)
    request = requests.KeyedLogin(login, client.key, read(parameters, "pw", str, "") or None)
    client.submit(request, partial(client.welcome, zone), client.refusing(Id.login, nick, zone))


def _logout(client: Client, parameters: Data) -> None:
    client.submit(requests.Logout(), None, partial(client.sendError, "logout"))


def _joinRoom(client: Client, parameters: Data) -> None:
    room = read(parameters, "i", int) if "i" in parameters else read(parameters, "n", str)
    leave = client.roomToLeave(read(parameters, "rl", int, None))
    request = requests.JoinRoom(room, read(parameters, "p", str, None), read(parameters, "sp", bool, False), leave)

    def refused(refusal: Refusal) -> None:
        live = client.liveUser(client.userId)
        subject = live.name if live and refusal.code == "alreadyInRoom" else client.roomName(room)
        client.refusing(Id.joinRoom, subject)(refusal)

    client.submit(request, None, refused)


def _createRoom(client: Client, parameters: Data) -> None:
    request, variables = readSettings(parameters)
    autoJoin, left = read(parameters, "aj", bool, False), read(parameters, "rl", int, None)

    def created(room: Data) -> None:
        if autoJoin:
            join = requests.JoinRoom(room["id"], request.password, leave=left if left in client.joined else False)
            client.submit(join, None, client.refusing(Id.joinRoom, room["name"]))

    client.createRoom(request, variables, client.refusing(Id.createRoom, request.name), created)


def _message(client: Client, parameters: Data) -> None:
    kind, params = read(parameters, "t", int), read(parameters, "p", dict, None)
    if kind == MessageKind.object:
        to, room = read(parameters, "rc", list[int], None), read(parameters, "r", int, None)
        client.submit(ObjectMessage(params or {}, to, room=room), None, partial(client.sendError, "objectMessage"))
        return
    text, mode = read(parameters, "m", str), parameters.get("rm")
    if kind == MessageKind.public:
        request = requests.PublicMessage(text, params, room=read(parameters, "r", int, None))
        client.submit(request, None, client.chatRefused)
    elif kind == MessageKind.private:
        # A client shows its own message only once that has come back.
        echo = shapes.chatMessage(MessageKind.private, {"user": {"id": client.userId}, "text": text, "params": params})
        private = requests.PrivateMessage(read(parameters, "rc", int), text, params)
        client.submit(private, lambda _: client.connection.send(echo), client.chatRefused)
    elif kind == MessageKind.buddy:
        buddies.sendMessage(client, read(parameters, "rc", int), text, params)
    elif kind in (MessageKind.moderator, MessageKind.admin) and mode in (_TO_USER, _TO_ROOM, _TO_ZONE):
        name, room = (read(parameters, "rc", int) if mode == each else None for each in (_TO_USER, _TO_ROOM))
        client.submit(Announce(text, name, room), None, client.chatRefused)
    else:
        client.sendNotice("This server does not carry messages to a group.")


def _setRoomVariables(client: Client, parameters: Data) -> None:
    refused = partial(client.sendError, "setRoomVariables")
    client.setRoomVariables(read(parameters, "r", int), readVariables(parameters, "vl"), refused)


def _setUserVariables(client: Client, parameters: Data) -> None:
    variables, refused = readVariables(parameters, "vl"), partial(client.sendError, "setUserVariables")
    if any(isPrivate for _, _, isPrivate, _ in variables):
        refused(Refusal("notAllowed", "This server has no private user variables."))
    else:
        client.submit(SetUserVariables({name: value for name, value, *_ in variables}), None, refused)


def _call(client: Client, parameters: Data) -> None:
    cmd, roomId = read(parameters, "c", str), read(parameters, "r", int, -1)
    room = None if roomId < 0 else roomId

    def answered(result: Any) -> None:
        if result is not None:
            client.sendMessage(ExtensionMessage(cmd, room if room in client.joined else None, result))

    request = requests.Call(cmd, plain(read(parameters, "p", dict, None)), room)
    client.submit(request, answered, partial(client.sendError, cmd))


def _leaveRoom(client: Client, parameters: Data) -> None:
    client.submit(
        requests.LeaveRoom(room=read(parameters, "r", int, None)), None, partial(client.sendError, "leaveRoom")
    )


def _subscribe(client: Client, parameters: Data) -> None:
    group = read(parameters, "g", str)
    client.subscribe(group, lambda rooms: client.send(Id.subscribe, g=group, rl=rooms), client.refusing(Id.subscribe))


def _unsubscribe(client: Client, parameters: Data) -> None:
    # The answer repeats the name.
    if len(group := read(parameters, "g", str)) > client.connection.world.limits.maxNameLength:
        raise Refusal("badName", "No name is that long.")

    def ended(page: Data) -> None:
        client.rooms = {id: each for id, each in client.rooms.items() if each != group or id in client.joined}
        client.groups.discard(group)
        client.send(Id.unsubscribe, g=group)

    client.submit(requests.GetRoomList(group, limit=1, watch=False), ended, client.refusing(Id.unsubscribe))


def _switch(id: Id, client: Client, parameters: Data) -> None:
    room = read(parameters, "r", int, next(reversed(client.joined), None))
    kind = requests.SwitchToPlayer if id is Id.switchToPlayer else requests.SwitchToSpectator
    client.submit(kind(room=room), None, client.refusing(id, client.roomName(room)))


def _setPosition(client: Client, parameters: Data) -> None:
    client.sendError("setUserPosition", Refusal("notAllowed", NO_MMO))


ACTIONS: dict[int, Callable[[Client, Data], None]] = {
    Id.handshake: _handshake,
    Id.login: _login,
    Id.logout: _logout,
    Id.joinRoom: _joinRoom,
    Id.createRoom: _createRoom,
    Id.message: _message,
    Id.roomVariables: _setRoomVariables,
    Id.userVariables: _setUserVariables,
    Id.extension: _call,
    Id.leaveRoom: _leaveRoom,
    Id.subscribe: _subscribe,
    Id.unsubscribe: _unsubscribe,
    Id.switchToPlayer: partial(_switch, Id.switchToPlayer),
    Id.switchToSpectator: partial(_switch, Id.switchToSpectator),
    **{id: partial(management.changeRoom, id) for id in (Id.renameRoom, Id.roomPassword, Id.roomCapacity)},
    Id.kick: management.kickOrBan,
    Id.ban: management.kickOrBan,
    Id.findRooms: searches.findRooms,
    Id.findUsers: searches.findUsers,
    Id.setPosition: _setPosition,
    Id.loadBuddies: buddies.load,
    Id.addBuddy: buddies.add,
    Id.blockBuddy: buddies.block,
    Id.removeBuddy: buddies.remove,
    Id.buddyVariables: buddies.setVariables,
    Id.buddyPresence: buddies.setPresence,
    Id.invitation: invitations.invite,
    Id.invitationReply: invitations.reply,
    Id.inviteToRoom: invitations.inviteToRoom,
    Id.createGame: games.createGame,
    Id.quickJoin: games.quickJoin,
    Id.joinOrCreate: games.joinOrCreate,
    Id.goodbye: lambda client, parameters: client.connection.close(),
    Id.ping: lambda client, parameters: client.send(Id.ping),
}

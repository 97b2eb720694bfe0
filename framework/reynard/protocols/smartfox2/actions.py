"""Translates each request of a 2X client into requests of the core."""

from collections.abc import Callable
from functools import partial
from typing import Any

import msgspec

from ...core import requests
from ...core.data.values import plain
from ...core.messages.notices import ExtensionMessage
from ...core.refusal import Refusal
from ...core.roomoptions import DEFAULT_GROUP
from ...core.tickets import noSession
from ...features.moderation.requests import Announce
from ...features.variables.requests import ObjectMessage, SetUserVariables
from ..smartfox import Data, Variable
from . import shapes
from .client import Client
from .packets import COMPRESS_ABOVE, pack
from .shapes import Id, MessageKind

_REQUIRED: Any = object()
_TO_USER, _TO_ROOM, _TO_ZONE = 0, 1, 3


def _get(parameters: Data, key: str, kind: Any, default: Any = _REQUIRED) -> Any:
    if (value := parameters.get(key)) is None:
        if default is _REQUIRED:
            raise Refusal("badRequest", f"The request needs the key {key}.")
        return default
    try:
        msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        raise Refusal("badRequest", f"{error}, for the key {key}.") from None
    return value


def _handshake(client: Client, parameters: Data) -> None:
    maxBytes = min(client.connection.world.limits.maxMessageBytes, 2**31 - 1)

    def answer(token: str) -> bytes:
        return pack(Id.handshake, {"tk": token, "ct": COMPRESS_ABOVE, "ms": maxBytes})

    if (earlier := _get(parameters, "rt", str, None)) is None:
        client.connection.send(answer(client.key))
        if client.reconnectable is not None:
            client.reconnectable.begin()
        return
    try:
        if client.reconnectable is None:
            raise noSession()
        client.reconnectable.handOver(earlier, answer)
    except Refusal:
        client.send(Id.reconnectionRefused)
        # Each guess costs a connection.
        client.connection.close()


def _login(client: Client, parameters: Data) -> None:
    zone, nick = _get(parameters, "zn", str), _get(parameters, "un", str, "")
    params = plain(_get(parameters, "p", dict, {}))
    # A game may have other uses for these keys.
    password, token = (params[key] if isinstance(params.get(key), str) else None for key in ("password", "token"))
    login = requests.Login(zone, nick, password, token, params)
    request = requests.KeyedLogin(login, client.key, _get(parameters, "pw", str, "") or None)
    client.submit(request, partial(client.welcome, zone), client.refusing(Id.login, nick, zone))


def _logout(client: Client, parameters: Data) -> None:
    client.submit(requests.Logout(), None, partial(client.sendError, "logout"))


def _roomName(client: Client, room: int | str | None) -> str:
    live = client.liveRoom(room) if isinstance(room, int) and room in client.rooms else None
    return live.name if live else str(room)


def _joinRoom(client: Client, parameters: Data) -> None:
    room = _get(parameters, "i", int) if "i" in parameters else _get(parameters, "n", str)
    left = _get(parameters, "rl", int, None)
    leave = True if left is None else left if left in client.joined else False
    request = requests.JoinRoom(room, _get(parameters, "p", str, None), _get(parameters, "sp", bool, False), leave)

    def refused(refusal: Refusal) -> None:
        live = client.liveUser(client.userId)
        subject = live.name if live and refusal.code == "alreadyInRoom" else _roomName(client, room)
        client.refusing(Id.joinRoom, subject)(refusal)

    client.submit(request, None, refused)


def _variables(parameters: Data, key: str) -> list[Variable]:
    """Each comes as its name, its kind, its value and its flags."""
    found = []
    for slots in _get(parameters, key, list[list[Any]], []):
        if len(slots) < 3 or not isinstance(slots[0], str):
            raise Refusal("badRequest", "A variable needs a name, a kind and a value.")
        found.append((slots[0], plain(slots[2]), slots[3:4] == [True], slots[4:5] == [True]))
    return found


def _createRoom(client: Client, parameters: Data) -> None:
    if "aoi" in parameters:
        raise Refusal("notAllowed", "This server has no MMO rooms.")
    isGame, variables = _get(parameters, "ig", bool, False), _variables(parameters, "rv")
    autoJoin, left = _get(parameters, "aj", bool, False), _get(parameters, "rl", int, None)
    request = requests.CreateRoom(
        _get(parameters, "n", str),
        maxUsers=_get(parameters, "mu", int, None),
        maxSpectators=_get(parameters, "ms", int, 0) if isGame else 0,
        isGame=isGame,
        password=_get(parameters, "p", str, "") or None,
        group=_get(parameters, "g", str, "") or DEFAULT_GROUP,
        extension=_get(parameters, "xn", str, "") or None,
    )

    def created(room: Data) -> None:
        if autoJoin:
            join = requests.JoinRoom(room["id"], request.password, leave=left if left in client.joined else False)
            client.submit(join, None, client.refusing(Id.joinRoom, room["name"]))

    client.createRoom(request, variables, client.refusing(Id.createRoom, request.name), created)


def _message(client: Client, parameters: Data) -> None:
    kind, params = _get(parameters, "t", int), _get(parameters, "p", dict, None)
    if kind == MessageKind.object:
        to, room = _get(parameters, "rc", list[int], None), _get(parameters, "r", int, None)
        client.submit(ObjectMessage(params or {}, to, room=room), None, partial(client.sendError, "objectMessage"))
        return
    text, mode = _get(parameters, "m", str), parameters.get("rm")
    if kind == MessageKind.public:
        request = requests.PublicMessage(text, params, room=_get(parameters, "r", int, None))
        client.submit(request, None, client.chatRefused)
    elif kind == MessageKind.private:
        # A client shows its own message only once that has come back.
        echo = shapes.chatMessage(MessageKind.private, {"user": {"id": client.userId}, "text": text, "params": params})
        private = requests.PrivateMessage(_get(parameters, "rc", int), text, params)
        client.submit(private, lambda _: client.connection.send(echo), client.chatRefused)
    elif kind in (MessageKind.moderator, MessageKind.admin) and mode in (_TO_USER, _TO_ROOM, _TO_ZONE):
        name, room = (_get(parameters, "rc", int) if mode == each else None for each in (_TO_USER, _TO_ROOM))
        client.submit(Announce(text, name, room), None, client.chatRefused)
    else:
        client.sendNotice("This server does not carry messages to a buddy or a group.")


def _setRoomVariables(client: Client, parameters: Data) -> None:
    refused = partial(client.sendError, "setRoomVariables")
    client.setRoomVariables(_get(parameters, "r", int), _variables(parameters, "vl"), refused)


def _setUserVariables(client: Client, parameters: Data) -> None:
    variables, refused = _variables(parameters, "vl"), partial(client.sendError, "setUserVariables")
    if any(isPrivate for _, _, isPrivate, _ in variables):
        refused(Refusal("notAllowed", "This server has no private user variables."))
    else:
        client.submit(SetUserVariables({name: value for name, value, *_ in variables}), None, refused)


def _call(client: Client, parameters: Data) -> None:
    cmd, roomId = _get(parameters, "c", str), _get(parameters, "r", int, -1)
    room = None if roomId < 0 else roomId

    def answered(result: Any) -> None:
        if result is not None:
            client.sendMessage(ExtensionMessage(cmd, room if room in client.joined else None, result))

    request = requests.Call(cmd, plain(_get(parameters, "p", dict, None)), room)
    client.submit(request, answered, partial(client.sendError, cmd))


def _leaveRoom(client: Client, parameters: Data) -> None:
    client.submit(
        requests.LeaveRoom(room=_get(parameters, "r", int, None)), None, partial(client.sendError, "leaveRoom")
    )


def _subscribe(client: Client, parameters: Data) -> None:
    group = _get(parameters, "g", str)
    client.subscribe(group, lambda rooms: client.send(Id.subscribe, g=group, rl=rooms), client.refusing(Id.subscribe))


def _unsubscribe(client: Client, parameters: Data) -> None:
    group = _get(parameters, "g", str)

    def ended(page: Data) -> None:
        client.rooms = {id: each for id, each in client.rooms.items() if each != group or id in client.joined}
        client.groups.discard(group)
        client.send(Id.unsubscribe, g=group)

    client.submit(requests.GetRoomList(group, limit=1, watch=False), ended, client.refusing(Id.unsubscribe))


def _switch(id: Id, client: Client, parameters: Data) -> None:
    room = _get(parameters, "r", int, next(reversed(client.joined), None))
    kind = requests.SwitchToPlayer if id is Id.switchToPlayer else requests.SwitchToSpectator
    client.submit(kind(room=room), None, client.refusing(id, _roomName(client, room)))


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
    Id.goodbye: lambda client, parameters: client.connection.close(),
    Id.ping: lambda client, parameters: client.send(Id.ping),
}

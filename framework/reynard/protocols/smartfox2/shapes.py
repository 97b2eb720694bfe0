"""The packets and positional arrays that the server writes."""

from collections.abc import Mapping
from enum import IntEnum
from functools import lru_cache
from typing import Any

from ...core.messages.notices import CoreEvent, ExtensionMessage
from ...core.refusal import Refusal
from ...core.roles import ROLES
from ...core.roomoptions import Claim
from ..smartfox import Data, asObject, errorMessage, playerId
from .packets import EXTENSION, pack
from .values import Hinted, Hints, Typed

Types = Mapping[str, Hints]
"""By the name of a message or a variable."""


class Id(IntEnum):
    handshake = 0
    login = 1
    logout = 2
    joinRoom = 4
    createRoom = 6
    message = 7
    renameRoom = 8
    roomPassword = 9
    roomVariables = 11
    userVariables = 12
    extension = EXTENSION
    leaveRoom = 14
    subscribe = 15
    unsubscribe = 16
    switchToPlayer = 17
    switchToSpectator = 18
    roomCapacity = 19
    kick = 24
    ban = 25
    goodbye = 26
    findRooms = 27
    findUsers = 28
    ping = 29
    setPosition = 30
    joinOrCreate = 31
    loadBuddies = 200
    addBuddy = 201
    blockBuddy = 202
    removeBuddy = 203
    buddyVariables = 204
    buddyPresence = 205
    invitation = 300
    invitationReply = 301
    createGame = 302
    quickJoin = 303
    inviteToRoom = 304
    userEntered = 1000
    userCount = 1001
    roomRemoved = 1003
    userLeft = 1004
    disconnect = 1005
    reconnectionRefused = 1006


class MessageKind(IntEnum):
    public = 0
    private = 1
    moderator = 2
    admin = 3
    object = 4
    buddy = 5


_SERVER = {"id": 0, "name": "Server", "role": "admin"}
ERROR_IDS = {id: id for id in (0, 1, 4, 6, 8, 9, 15, 16, 17, 18, 19, *range(200, 206), 301)} | {31: 4, 302: 6, 303: 4}
"""The id under which a client expects each request's failure. It takes no notice of any other."""
_FREE_TEXT = 28
# The client has its own words for these, and fills in what the request was about.
_ERRORS: dict[int, dict[str, int]] = {
    Id.login: {
        "noSuchZone": 1,
        "wrongPassword": 3,
        "nameRegistered": 3,
        "banned": 4,
        "zoneFull": 5,
        "nameTaken": 6,
        "alreadyConnected": 6,
        "notRegistered": 10,
    },
    Id.createRoom: {"nameTaken": 12},
    Id.joinRoom: {
        "alreadyInRoom": 19,
        "roomFull": 20,
        "wrongPassword": 21,
        "noSuchRoom": 22,
        "roomLocked": 23,
        "notEligible": 40,
    },
    Id.renameRoom: {"nameTaken": 12, "notOwner": 29},
    Id.roomPassword: {"notOwner": 30},
    Id.roomCapacity: {"notOwner": 31},
    Id.addBuddy: {"listFull": 37},
    Id.invitationReply: {"noSuchInvitation": 42},
    Id.quickJoin: {"noSuchRoom": 41},
    Id.switchToPlayer: {"roomFull": 32, "notGameRoom": 34, "notInRoom": 35},
    Id.switchToSpectator: {"roomFull": 33, "notGameRoom": 34, "notInRoom": 35},
}
_ABOUT_THE_ZONE = (1, 5, 10)
_SEND_THE_PASSWORD = (
    "This client has sent only a hash of the password, which an account cannot be checked against. "
    'Put the password into the login parameters: parameters.PutUtfString("password", password);'
)


def short(number: int) -> Typed:
    return Typed("short", min(number, 0x7FFF))


def error(id: int, refusal: Refusal, subject: str = "", zone: str = "") -> bytes:
    code = _ERRORS.get(id, {}).get(refusal.code, _FREE_TEXT)
    message = _SEND_THE_PASSWORD if refusal.code == "hashedPassword" else refusal.message
    words = [message] if code == _FREE_TEXT else [zone] if code in _ABOUT_THE_ZONE else [subject]
    words += [zone] * (code == 6)
    return pack(id, {"ec": short(code), "ep": Typed("string[]", [each[:2000] for each in words])})


def _variable(name: str, value: Any, types: Types) -> list[Any]:
    if isinstance(value, bytes | bytearray):
        value = list(value)
    elif type(value) is int and not -(2**31) <= value < 2**31:
        value = float(value)
    kinds = (type(None), bool, int, float, str, dict, list | tuple)
    kind = next(number for number, each in enumerate(kinds) if isinstance(value, each))
    return [name, Typed("byte", kind), Hinted(value, types.get(name, {}), isLoose=True)]


def userVariables(variables: Mapping[str, Any], types: Types) -> list[Any]:
    return [[*_variable(name, value, types), False] for name, value in variables.items()]


def buddyVariables(variables: Mapping[str, Any], types: Types) -> list[Any]:
    return [_variable(name, value, types) for name, value in variables.items()]


def roomVariables(variables: Mapping[str, Any], claims: Mapping[str, Claim], types: Types) -> list[Any]:
    claimed = ((name, value, claims.get(name, Claim(None))) for name, value in variables.items())
    return [[*_variable(name, value, types), claim.isPrivate, claim.isPersistent] for name, value, claim in claimed]


def privilege(member: Data) -> Typed:
    return short(ROLES.index(member["role"]))


def user(member: Data, types: Types) -> list[Any]:
    variables = userVariables(member.get("variables", {}), types)
    return [member["id"], member["name"], privilege(member), short(playerId(member)), variables]


def room(info: Data, variables: list[Any]) -> list[Any]:
    slots = [info["id"], info["name"], info["group"], info["isGame"], "code" in info, info["hasPassword"]]
    slots += [short(info["userCount"]), short(info["maxUsers"]), variables]
    return [*slots, short(info["spectatorCount"]), short(info["maxSpectators"])] if info["isGame"] else slots


def changeable(info: Data) -> dict[Id, Data]:
    """What a client must be told of a room when it changes, by the packet that says so."""
    spectators = {"s": info["maxSpectators"]} if info["isGame"] else {}
    return {
        Id.renameRoom: {"n": info["name"]},
        Id.roomPassword: {"p": info["hasPassword"]},
        Id.roomCapacity: {"u": info["maxUsers"], **spectators},
    }


@lru_cache(maxsize=1024)
def counts(roomId: int, users: int, spectators: int | None) -> bytes:
    """Everybody who watches the list is sent the same ones."""
    parameters = {"r": roomId, "uc": short(users)}
    return pack(Id.userCount, parameters if spectators is None else {**parameters, "sc": short(spectators)})


def entered(event: CoreEvent, types: Types) -> bytes:
    return pack(Id.userEntered, {"r": event.roomId, "u": user(event.data, types)})


def left(event: CoreEvent) -> bytes:
    return pack(Id.userLeft, {"r": event.roomId, "u": event.data["id"]})


def switched(event: CoreEvent) -> bytes:
    member, parameters = event.data, {"r": event.roomId, "u": event.data["id"]}
    if member["isSpectator"]:
        return pack(Id.switchToSpectator, parameters)
    return pack(Id.switchToPlayer, {**parameters, "p": short(member["playerId"])})


def chatMessage(kind: MessageKind, data: Data, **more: Any) -> bytes:
    params = {"p": data["params"]} if data.get("params") is not None else {}
    return pack(
        Id.message, {"t": Typed("byte", int(kind)), "u": data["user"]["id"], "m": data["text"], **params, **more}
    )


def announcement(event: CoreEvent) -> bytes:
    sender = event.data["user"] or _SERVER
    kind = MessageKind.admin if sender["role"] == "admin" else MessageKind.moderator
    return chatMessage(kind, {**event.data, "user": sender}, sd=user(sender, {}))


def publicMessage(event: CoreEvent) -> bytes:
    return chatMessage(MessageKind.public, event.data, r=event.roomId)


def objectMessage(event: CoreEvent) -> bytes:
    kind, sender = Typed("byte", int(MessageKind.object)), event.data["user"]["id"]
    return pack(Id.message, {"t": kind, "r": event.roomId, "u": sender, "p": asObject(event.data["object"])})


def roomVariablesChanged(event: CoreEvent, claims: Mapping[str, Claim], types: Types) -> bytes:
    return pack(Id.roomVariables, {"r": event.roomId, "vl": roomVariables(event.data["changes"], claims, types)})


def userVariablesChanged(event: CoreEvent, types: Types) -> bytes:
    return pack(Id.userVariables, {"u": event.data["user"], "vl": userVariables(event.data["changes"], types)})


def extensionMessage(message: ExtensionMessage, types: Types) -> bytes:
    parameters = {"c": message.name, "p": Hinted(asObject(message.data), types.get(message.name, {}))}
    try:
        return pack(Id.extension, parameters if message.roomId is None else {**parameters, "r": message.roomId})
    except Refusal as refusal:
        return extensionMessage(errorMessage(message.name, refusal), {})

"""Translates each `sys` request of a 1.x client into requests of the core."""

import string
from collections.abc import Callable
from functools import partial
from typing import Any
from xml.etree.ElementTree import Element

from ...core import requests
from ...core.refusal import Refusal
from ...features.moderation.requests import Announce
from ...features.variables.requests import ObjectMessage, SetUserVariables
from ..smartfox import Data, Variable
from . import shapes
from .client import Client
from .markup import attribute, child, escapeAttribute, integer, unescape
from .shapes import frame
from .values import readObject, readScalar

_KEY_ALPHABET = string.ascii_letters + string.digits + "_-"
_RECIPIENTS = "_$$_"
_FAILURES = {
    "login": ("logKO", 0, "<login e='{}' />"),
    "joinRoom": ("joinKO", -1, "<error msg='{}' />"),
    "autoJoin": ("joinKO", -1, "<error msg='{}' />"),
    "createRoom": ("createRmKO", -1, "<room e='{}' />"),
}


def refuse(client: Client, action: str, refusal: Refusal) -> None:
    if action in _FAILURES:
        answer, roomId, content = _FAILURES[action]
        client.connection.send(frame(answer, roomId, content.format(escapeAttribute(refusal.message))))
    else:
        client.sendError(action, refusal)


def _refusing(client: Client, body: Element) -> Callable[[Refusal], None]:
    return partial(refuse, client, body.get("action", ""))


def _roomOf(body: Element) -> int | None:
    return roomId if (roomId := integer(body.get("r", "-1"))) > 0 else None


def _text(body: Element) -> str:
    return unescape(child(body, "txt").text or "")


def _checkVersion(client: Client, body: Element) -> None:
    version = body.find("ver")
    digits = "" if version is None else version.get("v", "")
    isKnown = len(digits) == 3 and digits.isdecimal() and digits.startswith("1")
    client.connection.send(frame("apiOK" if isKnown else "apiKO", 0))
    if not isKnown:
        client.connection.close()


def _randomKey(client: Client, body: Element) -> None:
    client.key = client.key or "".join(_KEY_ALPHABET[byte % 64] for byte in client.connection.world.entropy(16))
    client.connection.send(frame("rndK", -1, f"<k>{client.key}</k>"))


def _login(client: Client, body: Element) -> None:
    def welcome(answer: Data) -> None:
        user = answer["user"]
        client.userId = user["id"]
        who = f"n='{escapeAttribute(user['name'])}' id='{user['id']}' mod='{shapes.isModerator(user)}'"
        client.connection.send(frame("logOK", 0, f"<login {who}/>"))

    element = child(body, "login")
    login = requests.Login(attribute(element, "z"), element.findtext("nick"), element.findtext("pword") or None)
    request = requests.KeyedLogin(login, client.key, login.password) if client.key else login
    client.submit(request, welcome, _refusing(client, body))


def _logout(client: Client, body: Element) -> None:
    client.submit(requests.Logout(), None, _refusing(client, body))


def _getRoomList(client: Client, body: Element) -> None:
    def refused(refusal: Refusal) -> None:
        client.showRooms([])
        client.sendError("getRmList", refusal)

    request = requests.GetRoomList(limit=client.connection.world.limits.maxRoomListPage, watch=True)
    client.submit(request, lambda page: client.showRooms(page["rooms"]), refused)


def _autoJoin(client: Client, body: Element) -> None:
    client.submit(requests.JoinMe(), None, _refusing(client, body))


def _joinRoom(client: Client, body: Element) -> None:
    element = child(body, "room")
    roomId = integer(element.get("id") or attribute(body, "r"))
    leave: bool | int = element.get("leave", "1") == "1"
    if leave and (old := integer(element.get("old", "-1"))) > 0:
        # A client goes on calling a room current after it has left it.
        leave = old if old in client.joined else False
    request = requests.JoinRoom(roomId, element.get("pwd"), element.get("spec") == "1", leave)
    client.submit(request, None, _refusing(client, body))


def _roomVariables(parent: Element) -> list[Variable]:
    return [
        (attribute(each, "n"), readScalar(each), each.get("pr") == "1", each.get("pe") == "1")
        for each in parent.iterfind("vars/var")
    ]


def _createRoom(client: Client, body: Element) -> None:
    element, left = child(body, "room"), _roomOf(body)
    variables, isGame, extension = _roomVariables(element), element.get("gam") == "1", element.find("xt")
    request = requests.CreateRoom(
        child(element, "name").text or "",
        maxUsers=integer(element.findtext("max") or "0") or None,
        maxSpectators=integer(element.get("spec", "0")) if isGame else 0,
        isGame=isGame,
        password=element.findtext("pwd") or None,
        extension=None if extension is None else extension.get("n") or None,
    )

    def created(room: Data) -> None:
        if isGame:
            leave = element.get("exit", "1") == "1" and (left if left in client.joined else True)
            join = requests.JoinRoom(room["id"], request.password, element.get("jas") == "1", leave or False)
            client.submit(join, None, partial(refuse, client, "joinRoom"))

    client.createRoom(request, variables, _refusing(client, body), created)


def _leaveRoom(client: Client, body: Element) -> None:
    element = body.find("rm")
    roomId = _roomOf(body) if element is None else integer(attribute(element, "id"))
    client.submit(requests.LeaveRoom(room=roomId), None, _refusing(client, body))


def _switch(client: Client, body: Element) -> None:
    action, roomId = attribute(body, "action"), _roomOf(body) or client.currentRoom
    wantsToPlay = action == "swSpec"
    isUnchanged = roomId in client.seats and (client.seats[roomId] > 0 if wantsToPlay else client.seats[roomId] < 0)

    def repeatSeat(outcome: Any) -> None:
        """The client takes its player id from the answer, so a failure repeats the one that it has."""
        if roomId in client.rooms and (isUnchanged or isinstance(outcome, Refusal)):
            client.connection.send(frame(action, roomId, f"<pid id='{client.seats.get(roomId, 0)}' />"))
        if isinstance(outcome, Refusal):
            client.sendError(action, outcome)

    kind = requests.SwitchToPlayer if wantsToPlay else requests.SwitchToSpectator
    client.submit(kind(room=roomId), repeatSeat, repeatSeat)


def _publicMessage(client: Client, body: Element) -> None:
    client.submit(requests.PublicMessage(_text(body), room=_roomOf(body)), None, client.chatRefused)


def _privateMessage(client: Client, body: Element) -> None:
    recipient = integer(attribute(child(body, "txt"), "rcp"))
    client.submit(requests.PrivateMessage(recipient, _text(body)), None, client.chatRefused)


def _moderatorMessage(client: Client, body: Element) -> None:
    element = child(body, "txt")
    if (kind := attribute(element, "t")) not in ("u", "r", "z"):
        raise Refusal("badRequest", "A moderator's message goes to u, r or z.")
    name, room = (integer(attribute(element, "id")) if kind == each else None for each in "ur")
    client.submit(Announce(_text(body), name, room), None, client.chatRefused)


def _setUserVariables(client: Client, body: Element) -> None:
    changes = {attribute(each, "n"): readScalar(each) for each in child(body, "vars").iterfind("var")}

    def ended(outcome: Refusal | None) -> None:
        client.ownChanges.remove(changes)
        if outcome is None:
            return
        if client.joined and (own := client.liveUser(client.userId)) is not None:
            # The client has made the changes already, so they are taken back.
            kept = {name: own.variables.get(name) for name in changes}
            client.sendList(shapes.update(client.currentRoom, kept, own.id))
        client.sendError("setUvars", outcome)

    client.ownChanges.append(changes)
    client.submit(SetUserVariables(changes), ended, ended)


def _setRoomVariables(client: Client, body: Element) -> None:
    keepOwner = child(body, "vars").get("so") == "0"
    roomId = _roomOf(body) or client.currentRoom
    client.setRoomVariables(roomId, _roomVariables(body), _refusing(client, body), keepOwner)


def _objectMessage(client: Client, body: Element) -> None:
    members, roomId = readObject(body.text, client.connection.world.limits.maxNesting - 1), _roomOf(body)
    to: list[int | str] | None = None
    if body.get("action") == "asObjG":
        to = [integer(each) for each in str(members.pop(_RECIPIENTS, None) or "").split(",") if each]
    client.submit(ObjectMessage(members, to, room=roomId), None, _refusing(client, body))


def _roundTrip(client: Client, body: Element) -> None:
    client.connection.send(frame("roundTripRes", client.currentRoom))


ACTIONS: dict[str, Callable[[Client, Element], None]] = {
    "verChk": _checkVersion,
    "rndK": _randomKey,
    "login": _login,
    "logout": _logout,
    "getRmList": _getRoomList,
    "autoJoin": _autoJoin,
    "joinRoom": _joinRoom,
    "createRoom": _createRoom,
    "leaveRoom": _leaveRoom,
    "swSpec": _switch,
    "swPl": _switch,
    "pubMsg": _publicMessage,
    "prvMsg": _privateMessage,
    "modMsg": _moderatorMessage,
    "setUvars": _setUserVariables,
    "setRvars": _setRoomVariables,
    "asObj": _objectMessage,
    "asObjG": _objectMessage,
    "roundTrip": _roundTrip,
    "loadB": lambda client, body: client.buddies.load(body),
    "addB": lambda client, body: client.buddies.add(body),
    "bPrm": lambda client, body: client.buddies.answer(body),
    "remB": lambda client, body: client.buddies.remove(body),
    "clearB": lambda client, body: client.buddies.clear(body),
    "setB": lambda client, body: client.buddies.block(body),
    "setBvars": lambda client, body: client.buddies.setVariables(body),
    "roomB": lambda client, body: client.buddies.locate(body),
}

"""Translates the buddy list to and from the feature `friends`."""

from collections.abc import Mapping
from typing import Any

from ...core import requests
from ...core.data.values import isSame
from ...core.messages.notices import CoreEvent
from ...core.names import foldName
from ...core.refusal import Refusal
from ...features.friends.requests import (
    AddFriend,
    AnswerFriendRequest,
    GetFriends,
    RemoveFriend,
    SetBlocked,
    SetFriendVariables,
)
from ..interpreter import Failed
from ..smartfox import Data
from . import shapes
from .client import Buddy, Client
from .parameters import read, readVariables
from .shapes import Id, MessageKind
from .values import Typed

_IS_SHOWN = "$__BV_ONLINE__"
_ONLINE, _OFFLINE, _LEFT = 0, 1, 2
_ABSENT = -1
# The key of a private message's `params` that marks it as a buddy message, and holds that one's own.
_MESSAGE = "buddyMessage"


def _refusing(client: Client, id: Id) -> Failed:
    return client.refusing(id, str(client.connection.world.limits.maxFriends))


def _list(client: Client) -> dict[str, Buddy]:
    if client.buddies is None:
        raise Refusal("badRequest", "Load the buddy list first.")
    return client.buddies


def _named(client: Client, parameters: Data) -> tuple[str, Buddy | None]:
    if len(name := read(parameters, "bn", str)) > 4 * client.connection.world.limits.maxNameLength:
        raise Refusal("badName", "No name is that long.")
    return name, _list(client).get(foldName(name))


def _buddyOf(client: Client, friend: Data) -> Buddy:
    name, variables, zone = friend["name"], friend["variables"], client.connection.zone
    if not friend["isOnline"]:
        return Buddy(name, _ABSENT, {key: value for key, value in variables.items() if key.startswith("$")})
    if zone and (user := zone.userByKey(friend["key"])):
        return Buddy(name, user.id, variables)
    # A friend on another node comes without an id, and a client takes one with none to be offline.
    earlier = (client.buddies or {}).get(foldName(name))
    return Buddy(name, earlier.id if earlier and earlier.id != _ABSENT else next(client.spareIds), variables)


def _slots(client: Client, buddy: Buddy) -> list[Any]:
    variables = shapes.buddyVariables(buddy.variables, client.types)
    return [buddy.id, buddy.name, foldName(buddy.name) in client.blocked, variables, buddy.isTemporary]


def _show(client: Client, buddy: Buddy) -> None:
    _list(client)[foldName(buddy.name)] = buddy
    client.send(Id.addBuddy, bn=_slots(client, buddy))


def _showTemporary(client: Client, name: str, id: int = _ABSENT) -> None:
    """For somebody who has asked to be a friend, or has written. The oldest makes way once there are too many."""
    temporary = [each for each in _list(client).values() if each.isTemporary]
    if len(temporary) >= client.connection.world.limits.maxFriends:
        _drop(client, temporary[0].name)
    _show(client, Buddy(name, id, {}, isTemporary=True))


def _drop(client: Client, name: str) -> None:
    if client.buddies and (buddy := client.buddies.pop(foldName(name), None)):
        client.send(Id.removeBuddy, bn=buddy.name)


def _sendPresence(client: Client, name: str, id: int, presence: int) -> None:
    client.send(Id.buddyPresence, bn=name, bi=id, o=Typed("byte", presence))


def _sendVariables(client: Client, name: str, changes: Mapping[str, Any]) -> None:
    client.send(Id.buddyVariables, bn=name, bv=shapes.buddyVariables(changes, client.types))


def load(client: Client, parameters: Data) -> None:
    if (user := client.liveUser(client.userId)) is not None:
        user.session.checkCredit(client.connection.world)

    def loaded(lists: Data) -> None:
        asking = [Buddy(person["name"], _ABSENT, {}, isTemporary=True) for person in lists["requests"]]
        friends = [_buddyOf(client, friend) for friend in lists["friends"]]
        client.buddies = {foldName(buddy.name): buddy for buddy in (*asking, *friends)}
        client.blocked = {foldName(person["name"]) for person in lists["blocked"]}
        client.sendList(
            Id.loadBuddies,
            bl=[_slots(client, buddy) for buddy in client.buddies.values()],
            mv=shapes.buddyVariables(lists["variables"], client.types),
            bs=Typed("string[]", client.options.buddyStates),
        )

    client.submit(GetFriends(), loaded, _refusing(client, Id.loadBuddies))


def add(client: Client, parameters: Data) -> None:
    client.submit(AddFriend(_named(client, parameters)[0]), None, _refusing(client, Id.addBuddy))


def remove(client: Client, parameters: Data) -> None:
    name, buddy = _named(client, parameters)
    if buddy is not None and buddy.isTemporary:
        _drop(client, name)
        # They may not have asked for anything.
        client.submit(AnswerFriendRequest(name, accept=False), None, lambda refusal: None)
    else:
        client.submit(RemoveFriend(name), None, _refusing(client, Id.removeBuddy))


def block(client: Client, parameters: Data) -> None:
    name, isBlocked = _named(client, parameters)[0], read(parameters, "bs", bool)

    def done(result: None) -> None:
        if client.buddies and (buddy := client.buddies.get(foldName(name))):
            (client.blocked.add if isBlocked else client.blocked.discard)(foldName(name))
            client.send(Id.blockBuddy, bn=buddy.name, bs=isBlocked, bd=_slots(client, buddy))

    client.submit(SetBlocked(name, isBlocked), done, _refusing(client, Id.blockBuddy))


def setVariables(client: Client, parameters: Data) -> None:
    changes = {name: value for name, value, *_ in readVariables(parameters, "bv")}
    refused = _refusing(client, Id.buddyVariables)
    client.submit(SetFriendVariables(changes), lambda _: _sendVariables(client, client.userName, changes), refused)


def setPresence(client: Client, parameters: Data) -> None:
    isShown = read(parameters, "o", bool)

    def done(result: None) -> None:
        _sendPresence(client, client.userName, client.userId or 0, _ONLINE if isShown else _OFFLINE)

    client.submit(SetFriendVariables({_IS_SHOWN: isShown}), done, _refusing(client, Id.buddyPresence))


def sendMessage(client: Client, id: int, text: str, params: Data | None) -> None:
    echo = shapes.chatMessage(MessageKind.buddy, {"user": {"id": client.userId}, "text": text, "params": params})
    request = requests.PrivateMessage(client.nameOf(id), text, {_MESSAGE: params})
    client.submit(request, lambda _: client.connection.send(echo), client.chatRefused)


def showMessage(client: Client, message: Data) -> bool:
    """False for a private message that is no buddy message, or that the client could not show as one."""
    params, sender = message.get("params") or {}, message["user"]
    if client.buddies is None or params.keys() != {_MESSAGE} or not isinstance(params[_MESSAGE], dict | None):
        return False
    buddy = client.buddies.get(foldName(sender["name"]))
    if buddy is None or (buddy.isTemporary and buddy.id != sender["id"]):
        _showTemporary(client, sender["name"], sender["id"])
    elif buddy.id == _ABSENT:
        return False
    known = {"id": client.buddies[foldName(sender["name"])].id}
    client.connection.send(
        shapes.chatMessage(MessageKind.buddy, {**message, "user": known, "params": params[_MESSAGE]})
    )
    return True


def _presenceOf(buddy: Buddy) -> int:
    return _LEFT if buddy.id == _ABSENT else _OFFLINE if buddy.variables.get(_IS_SHOWN) is False else _ONLINE


def changed(client: Client, event: CoreEvent) -> None:
    if client.buddies is None:
        return
    new = _buddyOf(client, event.data)
    if (old := client.buddies.get(foldName(new.name))) is None or old.isTemporary:
        _show(client, new)
        return
    client.buddies[foldName(new.name)] = new._replace(name=old.name)
    presence, before = _presenceOf(new), old.variables
    if (presence, new.id) != (_presenceOf(old), old.id):
        _sendPresence(client, old.name, new.id, presence)
    # A client drops the variables of a buddy who has left by itself.
    gone = {name: None for name in before if name not in new.variables and (presence != _LEFT or name[:1] == "$")}
    changes = gone | {name: value for name, value in new.variables.items() if not isSame(before.get(name), value)}
    changes.pop(_IS_SHOWN, None)
    if changes:
        _sendVariables(client, old.name, changes)


def removed(client: Client, event: CoreEvent) -> None:
    _drop(client, event.data["name"])


def requested(client: Client, event: CoreEvent) -> None:
    if client.buddies is not None and foldName(event.data["name"]) not in client.buddies:
        _showTemporary(client, event.data["name"])

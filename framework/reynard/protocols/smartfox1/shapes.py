"""The frames and elements that the server writes. Clients match them by their exact spelling."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from ...core.messages.notices import CoreEvent
from ..smartfox import Data, asObject, playerId
from .markup import cdata, escape, escapeAttribute
from .values import spell, writeObject, writeVariables

MAX_FRAME_BYTES = 32_767
"""The Java client drops a longer frame."""
# Two sets share a `joinOK`: the room's and the joiner's.
_MAX_VARIABLES_BYTES = 14_000


def frame(action: str, roomId: int | None = -1, content: str = "") -> bytes:
    return f"<msg t='sys'><body action='{action}' r='{roomId}'>{content}</body></msg>".encode()


def policy(domains: Iterable[str], port: int | None = None) -> bytes:
    ports = port or "*"
    grants = "".join(f"<allow-access-from domain='{escapeAttribute(each)}' to-ports='{ports}' />" for each in domains)
    return f"<cross-domain-policy>{grants}</cross-domain-policy>".encode()


def fitting(elements: Iterable[str], used: int = 0) -> list[str]:
    """As many elements from the start as fit one frame beside `used` bytes and the envelope."""
    space, fit = MAX_FRAME_BYTES - used - 200, []
    for element in elements:
        space -= len(element.encode())
        if space < 0:
            break
        fit.append(element)
    return fit


def briefVariables(variables: Mapping[str, Any]) -> str:
    """Empty if they would make the frame too long for a client. `oversizedVariables` then sends them one by one."""
    written = writeVariables(variables)
    return written if len(written.encode()) <= _MAX_VARIABLES_BYTES else writeVariables({})


def oversizedVariables(roomId: int | None, variables: Mapping[str, Any], userId: int | None = None) -> list[bytes]:
    if not variables or len(writeVariables(variables).encode()) <= _MAX_VARIABLES_BYTES:
        return []
    return [update(roomId, {name: value}, userId) for name, value in variables.items()]


def update(roomId: int | None, changes: Mapping[str, Any], userId: int | None = None) -> bytes:
    """Changes of a user's variables or, without `userId`, of the room's."""
    if userId is None:
        return frame("rVarsUpdate", roomId, writeVariables(changes))
    return frame("uVarsUpdate", roomId, f"{writeVariables(changes)}<user id='{userId}' />")


def isModerator(user: Data) -> int:
    return int(user["role"] in ("moderator", "admin"))


def user(member: Data) -> str:
    number = playerId(member)
    seat = f" s='{member['isSpectator']:d}' p='{number}'" if number else ""
    inner = f"<n>{cdata(member['name'])}</n>{briefVariables(member['variables'])}"
    return f"<u i='{member['id']}' m='{isModerator(member)}'{seat}>{inner}</u>"


def _roomFlags(room: Data) -> str:
    isOwned = room["ownerId"] is not None
    return f"id='{room['id']}' priv='{room['hasPassword']:d}' temp='{isOwned:d}' game='{room['isGame']:d}'"


def listedRoom(room: Data, variables: Mapping[str, Any]) -> str:
    kind = f" scnt='{room['spectatorCount']}'" if room["isGame"] else " lmb='1'" if room["isLimbo"] else ""
    sizes = f"ucnt='{room['userCount']}'{kind} maxu='{room['maxUsers']}' maxs='{room['maxSpectators']}'"
    inner = f"<n>{cdata(room['name'])}</n>{briefVariables(variables) if variables else ''}"
    return f"<rm {_roomFlags(room)} {sizes}>{inner}</rm>"


def roomAdded(room: Data, variables: Mapping[str, Any]) -> bytes:
    sizes = f"max='{room['maxUsers']}' spec='{room['maxSpectators']}' limbo='{room['isLimbo']:d}'"
    inner = f"<name>{cdata(room['name'])}</name>{briefVariables(variables)}"
    return frame("roomAdd", 0, f"<rm {_roomFlags(room)} {sizes}>{inner}</rm>")


def roomGone(roomId: int) -> bytes:
    return f"<msg t='sys'><body action='roomDel'><rm id='{roomId}'/></body></msg>".encode()


def counts(room: Data) -> bytes:
    numbers = f"u='{room['userCount']}'" + (f" s='{room['spectatorCount']}'" if room["isGame"] else "")
    return f"<msg t='sys'><body action='uCount' r='{room['id']}' {numbers}></body></msg>".encode()


def entered(event: CoreEvent) -> bytes:
    return frame("uER", event.roomId, user(event.data))


@lru_cache(maxsize=1)
def afterEntering(event: CoreEvent) -> list[bytes]:
    return oversizedVariables(event.roomId, event.data["variables"], event.data["id"])


def left(event: CoreEvent) -> bytes:
    return frame("userGone", event.roomId, f"<user id='{event.data['id']}' />")


def switched(event: CoreEvent) -> bytes:
    member = event.data
    action = "swPl" if member["isSpectator"] else "swSpec"
    return frame(action, event.roomId, f"<pid id='{playerId(member)}' u='{member['id']}' />")


def textMessage(action: str, roomId: int | None, senderId: int, text: str) -> bytes:
    return frame(action, roomId, f"<user id='{senderId}' /><txt>{cdata(escape(text))}</txt>")


def publicMessage(event: CoreEvent) -> bytes:
    return textMessage("pubMsg", event.roomId, event.data["user"]["id"], event.data["text"])


def objectMessage(event: CoreEvent) -> bytes:
    document = cdata(writeObject(asObject(event.data["object"])))
    return frame("dataObj", event.roomId, f"<user id='{event.data['user']['id']}' /><dataObj>{document}</dataObj>")


def roomVariables(event: CoreEvent) -> bytes:
    return update(event.roomId, event.data["changes"])


@lru_cache(maxsize=1)
def userVariables(event: CoreEvent, roomId: int) -> bytes:
    return update(roomId, event.data["changes"], event.data["user"])


def buddyVariables(tag: str, variables: Mapping[str, Any]) -> str:
    inner = "".join(f"<v n='{escapeAttribute(name)}'>{cdata(spell(value)[1])}</v>" for name, value in variables.items())
    return f"<{tag}>{inner}</{tag}>" if inner else ""


def buddy(friend: Data, userId: int | None, isBlocked: bool) -> str:
    inner = f"<n>{cdata(friend['name'])}</n>{buddyVariables('vs', friend['variables'])}"
    return f"<b s='{userId is not None:d}' i='{userId or -1}' x='{isBlocked:d}'>{inner}</b>"

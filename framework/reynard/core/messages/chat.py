"""Who hears chat."""

from typing import Any

from ..data.values import sizeOf
from ..events import PrivateMessage, PublicMessage
from ..limits.options import Limits
from ..model import deliver
from ..refusal import Refusal
from .descriptions import describeUser
from .notices import CoreEvent
from .unread import KeptEvent

Params = dict[str, Any] | None


def checkText(text: str, limits: Limits) -> str:
    if not text.strip() or len(text) > limits.maxTextLength:
        raise Refusal("badRequest", f"A message must have from 1 to {limits.maxTextLength} characters.")
    return text


def checkObject(value: Any, limits: Limits) -> None:
    if value is not None and sizeOf(value) > limits.maxObjectBytes:
        raise Refusal("tooLarge", f"An object can take at most {limits.maxObjectBytes} bytes.")


def _describe(message: PublicMessage | PrivateMessage, params: Params) -> dict[str, Any]:
    data = {"user": describeUser(message.user), "text": message.text}
    return data if params is None else {**data, "params": params}


def deliverPublic(message: PublicMessage, params: Params) -> None:
    user, room = message.user, message.room
    if user not in room:
        raise Refusal("notInRoom", f"You are not in {room.name}.")
    deliver(CoreEvent("publicMessage", room.id, _describe(message, params)), room._seats)


def deliverPrivate(message: PrivateMessage, params: Params, isBlocked: bool) -> None:
    """A blocked sender is not told."""
    if not message.to.isLoggedIn:
        raise Refusal("noSuchUser", f"{message.to.name} has left.")
    session = message.to.session
    if session.isClosed:
        raise Refusal("unavailable", f"{message.to.name} is moving to another node. Try again.")
    if session.unreadEvents is not None and session.unreadEvents.isFull:
        raise Refusal("busy", f"{message.to.name} is away, and has too many messages waiting.")
    if not isBlocked:
        session.post(KeptEvent("privateMessage", None, _describe(message, params)))

"""Who hears chat."""

from .events import PrivateMessage, PublicMessage
from .limits import Limits
from .notices import CoreEvent
from .refusal import Refusal
from .user import deliver, describeUser


def checkText(text: str, limits: Limits) -> str:
    if not text.strip() or len(text) > limits.maxTextLength:
        raise Refusal("badRequest", f"A message must have from 1 to {limits.maxTextLength} characters.")
    return text


def deliverPublic(message: PublicMessage) -> None:
    user, room = message.user, message.room
    if user not in room:
        raise Refusal("notInRoom", f"You are not in {room.name}.")
    deliver(CoreEvent("publicMessage", room.id, {"user": describeUser(user), "text": message.text}), room.seats)


def deliverPrivate(message: PrivateMessage, isBlocked: bool) -> None:
    """A blocked sender is not told."""
    if not message.to.isLoggedIn:
        raise Refusal("noSuchUser", f"{message.to.name} has left.")
    notice = CoreEvent("privateMessage", None, {"user": describeUser(message.user), "text": message.text})
    deliver(notice, () if isBlocked else (message.to,))

"""The tag by which a packed message names its room, and who can be sent one."""

from collections.abc import Iterable, Mapping

from ..model import Room, User
from .notices import ExtensionMessage
from .packed import Packed, PackedMessage


def tagOf(room: Room) -> int:
    """All of a room's id that a packed message has space for."""
    return room.id & 0xFFFF


def isTagClear(user: User, room: Room) -> bool:
    return user in room and (len(user.rooms) == 1 or [tagOf(each) for each in user.rooms].count(tagOf(room)) == 1)


def deliverPacked(message: PackedMessage, users: Iterable[User], room: Room, layouts: Mapping[str, Packed]) -> None:
    """Whoever could not tell the room from its tag, or has not been sent its layouts, gets the long form."""
    spelt = ExtensionMessage(message.name, message.roomId, message.data)
    for user in users:
        if user.isLoggedIn:
            user.session.send(message if layouts is room._layouts and isTagClear(user, room) else spelt)

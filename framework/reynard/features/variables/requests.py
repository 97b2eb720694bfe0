from typing import Any

from ...core.requests import PageSize, Request, RoomRequest
from ..feature import OwnerRequest


class SetUserVariables(Request):
    """Sets one's own variables. The answer is null, and those who share a room get `userVariables`.

    Refused with `tooLarge` past the limits.
    """

    variables: dict[str, Any]
    """The values to set. Null deletes one."""


class SetRoomVariables(OwnerRequest):
    """Sets a room's variables, all or none. The answer is null, and its members get `roomVariables`.

    The sender then owns them. The room's owner need not be inside. Refused with `notInRoom`, `tooLarge`, or
    `notAllowed` for somebody else's private variable.
    """

    variables: dict[str, Any]
    """The values to set. Null deletes one."""
    isPrivate: bool = False
    """Stops other clients from changing them."""
    isPersistent: bool = False
    """Keeps them until the sender leaves the zone, and not just the room."""
    keepOwner: bool = False
    """Those that exist keep their owner and their flags."""


class ObjectMessage(RoomRequest):
    """Sends plain data to members of a room, as the event `objectMessage`. The answer is null.

    Refused with `notInRoom`, or `noSuchUser` if one of `to` is not there.
    """

    object: Any
    to: list[int | str] | None = None
    """Names or ids of members. The default is all the others."""


class FindRooms(Request):
    """Finds listed rooms by their variables. The answer has `rooms`, each also with `variables`, and `next`.

    It passes over rooms with a password, but for those on the user's node that the user is in or owns. A `where` that
    is empty, or holds anything but strings, numbers and booleans, is refused with `badRequest`.
    """

    where: dict[str, Any]
    """Variables, and the values that they must have."""
    group: str | None = None
    hasSpace: bool = False
    limit: PageSize | None = None
    after: int | None = None
    """The `next` of the page before."""

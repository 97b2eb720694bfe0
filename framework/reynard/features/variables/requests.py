from typing import Any

from ...core.requests import PageSize, Request, RoomRequest
from ..feature import OwnerRequest


class SetUserVariables(Request):
    variables: dict[str, Any]


class SetRoomVariables(OwnerRequest):
    variables: dict[str, Any]
    isPrivate: bool = False
    isPersistent: bool = False
    keepOwner: bool = False


class ObjectMessage(RoomRequest):
    object: Any
    to: list[int | str] | None = None


class FindRooms(Request):
    where: dict[str, Any]
    group: str | None = None
    hasSpace: bool = False
    limit: PageSize | None = None
    after: int | None = None

"""What clients ask for, once a protocol has decoded it."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from .room import DEFAULT_GROUP

RoomRef = int | str


class Request(Struct, forbid_unknown_fields=True, gc=False):
    pass


class RoomRequest(Request, kw_only=True):
    room: RoomRef | None = None


class Login(Request):
    zone: str
    nick: str | None = None
    password: str | None = None
    token: str | None = None


class Resume(Request):
    resumeToken: str
    seen: Annotated[int, Meta(ge=0)] | None = None


class Logout(Request):
    pass


class Ping(Request):
    pass


class JoinMe(Request):
    pass


class GetRoomList(Request):
    group: str | None = None
    limit: Annotated[int, Meta(ge=1)] | None = None
    after: int | None = None
    watch: bool | None = None


class CreateRoom(Request):
    name: str
    maxUsers: int | None = None
    maxSpectators: int = 0
    isGame: bool = False
    password: str | None = None
    group: str = DEFAULT_GROUP


class JoinRoom(Request):
    room: RoomRef
    password: str | None = None
    asSpectator: bool = False
    leave: bool = True


class LeaveRoom(RoomRequest):
    pass


class SwitchToSpectator(RoomRequest):
    pass


class SwitchToPlayer(RoomRequest):
    pass


class PublicMessage(RoomRequest):
    text: str


class PrivateMessage(Request):
    to: str
    text: str


class Call(Request):
    cmd: str
    arguments: Any
    room: RoomRef | None = None
    ext: str | None = None

"""What clients ask for, once a protocol has decoded it."""

from functools import cache
from typing import Annotated, Any, ClassVar

from msgspec import Meta, Struct

from .refusal import Refusal
from .roomoptions import DEFAULT_GROUP

RoomRef = int | str
Moment = Annotated[float, Meta(ge=0, le=1e12)]
PageSize = Annotated[int, Meta(ge=1)]


class Request(Struct, forbid_unknown_fields=True, gc=False):
    holdsSecrets: ClassVar[bool] = False
    """If so, extensions are not shown its fields."""


class RoomRequest(Request, kw_only=True):
    room: RoomRef | None = None


class Login(Request):
    zone: str
    nick: str | None = None
    password: str | None = None
    token: str | None = None
    params: dict[str, Any] | None = None
    guestToken: str | None = None


class Register(Request):
    zone: str
    nick: str
    password: str
    guestToken: str | None = None


class Resume(Request):
    resumeToken: str
    seen: Annotated[int, Meta(ge=0)] | None = None
    reset: bool = False


class Logout(Request):
    pass


class Ping(Request):
    pass


class GetTime(Request):
    pass


class ViewSeen(RoomRequest):
    time: Moment
    compact: bool = False


class JoinMe(Request):
    pass


class GetRoomList(Request):
    group: str | None = None
    limit: PageSize | None = None
    after: int | None = None
    watch: bool | None = None


class GetMyRooms(Request):
    limit: PageSize | None = None
    after: Annotated[int, Meta(ge=0)] | None = None


class CreateRoom(Request):
    name: str = ""
    maxUsers: int | None = None
    maxSpectators: int = 0
    isGame: bool = False
    password: str | None = None
    group: str = DEFAULT_GROUP
    extension: str | None = None
    isListed: bool = True


class JoinRoom(Request):
    room: RoomRef | None = None
    password: str | None = None
    asSpectator: bool = False
    leave: bool | int = True
    code: str | None = None
    displayName: str | None = None


class SetDisplayName(RoomRequest):
    displayName: str | None = None


class LeaveRoom(RoomRequest):
    pass


class SwitchToSpectator(RoomRequest):
    pass


class SwitchToPlayer(RoomRequest):
    pass


class SetReady(RoomRequest):
    isReady: bool = True


class StartMatch(RoomRequest):
    pass


class Rematch(RoomRequest):
    pass


class PublicMessage(RoomRequest):
    text: str
    params: dict[str, Any] | None = None


class PrivateMessage(Request):
    to: str | int
    text: str
    params: dict[str, Any] | None = None


class Call(Request):
    cmd: str
    arguments: Any
    room: RoomRef | None = None
    ext: str | None = None
    isExtLoose: bool = False
    """Whether an `ext` that names no zone extension is passed over. It may be a client's name for the room's."""
    number: int | None = None
    seenAt: float | None = None


def _kinds(base: type[Request]) -> list[type[Request]]:
    return [leaf for kind in base.__subclasses__() for leaf in _kinds(kind) or [kind]]


@cache
def opName(kind: type[Request]) -> str:
    """A request's name, on the wire and in a zone's `forbid`."""
    name: str = getattr(kind, "standsFor", kind).__name__
    return name[0].lower() + name[1:]


CORE_REQUESTS = {opName(kind): kind for kind in _kinds(Request)}
"""By name. Features define the others."""


class UnknownOp(Refusal):
    """For an op that the protocol does not know. It keeps the data, since a feature of the client's zone may."""

    def __init__(self, op: str, data: Any) -> None:
        super().__init__("badRequest", f"There is no op called {op[:100]!r}.")
        self.op, self.data = op, data


class PackedCall(Request):
    """Has no name: it becomes a `Call` once its room's layouts have been looked up."""

    type: int
    tag: int
    payload: bytes


class KeyedLogin(Request):
    """A login of a client that has been given a key, with which it may have hashed its password."""

    login: Login
    key: str
    digest: str | None

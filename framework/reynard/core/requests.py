"""What clients ask for, once a protocol has decoded it."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from .room import DEFAULT_GROUP

RoomRef = int | str
PageSize = Annotated[int, Meta(ge=1)]


class Request(Struct, forbid_unknown_fields=True, gc=False):
    pass


class RoomRequest(Request, kw_only=True):
    room: RoomRef | None = None


class Login(Request):
    zone: str
    nick: str | None = None
    password: str | None = None
    token: str | None = None
    params: dict[str, Any] | None = None


class Register(Request):
    zone: str
    nick: str
    password: str


class Resume(Request):
    resumeToken: str
    seen: Annotated[int, Meta(ge=0)] | None = None
    reset: bool = False


class Logout(Request):
    pass


class Ping(Request):
    pass


class JoinMe(Request):
    pass


class GetRoomList(Request):
    group: str | None = None
    limit: PageSize | None = None
    after: int | None = None
    watch: bool | None = None


class CreateRoom(Request):
    name: str
    maxUsers: int | None = None
    maxSpectators: int = 0
    isGame: bool = False
    password: str | None = None
    group: str = DEFAULT_GROUP
    extension: str | None = None


class JoinRoom(Request):
    room: RoomRef
    password: str | None = None
    asSpectator: bool = False
    leave: bool | int = True


class LeaveRoom(RoomRequest):
    pass


class SwitchToSpectator(RoomRequest):
    pass


class SwitchToPlayer(RoomRequest):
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


# The rest are answered by a zone's features.


class ChangePassword(Request):
    password: str
    newPassword: str


class RevokeToken(Request):
    token: str | None = None


class SetRole(Request):
    name: str
    role: Literal["user", "moderator", "admin"]


class Finger(Request):
    name: str | None = None


class SetProfile(Request):
    profile: dict[str, Any]


class SetUserVariables(Request):
    variables: dict[str, Any]


class SetRoomVariables(RoomRequest):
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


class GetFriends(Request):
    pass


class AddFriend(Request):
    name: str


class AnswerFriendRequest(Request):
    name: str
    accept: bool


class RemoveFriend(Request):
    name: str


class LocateFriend(Request):
    name: str | int


class SetBlocked(Request):
    name: str
    isBlocked: bool = True


class SetFriendVariables(Request):
    variables: dict[str, Any]


class QuickJoin(Request):
    game: str
    where: dict[str, Any] = field(default_factory=dict)


class EnterQueue(Request):
    game: str


class LeaveQueue(Request):
    pass


class Invite(RoomRequest):
    name: str


class AnswerInvitation(Request):
    id: int
    accept: bool
    asSpectator: bool = False


class ChangeRoom(RoomRequest):
    isLocked: bool | None = None
    maxUsers: int | None = None
    maxSpectators: int | None = None


class KickFromRoom(RoomRequest):
    name: str


class GetRating(Request):
    name: str | None = None
    board: str = "default"


class GetLeaderboard(Request):
    board: str = "default"
    limit: PageSize = 20
    after: str | None = None


class Kick(Request):
    name: str
    reason: str = ""


class SanctionRequest(Request):
    name: str
    reason: str = ""
    seconds: float | None = None
    byAddress: bool = False


class Ban(SanctionRequest):
    pass


class Mute(SanctionRequest):
    pass


class GetSanctions(Request):
    after: str | None = None


class LiftSanction(Request):
    id: str


class Announce(Request):
    text: str
    name: str | int | None = None
    room: RoomRef | None = None
    everywhere: bool = False


def _kinds(base: type[Request]) -> list[type[Request]]:
    return [leaf for kind in base.__subclasses__() for leaf in _kinds(kind) or [kind]]


OP_NAMES = {kind: kind.__name__[0].lower() + kind.__name__[1:] for kind in _kinds(Request)}
"""Each request's name, on the wire and in a zone's `forbid`."""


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

"""What clients ask for, once a protocol has decoded it."""

from functools import cache
from typing import Annotated, Any, ClassVar, Protocol

from msgspec import Meta, Struct

from .refusal import Refusal
from .roomoptions import DEFAULT_GROUP

RoomRef = int | str
Moment = Annotated[float, Meta(ge=0, le=1e12)]
PageSize = Annotated[int, Meta(ge=1)]


class Request(Struct, forbid_unknown_fields=True, gc=False):
    """What a client may ask. Its `op` is the name of the class with a small first letter.

    Its fields are checked before its handler runs. A zone's `forbid` and the event `clientRequest` apply to it.
    """

    holdsSecrets: ClassVar[bool] = False
    """If so, extensions are not shown its fields."""


class RoomRequest(Request, kw_only=True):
    """Concerns a room that the user is in."""

    room: RoomRef | None = None
    """An id or a name. The default is the room last joined."""


class Login(Request):
    """Enters a zone, as a guest or with an account.

    The answer has `user`, `resumeToken`, `guestToken` for a guest, `token` for an account, and `cluster` in a cluster.
    """

    zone: str
    nick: str | None = None
    """A guest without one is given a name."""
    password: str | None = None
    token: str | None = None
    """An account's token, in place of its name and password."""
    params: dict[str, Any] | None = None
    """For the zone's `loginRequest` event."""
    guestToken: str | None = None
    """From an earlier login, to be the same guest."""
    takeOver: bool = True
    """If false, an account that is in the zone already, even away, is refused with `alreadyConnected`. It is for a
    login that the player has not asked for."""


class Register(Request):
    """Makes an account and logs in to it, in place of `login`. The answer is that of `login`, with a `token`.

    Refused with `nameTaken`, `badPassword`, `tooManyAttempts`, or `notAllowed` where the zone takes no registrations.
    """

    zone: str
    nick: str
    password: str
    guestToken: str | None = None
    """From a guest's login. The account is then that guest's successor, and may take their name."""


class Resume(Request):
    """Continues a session on a new connection, as its first request.

    The answer has a new `resumeToken`, `lastRequest`, `reset`, `user`, the ids of the user's `rooms`, and `cluster` in
    a cluster.
    """

    resumeToken: str
    seen: Annotated[int, Meta(ge=0)] | None = None
    """How many messages the client has received. Without it there is a reset."""
    reset: bool = False
    """Asks for a reset, as a reloaded page does."""


class Logout(Request):
    """Leaves the zone. The answer is null, and the connection stays open for another `login`."""


class Ping(Request):
    """The answer is null. It comes at once, even before the login."""


class GetTime(Request):
    """The answer is the server's clock, in seconds since 1970. It comes at once."""


class ViewSeen(RoomRequest):
    """Reports that the client has the timed update of that `time`. It needs no `id`, and the answer is null."""

    time: Moment
    compact: bool = False
    """Asks for the room's updates in their binary form."""


class JoinMe(Request):
    """Asks the game for a seat. The answer is null.

    It raises the event `joinMe`. With no handler, the user joins the first `autoJoin` room with a free place.
    """


class GetRoomList(Request):
    """Lists the zone's rooms. The answer has `rooms`, and `next`: the `after` of the next page, or null."""

    group: str | None = None
    limit: PageSize | None = None
    after: int | None = None
    watch: bool | None = None
    """True subscribes to `roomListChanged` for that group, or for all groups. False ends that."""


class GetMyRooms(Request):
    """Lists the rooms that hold a seat for the user. The answer has `rooms`, each with `variables`, and `next`."""

    limit: PageSize | None = None
    after: Annotated[int, Meta(ge=0)] | None = None


class CreateRoom(Request):
    """Makes a room, which the caller owns but has not joined. The answer is the room.

    It needs the zone's `allowCreateRoom`.
    """

    name: str = ""
    """Only an unlisted room may go without."""
    maxUsers: int | None = None
    maxSpectators: int = 0
    isGame: bool = False
    password: str | None = None
    group: str = DEFAULT_GROUP
    extension: str | None = None
    """One of the zone's `roomExtensions`."""
    isListed: bool = True
    """With false, outsiders cannot see the room, and enter it by its `code`."""


class JoinRoom(Request):
    """Joins either `room`, or the unlisted room that has `code`. The answer is the room."""

    room: RoomRef | None = None
    password: str | None = None
    asSpectator: bool = False
    leave: bool | int = True
    """True leaves the room last joined, false leaves none, and an id leaves that room."""
    code: str | None = None
    displayName: str | None = None


class SetDisplayName(RoomRequest):
    """Sets the name that others see in a room, or drops it with null. The answer is the member."""

    displayName: str | None = None


class LeaveRoom(RoomRequest):
    """Leaves a room. The answer is null."""


class SwitchToSpectator(RoomRequest):
    """Gives up playing in a game room, and stays to watch. The answer is the member."""


class SwitchToPlayer(RoomRequest):
    """Takes a free player's place in a game room. The answer is the member."""


class SetReady(RoomRequest):
    """Says whether the user is ready for the room's match. The answer is null."""

    isReady: bool = True


class StartMatch(RoomRequest):
    """Starts the room's match, for its host. The answer is null."""


class Rematch(RoomRequest):
    """Asks to play again once the room's match is over. The answer is null."""


class PublicMessage(RoomRequest):
    """Says something to everyone in a room. The answer is null."""

    text: str
    params: dict[str, Any] | None = None
    """The game's own data, of up to `maxObjectBytes`. Neither the word filter nor an extension sees it."""


class PrivateMessage(Request):
    """Says something to one user. The answer is null."""

    to: str | int
    """A name or an id."""
    text: str
    params: dict[str, Any] | None = None
    """The game's own data, as in `publicMessage`."""


class Call(Request):
    """Runs an extension's command. The answer is what the command returns.

    Unlike any other request, it has its keys beside `op`, and `data` holds the command's arguments.
    """

    cmd: str
    arguments: Any
    room: RoomRef | None = None
    """An id or a name. The default is the room last joined."""
    ext: str | None = None
    """The zone extension to prefer, which must exist."""
    isExtLoose: bool = False
    """Whether an `ext` that names no zone extension is passed over. It may be a client's name for the room's."""
    number: int | None = None
    """For a tick input: an integer from 1 to 2^31, which rises by one."""
    seenAt: float | None = None
    """The moment that the player was being shown."""


class InputCall(Protocol):
    """A `Call` that wants no answer and has only flat arguments, as a tick's input usually is."""

    cmd: str
    data: Any
    room: int | None
    number: int | None
    seenAt: float | None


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

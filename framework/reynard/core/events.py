"""The internal events that extensions receive. A handler is named after its event: `userJoin` takes a `UserJoin`."""

import hashlib
import hmac
from typing import Any, Literal

import attrs

from .model import Room, Session, User

ExitReason = Literal["left", "moved", "destroyed", "loggedOut", "lost", "kicked", "idle"]


class Event:
    __slots__ = ()


@attrs.frozen
class ServerReady(Event):
    """Every extension has started, and the configured rooms exist."""


@attrs.frozen
class LoginRequest(Event):
    """A client wants to log in. Let it in with `await api.loginUser`; returning without that refuses it."""

    session: Session
    nick: str
    password: str | None = attrs.field(repr=False)
    token: str | None = attrs.field(repr=False)
    isRegistration: bool = False
    params: dict[str, Any] = attrs.field(factory=dict, repr=False)
    key: str | None = attrs.field(default=None, repr=False)
    digest: str | None = attrs.field(default=None, repr=False)

    def checkPassword(self, expected: str) -> bool:
        """Whether the client has shown that it knows `expected`, in the clear or as the MD5 of `key` and that."""
        hashed = hashlib.md5(f"{self.key}{expected}".encode()).hexdigest()
        proofs = ((self.password, expected), (self.digest and self.digest.lower(), hashed))
        return any(given and hmac.compare_digest(given.encode(), right.encode()) for given, right in proofs)


@attrs.frozen
class JoinMe(Event):
    """A user asks to be put in a room of the zone's choosing."""

    user: User


@attrs.frozen
class JoinRequest(Event):
    """A client asks to join a room. Raise `Refusal` to keep it out."""

    user: User
    room: Room
    asSpectator: bool


@attrs.frozen
class UserJoin(Event):
    """A user has entered a room. Exactly one `UserExit` follows, unless the server stops first."""

    user: User
    room: Room
    playerId: int | None
    isSpectator: bool


@attrs.frozen
class UserExit(Event):
    """A user has left a room, for whatever reason. `playerId` is the number that they had."""

    user: User
    room: Room
    playerId: int | None
    isSpectator: bool
    reason: ExitReason


@attrs.frozen
class UserAway(Event):
    """A user's connection has dropped. They keep their seats until `UserBack`, or until the zone's grace runs out."""

    user: User
    rooms: tuple[Room, ...]


@attrs.frozen
class UserBack(Event):
    """A user who was away has resumed."""

    user: User
    rooms: tuple[Room, ...]


@attrs.frozen
class UserLost(Event):
    """A user has gone for good. Follows the `UserExit` of each of `rooms`."""

    user: User
    rooms: tuple[Room, ...]


@attrs.frozen
class LogOut(Event):
    """A user has logged out and is still connected. Follows the `UserExit` of each of `rooms`."""

    user: User
    rooms: tuple[Room, ...]


@attrs.frozen
class NewRoom(Event):
    room: Room


@attrs.frozen
class RoomLost(Event):
    """A room has been destroyed. Follows the `UserExit` of each member."""

    room: Room


@attrs.frozen
class SpectatorSwitched(Event):
    """A spectator has become player number `playerId`."""

    user: User
    room: Room
    playerId: int


@attrs.frozen
class PlayerSwitched(Event):
    """The player who had the number `playerId` has become a spectator."""

    user: User
    room: Room
    playerId: int


@attrs.define
class PublicMessage(Event):
    """Chat on its way to a room. Assign to `text` to change it, or raise `Refusal` to stop it."""

    user: User = attrs.field(on_setattr=attrs.setters.frozen)
    room: Room = attrs.field(on_setattr=attrs.setters.frozen)
    text: str = attrs.field(validator=attrs.validators.instance_of(str))


@attrs.define
class PrivateMessage(Event):
    """Chat on its way to one user. Assign to `text` to change it, or raise `Refusal` to stop it."""

    user: User = attrs.field(on_setattr=attrs.setters.frozen)
    to: User = attrs.field(on_setattr=attrs.setters.frozen)
    text: str = attrs.field(validator=attrs.validators.instance_of(str))


@attrs.frozen
class ClientRequest(Event):
    """A client asks something of one of the zone's features. Raise `Refusal` to stop it."""

    user: User
    room: Room | None
    op: str
    data: dict[str, Any]


@attrs.frozen
class RoomChanged(Event):
    """A room has been locked, unlocked or resized."""

    room: Room


@attrs.frozen
class RoomVariablesChanged(Event):
    """In `changes`, None stands for a variable that has gone."""

    room: Room
    changes: dict[str, Any]


@attrs.frozen
class UserVariablesChanged(Event):
    user: User
    rooms: tuple[Room, ...]
    changes: dict[str, Any]


@attrs.frozen
class DisplayNameChanged(Event):
    """A member goes by another name in this room."""

    user: User
    room: Room
    displayName: str


@attrs.frozen
class MatchRated(Event):
    """A reported match has changed these ratings, given by user key. `room` is the one that reported it."""

    room: Room | None
    matchId: str
    board: str
    ratings: dict[str, int]
    changes: dict[str, int] = attrs.Factory(dict)


ZONE_EVENTS: dict[str, type[Event]] = {
    name[0].lower() + name[1:]: kind
    for name, kind in list(globals().items())
    if Event in getattr(kind, "__bases__", ())
}
"""All of the above, by the names of their handlers."""
ROOM_EVENTS = {
    name: kind
    for name, kind in ZONE_EVENTS.items()
    if kind is not NewRoom and (hasattr(kind, "room") or hasattr(kind, "rooms"))
}
"""Those about a room that is running, which its own extension hears too."""

MEMBER_EVENTS = (
    UserJoin,
    UserExit,
    UserAway,
    UserBack,
    SpectatorSwitched,
    PlayerSwitched,
    UserVariablesChanged,
    DisplayNameChanged,
)
"""Those that tell of a change in who is in a room, or how."""
SHOWN_EVENTS = (*MEMBER_EVENTS, RoomChanged, RoomVariablesChanged)
"""Those that tell of a change in what a view may show, beside the state."""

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
    """Every extension has started and the configured rooms exist. It comes before the first client is served."""


@attrs.frozen
class LoginRequest(Event):
    """A client asks to log in, or to register. Let it in with `await api.loginUser`, or raise `Refusal`.

    Later handlers don't run after one that lets it in. Returning without that passes the request on, and after the last
    handler it is refused with `loginRefused`. Raising after `loginUser` logs the user out again. In a zone without a
    handler, any free name is let in.
    """

    session: Session
    """The client, to pass to `api.loginUser`."""
    nick: str
    """The name that it asks for, which may be blank."""
    password: str | None = attrs.field(repr=False)
    """What it sent as its password, or None."""
    token: str | None = attrs.field(repr=False)
    """What it sent as its token, or None."""
    isRegistration: bool = False
    """Whether it asks for a new account."""
    params: dict[str, Any] = attrs.field(factory=dict, repr=False)
    """Whatever else the game's own client sent."""
    key: str | None = attrs.field(default=None, repr=False)
    """For a SmartFoxServer client that hashes its password: the key that it was given."""
    digest: str | None = attrs.field(default=None, repr=False)
    """The hash that such a client sent. `checkPassword` checks it."""

    def checkPassword(self, expected: str) -> bool:
        """Whether the client has shown that it knows `expected`, in the clear or as the MD5 of `key` and that."""
        hashed = hashlib.md5(f"{self.key}{expected}".encode()).hexdigest()
        proofs = ((self.password, expected), (self.digest and self.digest.lower(), hashed))
        return any(given and hmac.compare_digest(given.encode(), right.encode()) for given, right in proofs)


@attrs.frozen
class JoinMe(Event):
    """A user asks to be put in a room of the zone's choosing.

    Every handler runs, even if an earlier one has seated the user, and none needs to seat them at once. In a zone
    without a handler, the user joins the first `autoJoin` room with a free place.
    """

    user: User


@attrs.frozen
class JoinRequest(Event):
    """A client asks to join a room, or is about to be put in an `autoJoin` room. Raise `Refusal` to keep it out.

    The password is checked before this, and the place is taken after it. So the join can still fail with `roomFull`,
    and only `UserJoin` says that it happened. `api.joinRoom` does not fire it.
    """

    user: User
    room: Room
    asSpectator: bool


@attrs.frozen
class UserJoin(Event):
    """A user has entered a room. Exactly one `UserExit` follows, unless the server stops first."""

    user: User
    room: Room
    playerId: int | None
    """The user's number in a game room, from 1. None for a spectator, and in other rooms."""
    isSpectator: bool


@attrs.frozen
class UserExit(Event):
    """A user has left a room, for whatever reason."""

    user: User
    room: Room
    playerId: int | None
    """The number that they had, or None."""
    isSpectator: bool
    reason: ExitReason
    """Why they are out:

    - `left`: by `leaveRoom`.
    - `moved`: they joined another room, or moved to another node.
    - `destroyed`: the room has gone.
    - `loggedOut`: they logged out, or were logged out.
    - `kicked`: the room's owner or a moderator put them out.
    - `idle`: they did not act within the room's `idleTimeout`.
    - `lost`: they closed the connection, stayed away too long, or were disconnected.
    """


@attrs.frozen
class UserAway(Event):
    """A user's connection has dropped. They keep their seats until `UserBack`, or for the zone's `resumeGrace`."""

    user: User
    rooms: tuple[Room, ...]


@attrs.frozen
class UserBack(Event):
    """A user who was away has resumed, or has logged in again."""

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
    """A room has been created, a configured one included."""

    room: Room


@attrs.frozen
class RoomLost(Event):
    """A room has been destroyed. Its own extension gets this after each member's `UserExit`, and before `stop`."""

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
    """Chat on its way to a room. Raise `Refusal` to stop it."""

    user: User = attrs.field(on_setattr=attrs.setters.frozen)
    room: Room = attrs.field(on_setattr=attrs.setters.frozen)
    text: str = attrs.field(validator=attrs.validators.instance_of(str))
    """Assign to it to change the message. Later handlers see the new text."""


@attrs.define
class PrivateMessage(Event):
    """Chat on its way from `user` to `to`. Raise `Refusal` to stop it."""

    user: User = attrs.field(on_setattr=attrs.setters.frozen)
    to: User = attrs.field(on_setattr=attrs.setters.frozen)
    text: str = attrs.field(validator=attrs.validators.instance_of(str))
    """Assign to it to change the message. Later handlers see the new text."""


@attrs.frozen
class ClientRequest(Event):
    """A client makes a request of one of the zone's features, or `setDisplayName`. Raise `Refusal` to stop it."""

    user: User
    room: Room | None
    """The room that the request is about, or None."""
    op: str
    """The request's name."""
    data: dict[str, Any]
    """A copy of its data. It is empty where it would hold a password or a token."""


@attrs.frozen
class RoomChanged(Event):
    """A room has been locked, unlocked or resized."""

    room: Room


@attrs.frozen
class RoomVariablesChanged(Event):
    """A room's variables, or their owners, have changed."""

    room: Room
    changes: dict[str, Any]
    """The new values by name. None stands for a variable that has gone."""


@attrs.frozen
class UserVariablesChanged(Event):
    """A user's variables have changed."""

    user: User
    rooms: tuple[Room, ...]
    changes: dict[str, Any]
    """The new values by name. None stands for a variable that has gone."""


@attrs.frozen
class DisplayNameChanged(Event):
    """A member goes by another name in this room."""

    user: User
    room: Room
    displayName: str


@attrs.frozen
class MatchRated(Event):
    """A reported match has been rated."""

    room: Room | None
    """The room that reported it. None if a zone extension did, and after a restart."""
    matchId: str
    board: str
    ratings: dict[str, int]
    """The new ratings, by user key."""
    changes: dict[str, int] = attrs.Factory(dict)
    """By how much each has moved."""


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

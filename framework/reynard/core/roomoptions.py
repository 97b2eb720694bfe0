"""What a room is set up with, and the values that it holds for its seats and variables."""

import math
from typing import Literal

import attrs

from .refusal import Refusal

DEFAULT_GROUP = "default"
_MAX_SIZE = 2**31 - 1

Lifetime = Literal["untilEmpty", "withOwner", "kept"]
MatchPhase = Literal["waiting", "playing", "over"]


@attrs.frozen(kw_only=True)
class RoomOptions:
    maxUsers: int | None = None
    """Its places, not counting spectators. Without it, 50, or 10000 in limbo."""
    maxSpectators: int = 0
    """Places for spectators. Needs `isGame`."""
    isGame: bool = attrs.field(default=False, converter=bool)
    """Whether players get numbers from 1, and the room may have spectators."""
    isLimbo: bool = attrs.field(default=False, converter=bool)
    """Whether clients are not told who else is there, so that the room can hold thousands. Not with `isGame`."""
    password: str | None = attrs.field(default=None, repr=False)
    """Needed to join. Never empty, and not with `autoJoin`."""
    group: str = DEFAULT_GROUP
    """A label by which rooms are listed, watched and found."""
    idleTimeout: float | None = None
    """Seconds after which an idle player is put out. Needs `isGame`."""
    isListed: bool = attrs.field(default=True, converter=bool)

    def __attrs_post_init__(self) -> None:
        for name, kind in (("maxUsers", int | None), ("maxSpectators", int), ("password", str | None), ("group", str)):
            if not isinstance(getattr(self, name), kind):
                raise TypeError(f"{name} cannot be a {type(getattr(self, name)).__name__}")
        if self.maxUsers is not None and not 1 <= self.maxUsers <= _MAX_SIZE:
            raise Refusal("badRequest", f"maxUsers must be from 1 to {_MAX_SIZE}.")
        if not 0 <= self.maxSpectators <= _MAX_SIZE:
            raise Refusal("badRequest", f"maxSpectators must be from 0 to {_MAX_SIZE}.")
        if self.maxSpectators and not self.isGame:
            raise Refusal("badRequest", "maxSpectators needs isGame: only game rooms have spectators.")
        if self.idleTimeout is not None and not (self.isGame and 0 < self.idleTimeout < math.inf):
            raise Refusal("badRequest", "idleTimeout is a number of seconds above zero, and needs isGame.")
        if self.isGame and self.isLimbo:
            raise Refusal("badRequest", "isGame and isLimbo cannot both be set.")


@attrs.frozen
class Seat:
    playerId: int | None = None
    isSpectator: bool = False
    displayName: str | None = None


@attrs.frozen
class LateSeat(Seat):
    """A spectator's, for somebody who asked to play during a match. `Rooms.enter` makes it an ordinary one."""


@attrs.frozen
class Claim:
    """Whose a room variable is: a user's, by key, or the server's."""

    owner: str | None
    isPrivate: bool = False
    isPersistent: bool = False


@attrs.frozen
class Maker:
    """Whose quota a room counts against."""

    key: str
    network: str


ORDINARY_SEAT = Seat()

"""What an extension declares about its matches."""

import math
from typing import Literal, get_args

import attrs

from ..core.roomoptions import RoomOptions

Start = Literal["ready", "host", "full", "manual"]

MAX_PLAYERS = 100
"""Each change sends all seats to all members."""


@attrs.frozen(kw_only=True)
class MatchRules:
    minPlayers: int = 2
    """The least number of seats in a match."""
    maxPlayers: int = attrs.Factory(lambda self: self.minPlayers, takes_self=True)
    """The most, up to 100. By default `minPlayers`. A room that is made with a smaller `maxUsers` keeps that."""
    maxSpectators: int = 0
    """For a room that is made without a number of its own."""
    teams: int | None = None
    """How many teams there are, counted from 1. A player joins the one that the queue has chosen, or the smallest."""
    start: Start = "ready"
    """What starts a match: every player's `setReady`, the host, a full room, or `self.match.start()`."""
    startAfter: float | None = None
    """Once there have been enough players for this many seconds, the match starts without being asked to."""
    bot: type | None = None
    """The subclass of `Bot` for `fillSeats` and `standInAfter`."""
    fillSeats: bool = False
    """Whether bots make up the number to `minPlayers`, so that one person is enough."""
    standInAfter: float | None = None
    """For how many seconds a player may be away before a bot plays for them."""
    keepSeats: bool = False
    """Whether a player may leave the room and come back to the match, which `getMyRooms` lists meanwhile."""
    rated: bool | str = False
    """True, or the name of a board, to report each result to the zone's ratings."""

    def __attrs_post_init__(self) -> None:
        for name, least, most in (
            ("minPlayers", 1, MAX_PLAYERS),
            ("maxPlayers", self.minPlayers, MAX_PLAYERS),
            ("maxSpectators", 0, 2**31 - 1),
            *([] if self.teams is None else [("teams", 2, self.maxPlayers)]),
        ):
            if type(value := getattr(self, name)) is not int or not least <= value <= most:
                raise TypeError(f"{name} must be a whole number from {least} to {most}, not {value!r}")
        for name in ("startAfter", "standInAfter"):
            if (value := getattr(self, name)) is not None and not (
                type(value) in (int, float) and 0 <= value < math.inf
            ):
                raise TypeError(f"{name} must be a number of seconds, not {value!r}")
        if self.start not in get_args(Start):
            raise TypeError(f"start must be one of {', '.join(get_args(Start))}, not {self.start!r}")
        if (self.bot is not None) != (self.fillSeats or self.standInAfter is not None):
            raise TypeError("bot goes with fillSeats=True, standInAfter=SECONDS or both")
        if not isinstance(self.rated, bool | str) or self.rated == "":
            raise TypeError(f"rated must be True, False or the name of a board, not {self.rated!r}")

    @property
    def letsPlayersReturn(self) -> bool:
        return self.keepSeats or self.standInAfter is not None

    def fit(self, options: RoomOptions) -> RoomOptions:
        """Makes them a game room's. A room may be smaller than the rules allow, and not larger."""
        return attrs.evolve(
            options,
            isGame=True,
            maxUsers=min(options.maxUsers or self.maxPlayers, self.maxPlayers),
            maxSpectators=options.maxSpectators or self.maxSpectators,
        )

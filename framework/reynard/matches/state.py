"""A room's match as data. Nothing here changes in place, so undoing a turn is keeping the earlier value.

Saved rooms and recordings hold these. Every later release must read them: add fields with defaults.
"""

from typing import Any

import attrs

from ..core.roomoptions import MatchPhase

BOT_KEY_PREFIX = "bot:"
"""Begins the key of a seat that was filled with a bot. The key outlasts the bots that play the seat."""
VACANT_KEY_PREFIX = "vacant:"
"""Begins the key of a seat that is nobody's."""


@attrs.frozen(kw_only=True)
class MatchSeat:
    """One place in a match."""

    number: int = 0
    """During a match, its index in `seats`. Afterwards it is nobody else's until the next match starts."""
    key: str = ""
    """The player's key, also while a bot stands in for them."""
    name: str = ""
    """The player's display name."""
    team: int | None = None
    """From 1, or None in a match without teams."""
    isReady: bool = False
    """Whether the player has asked for the next match."""
    isAway: bool = False
    """Whether the player has lost the connection, or has left."""
    isBot: bool = False
    """Whether a bot plays it now."""
    hasLeft: bool = False
    """Whether the player has left the room. With `keepSeats` or `standInAfter`, they may come back."""


@attrs.frozen(kw_only=True)
class MatchStanding:
    """How one seat did."""

    number: int
    """The seat's number."""
    key: str
    """The seat's key."""
    name: str
    """The player's display name."""
    team: int | None
    """From 1, or None in a match without teams."""
    place: int | None
    """From 1, and shared by those who drew. None in a match that was abandoned."""
    score: int | float | None = None
    """As given to `end` in `scores`."""
    rating: int | None = None
    """The new rating, once the match has been rated."""
    ratingChange: int | None = None
    """By how much the match has changed it."""


@attrs.frozen(kw_only=True)
class MatchResult:
    """How a match ended."""

    standings: tuple[MatchStanding, ...]
    """The best first."""
    isForfeit: bool = False
    """Whether it was won because the others left."""
    isAbandoned: bool = False
    """Whether it ended without places."""
    isRated: bool = False
    """Whether it counts for ratings."""
    details: Any = None
    """As given to `end`."""


@attrs.frozen(kw_only=True)
class MatchState:
    phase: MatchPhase = "waiting"
    number: int = 0
    id: str = ""
    seats: tuple[MatchSeat, ...] = ()
    result: MatchResult | None = None
    hostKey: str | None = None
    startsAt: float | None = None
    playerIds: tuple[int | None, ...] = ()
    """During a match, each seat's number in the room."""
    accountKeys: tuple[str, ...] = ()
    """Those of the seats that can be rated."""
    bots: dict[str, int] = attrs.Factory(dict)
    """The seat's number for the key of each bot that the match has brought into the room. -1 once it is to leave."""
    timers: dict[str, int] = attrs.Factory(dict)
    """By the key of the player whom a bot is to stand in for. The countdown to the start is under ""."""


def isFilled(seat: MatchSeat) -> bool:
    return seat.key.startswith(BOT_KEY_PREFIX)

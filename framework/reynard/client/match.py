"""A room's match, as one member sees it."""

from typing import Any, Literal

import msgspec


class MatchSeat(msgspec.Struct, frozen=True, kw_only=True):
    """A player's place in a match. During a match, `number` is its index in `seats`."""

    number: int
    key: str
    name: str
    team: int | None
    isReady: bool
    isAway: bool
    isBot: bool
    hasLeft: bool


class MatchStanding(msgspec.Struct, frozen=True, kw_only=True):
    """How one seat did. `place` is from 1, and None in a match that was abandoned."""

    number: int
    key: str
    name: str
    team: int | None
    place: int | None
    score: int | float | None
    rating: int | None
    ratingChange: int | None


class MatchResult(msgspec.Struct, frozen=True, kw_only=True):
    """How the last match ended. The best of `standings` is first."""

    standings: list[MatchStanding]
    isForfeit: bool
    isAbandoned: bool
    isRated: bool
    details: Any
    me: MatchStanding | None
    """None for somebody who was not in that match."""


class Match(msgspec.Struct, frozen=True, kw_only=True):
    """A room's match. `me` is None for somebody who only watches, and `startsAt` is when a countdown ends."""

    phase: Literal["waiting", "playing", "over"]
    number: int
    start: str
    minPlayers: int
    maxPlayers: int
    fillSeats: bool
    hostKey: str | None
    startsAt: float | None
    seats: list[MatchSeat]
    result: MatchResult | None
    me: MatchSeat | None
    isHost: bool


def matchFor(key: str | None, data: dict[str, Any] | None) -> Match | None:
    """Every member is sent the same, so what is their own is found here."""
    if data is None:
        return None
    if result := data["result"]:
        result = {**result, "me": next((each for each in result["standings"] if each["key"] == key), None)}
    me = next((seat for seat in data["seats"] if seat["key"] == key and not seat["hasLeft"]), None)
    return msgspec.convert({**data, "result": result, "me": me, "isHost": data["hostKey"] == key}, Match)

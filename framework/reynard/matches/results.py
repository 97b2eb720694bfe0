"""Turns places or scores, by player or by team, into standings."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from .state import MatchSeat, MatchStanding


def standingsOf(seats: Sequence[MatchSeat], values: Mapping[Any, float], areScores: bool) -> tuple[MatchStanding, ...]:
    """Those who are not named share the last place. If nobody is, nobody has a place."""
    known = {seat.key for seat in seats} | {seat.team for seat in seats if seat.team is not None}
    for side, value in values.items():
        if side not in known:
            raise ValueError(f"{side!r} is neither the key of a seat in this match nor one of its teams")
        if not isinstance(value, int | float) or not math.isfinite(value):
            raise TypeError(f"The {'score' if areScores else 'place'} of {side!r} must be a number, not {value!r}")
    sides = [seat.key if seat.key in values or seat.team is None else seat.team for seat in seats]
    ranks = {side: (-values[side] if areScores else values[side]) if side in values else math.inf for side in sides}
    standings = [
        MatchStanding(
            number=seat.number,
            key=seat.key,
            name=seat.name,
            team=seat.team,
            place=1 + sum(other < ranks[side] for other in ranks.values()) if values else None,
            score=values.get(side) if areScores else None,
        )
        for seat, side in zip(seats, sides, strict=True)
    ]
    return tuple(sorted(standings, key=lambda standing: standing.place or 0))

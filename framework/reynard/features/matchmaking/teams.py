"""Divides a group into teams of even size and strength, without splitting a party."""

from collections.abc import Sequence
from itertools import combinations, product


def placesOf(players: int, teams: int) -> list[int]:
    """The size of each team, the largest first."""
    return [(players + number) // teams for number in reversed(range(teams))]


def _pack(sizes: Sequence[int], places: list[int], strengths: Sequence[float] | None = None) -> list[int] | None:
    """The team of each party, from 0. The largest go first: to the weakest team with room, or else to the first."""
    chosen, free, totals = [0] * len(sizes), list(places), [0.0] * len(places)
    for party in sorted(range(len(sizes)), key=lambda each: (-sizes[each], -strengths[each] if strengths else 0)):
        fitting = [team for team in range(len(free)) if free[team] >= sizes[party]]
        if not fitting:
            return None
        chosen[party] = team = min(fitting, key=lambda each: (totals[each], -free[each])) if strengths else fitting[0]
        free[team] -= sizes[party]
        totals[team] += strengths[party] if strengths else 0
    return chosen


def canPlace(sizes: Sequence[int], players: int, teams: int | None) -> bool:
    """Whether parties of these sizes fit into a match of so many players."""
    if sum(sizes) > players:
        return False
    return teams is None or _pack([size for size in sizes if size > 1], placesOf(players, teams)) is not None


def balance(parties: Sequence[Sequence[float]], players: int, teams: int) -> list[int]:
    """The team of each party, from 1, given its members' ratings. `canPlace` must hold."""
    sizes, strengths, places = list(map(len, parties)), [sum(each) for each in parties], placesOf(players, teams)
    chosen = _pack(sizes, places, strengths) or _pack(sizes, places)
    assert chosen is not None
    for _ in parties:
        members = [[party for party, its in enumerate(chosen) if its == team] for team in range(teams)]
        totals = [sum(strengths[party] for party in each) for each in members]
        # The swap that brings two teams closest, by how much it lowers the sum of the squares of their totals.
        gain, one, other = max(
            (
                ((moved := strengths[one] - strengths[other]) * (totals[first] - totals[second] - moved), one, other)
                for first, second in combinations(range(teams), 2)
                for one, other in product(members[first], members[second])
                if sizes[one] == sizes[other]
            ),
            default=(0, 0, 0),
        )
        if gain <= 0:
            break
        chosen[one], chosen[other] = chosen[other], chosen[one]
    return [team + 1 for team in chosen]

"""Turns a map's floor plans, which are drawn in text, into a building."""

from collections.abc import Iterator
from functools import lru_cache
from random import Random

from .building import OPPOSITE, SIZE, STEPS, Building, Side, makeChamber, numberOf, placeOf

MIN_CHAMBERS = 3
_WALLS: tuple[Side, ...] = ("north", "east", "west", "south")
# What a plan may hold, by whether the line and the character are odd ones, counting from 0.
_MARKS = {
    (0, 0): ("oux.", "a chamber (o, U or X) or a dot"),
    (0, 1): ("-", "a door (-) or a space"),
    (1, 0): ("|.", "a door (|) or a space"),
    (1, 1): ("", "a space"),
}


# At a reload or a restart, every game makes its map anew from its settings.
@lru_cache(maxsize=100)
def build(floors: tuple[str, ...]) -> Building:
    """Raises ValueError for plans that cannot be played. The same chambers always get the same furniture."""
    marks = [mark for floor, plan in enumerate(floors) for mark in _read(floor, plan)]
    sides: dict[int, set[Side]] = {number: set() for number, mark in marks if mark in "oux"}
    for number, mark in marks:
        if mark in "-|u":
            _connect(sides, number, "east" if mark == "-" else "south" if mark == "|" else "up")
    exits = [number for number, mark in marks if mark == "x"]
    if not exits:
        raise ValueError("there is no exit. Mark one chamber with X", ("floors",))
    if len(exits) > 1:
        raise _faultIn(exits[1], "is a second exit. A map has one X")
    if len(sides) < MIN_CHAMBERS:
        raise ValueError(f"a map needs at least {MIN_CHAMBERS} chambers", ("floors",))
    [way] = exits
    if cutOff := sides.keys() - _reachable(sides, way):
        raise _faultIn(min(cutOff), "cannot be reached from the exit. Join it with a door (- or |) or a ladder (U)")
    wall = next((side for side in _WALLS if side not in sides[way]), None)
    if wall is None:
        raise _faultIn(way, "has four doors, which leaves no wall for the exit")
    random = Random(str(sorted(sides)))
    return {number: makeChamber(number, sides[number], wall if number == way else None, random) for number in sides}


def _read(floor: int, plan: str) -> Iterator[tuple[int, str]]:
    """Each mark, with the number of the chamber that it is in, east of, or south of."""
    if not plan.strip(" .\n"):
        raise ValueError(f"floor {floor + 1} has no chambers", ("floors", floor))
    for y, line in enumerate(plan.strip("\n").split("\n")):
        for x, mark in enumerate(line):
            if mark in " \u00a0":
                continue
            allowed, expected = _MARKS[y % 2, x % 2]
            where = f"floor {floor + 1}, line {y + 1}, character {x + 1}"
            if mark.lower() not in allowed:
                hint = "" if "\n" in plan.strip() else ". A plan of several lines starts with `- |`"
                raise ValueError(f"{where}: expected {expected}, but found {mark!r}{hint}", ("floors", floor))
            if max(x, y) > 2 * (SIZE - 1):
                raise ValueError(f"{where}: a floor has at most {SIZE} by {SIZE} chambers", ("floors", floor))
            yield numberOf(floor, y // 2, x // 2), mark.lower()


def _connect(sides: dict[int, set[Side]], number: int, side: Side) -> None:
    other = number + STEPS[side]
    if number not in sides:
        raise _faultIn(number, f"is missing, but a door is drawn to its {side}")
    if other not in sides:
        way = "a ladder, but no chamber above it" if side == "up" else f"a door to the {side}, but no chamber there"
        raise _faultIn(number, f"has {way}")
    sides[number].add(side)
    sides[other].add(OPPOSITE[side])


def _reachable(sides: dict[int, set[Side]], start: int) -> set[int]:
    found, frontier = {start}, {start}
    while frontier := {number + STEPS[side] for number in frontier for side in sides[number]} - found:
        found |= frontier
    return found


def _faultIn(number: int, fault: str) -> ValueError:
    floor, row, column = placeOf(number)
    return ValueError(
        f"on floor {floor + 1}, the chamber in row {row + 1}, column {column + 1} {fault}", ("floors", floor)
    )

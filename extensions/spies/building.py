"""The parts of a building that never change: chambers, doors and furniture."""

from random import Random
from typing import Literal

import attrs

from .motion import DEPTH, WIDTH, Point

Side = Literal["north", "east", "south", "west", "up", "down"]

SIZE = 8
"""The most floors, rows and columns. A chamber's number has one octal digit for each."""

STEPS: dict[Side, int] = {"north": -SIZE, "east": 1, "west": -1, "south": SIZE, "up": SIZE**2, "down": -(SIZE**2)}
OPPOSITE: dict[Side, Side] = {side: other for side in STEPS for other in STEPS if STEPS[side] == -STEPS[other]}
DOOR_SPOTS: dict[Side, Point] = {
    "north": (WIDTH / 2, 0),
    "east": (WIDTH, DEPTH / 2),
    "south": (WIDTH / 2, DEPTH),
    "west": (0, DEPTH / 2),
    "up": (89, 0),
    "down": (22, 46),
}
_FURNITURE_PLACES = (11, 30, 70, 89)
_STYLES = {
    "office": ("desk", "cabinet", "safe", "plant"),
    "library": ("bookcase", "desk", "clock", "armchair"),
    "lounge": ("armchair", "plant", "clock", "dresser"),
    "bedroom": ("wardrobe", "dresser", "armchair", "plant"),
    "store": ("crates", "barrel", "cabinet", "safe"),
}


@attrs.frozen
class Door:
    id: int
    """The same from both sides."""
    leadsTo: int | None
    """None for the exit."""


@attrs.frozen
class Piece:
    id: int
    kind: str
    spot: Point


@attrs.frozen
class Chamber:
    style: str
    doors: dict[Side, Door]
    furniture: tuple[Piece, ...]


Building = dict[int, Chamber]


def numberOf(floor: int, row: int, column: int) -> int:
    return (floor * SIZE + row) * SIZE + column


def placeOf(number: int) -> tuple[int, int, int]:
    return number // SIZE**2, number // SIZE % SIZE, number % SIZE


def makeChamber(number: int, sides: set[Side], exitSide: Side | None, random: Random) -> Chamber:
    doors = {}
    for side, step in STEPS.items():
        if side == exitSide:
            doors[side] = Door(-1, None)
        elif side in sides:
            low, high = sorted((number, number + step))
            doors[side] = Door(low * SIZE**3 + high, number + step)
    style = random.choice(list(_STYLES))
    places = [x for x in _FURNITURE_PLACES if "up" not in sides or x != DOOR_SPOTS["up"][0]]
    count = random.randint(2, 3)
    chosen = zip(random.sample(_STYLES[style], count), sorted(random.sample(places, count)), strict=True)
    pieces = (Piece(number * len(_FURNITURE_PLACES) + index, kind, (x, 0)) for index, (kind, x) in enumerate(chosen))
    return Chamber(style, doors, tuple(pieces))

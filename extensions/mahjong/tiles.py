"""A tile is its kind, from 0 to 33: nine characters, nine dots, nine bamboos, four winds and three dragons."""

import re
from collections.abc import Iterable

KINDS = 34
COPIES = 4
EAST = 27
DRAGONS = (31, 32, 33)

_SUITS = "mpsz"
_GROUP = re.compile("([1-9]+)([mps])|([1-7]+)(z)")


def countsOf(tiles: Iterable[int]) -> list[int]:
    counts = [0] * KINDS
    for tile in tiles:
        counts[tile] += 1
    return counts


def without(tiles: list[int], *gone: int) -> list[int]:
    rest = tiles.copy()
    for tile in gone:
        rest.remove(tile)
    return rest


def parseTiles(text: str) -> list[int]:
    """Reads the usual notation, such as `123m55z`, and keeps its order."""
    if _GROUP.sub("", text):
        raise ValueError(f"{text!r} is not a row of tiles, such as 123m456p789s1177z.")
    return [9 * _SUITS.index(group[0][-1]) + int(rank) - 1 for group in _GROUP.finditer(text) for rank in group[0][:-1]]


def spell(tile: int) -> str:
    return f"{tile % 9 + 1}{_SUITS[tile // 9]}"

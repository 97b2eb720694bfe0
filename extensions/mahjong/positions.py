"""Where the tiles lie when a hand begins: all by chance, or some as a short string says."""

from collections import Counter
from random import Random

import attrs

from .game import Wall
from .tiles import COPIES, KINDS, parseTiles, spell

LIVE_TILES = 70
_HANDS = ("east", "south", "west", "north")
_SIZES = {**dict.fromkeys(_HANDS, 13), "draws": LIVE_TILES, "replacements": 4, "dora": 5, "ura": 5}


@attrs.frozen
class Position:
    hands: list[list[int]]
    """The dealer's first."""
    wall: Wall


def layOut(random: Random, text: str = "") -> Position:
    """`text` is like `east=123m55z draws=5z left=10`. Raises `ValueError` if it is not a possible position."""
    given, left = _parse(text)
    rest = Counter(dict.fromkeys(range(KINDS), COPIES))
    rest.subtract(tile for tiles in given.values() for tile in tiles)
    if surplus := -rest:
        raise ValueError(f"There are only four of {spell(min(surplus))}.")
    pool = list(rest.elements())
    random.shuffle(pool)
    parts = {name: given.get(name, []) for name in _SIZES}
    for name, tiles in parts.items():
        tiles += [pool.pop() for _ in range(_SIZES[name] - len(tiles))]
    draws = parts["draws"]
    wall = Wall(draws[:left], parts["replacements"], parts["dora"], parts["ura"], dead=draws[left:], turned=1)
    return Position([sorted(parts[name]) for name in _HANDS], wall)


def _parse(text: str) -> tuple[dict[str, list[int]], int]:
    words: dict[str, str] = {}
    for word in text.split():
        name, _, value = word.partition("=")
        if name not in (*_SIZES, "left") or not value:
            raise ValueError(f"{word!r} is not NAME=VALUE, with one of the names {', '.join(_SIZES)} and left.")
        if name in words:
            raise ValueError(f"{name} is given twice.")
        words[name] = value
    number = words.pop("left", str(LIVE_TILES))
    if not (number.isdecimal() and 1 <= int(number) <= LIVE_TILES):
        raise ValueError(f"left must be from 1 to {LIVE_TILES}.")
    given, sizes = {name: parseTiles(value) for name, value in words.items()}, _SIZES | {"draws": int(number)}
    for name, tiles in given.items():
        if len(tiles) > sizes[name]:
            raise ValueError(f"{name} has room for {sizes[name]} tiles, not {len(tiles)}.")
    return given, int(number)

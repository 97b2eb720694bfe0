"""The tiles, and what makes a set of them. A tile is its id: two of each face from 0 to 103, then the jokers."""

from collections.abc import Iterable, Sequence

HIGHEST = 13
COLOURS = 4
JOKERS = (104, 105)
TILES = range(106)
JOKER_PENALTY = 30


def isJoker(tile: int) -> bool:
    return tile in JOKERS


def numberOf(tile: int) -> int:
    return tile % HIGHEST + 1


def colourOf(tile: int) -> int:
    return tile // HIGHEST % COLOURS


def setPoints(tiles: Sequence[int]) -> int:
    """What a run or a group is worth, or 0 for anything else. Tiles that can be read as both count as the better."""
    return max(_runPoints(tiles), _groupPoints(tiles)) if len(tiles) >= 3 else 0


def _runPoints(tiles: Sequence[int]) -> int:
    # Each numbered tile says, by its place, where the run starts. They must all agree.
    starts = {(colourOf(tile), numberOf(tile) - place) for place, tile in enumerate(tiles) if not isJoker(tile)}
    if len(starts) != 1:
        return 0
    _, first = starts.pop()
    numbers = range(first, first + len(tiles))
    return sum(numbers) if numbers[0] >= 1 and numbers[-1] <= HIGHEST else 0


def _groupPoints(tiles: Sequence[int]) -> int:
    numbered = [tile for tile in tiles if not isJoker(tile)]
    numbers, colours = set(map(numberOf, numbered)), set(map(colourOf, numbered))
    isGroup = len(tiles) <= COLOURS and len(numbers) == 1 and len(colours) == len(numbered)
    return numbers.pop() * len(tiles) if isGroup else 0


def penalty(hand: Iterable[int]) -> int:
    return sum(JOKER_PENALTY if isJoker(tile) else numberOf(tile) for tile in hand)

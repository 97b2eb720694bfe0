"""Finds a good move within a fixed number of steps, since the search shares the server's thread."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, combinations

from .tiles import COLOURS, HIGHEST, JOKERS, TILES, colourOf, isJoker, numberOf, setPoints

MAX_STEPS = 2500

# By tile, its number and colour, in an order that puts jokers last. Looked up, because the search asks so often.
_FACES = [(HIGHEST + 1, 0) if isJoker(tile) else (numberOf(tile), colourOf(tile)) for tile in TILES]

Tiles = tuple[int, ...]
Layout = tuple[int, tuple[Tiles, ...]]
"""A worth, and the sets that have it."""


def findOpening(hand: Sequence[int], table: list[list[int]], points: int) -> list[list[int]] | None:
    """The table with the best sets of the hand added, or None if they are not enough."""
    sets = Search().arrange((), hand, setPoints)
    return table + sets if sets and sum(map(setPoints, sets)) >= points else None


def findPlay(hand: Sequence[int], table: list[list[int]], isPoolEmpty: bool = False) -> list[list[int]] | None:
    """A table that holds more of the hand, or None. It breaks up at most two sets at a time, as a person would."""
    search, left = Search(), list(hand)
    while left and (better := _improve(search, left, table, isPoolEmpty)):
        table = better
        lying = set(chain(*table))
        left = [tile for tile in left if tile not in lying]
    return table if len(left) < len(hand) else None


def _improve(search: "Search", hand: list[int], table: list[list[int]], isPoolEmpty: bool) -> list[list[int]] | None:
    # A joker is kept until it brings another tile out, or the round is about to end.
    jokerWorth = 1 if isPoolEmpty or all(map(isJoker, hand)) else -1

    def worth(tiles: Tiles) -> int:
        return sum(jokerWorth if isJoker(tile) else 20 + numberOf(tile) for tile in tiles)

    for broken in chain.from_iterable(combinations(table, count) for count in range(3)):
        if search.stepsLeft <= 0:
            break
        lying = list(chain(*broken))
        sets = search.arrange(lying, hand, worth)
        if sum(map(len, sets)) > len(lying):
            # The new sets take the old ones' place, so that the opponent can follow the move.
            place = table.index(broken[0]) if broken else len(table)
            kept = [tiles for tiles in table if tiles not in broken]
            return kept[:place] + sets + kept[place:]
    return None


class Search:
    def __init__(self) -> None:
        self.stepsLeft = MAX_STEPS

    def arrange(self, needed: Sequence[int], spare: Sequence[int], worth: Callable[[Tiles], int]) -> list[list[int]]:
        """The best sets found that use all the needed tiles and any of the spare ones; none if there are none."""
        self.stepsLeft -= 1
        if not (spare := _usable(spare, needed)):
            return []
        must = frozenset(needed)
        known: dict[Tiles, Layout | None] = {}

        def best(tiles: Tiles) -> Layout | None:
            if tiles in known:
                return known[tiles]
            found: Layout | None = (0, ()) if must.isdisjoint(tiles) else None
            if not tiles or isJoker(tiles[0]):
                return found
            # The lowest tile either starts a set or, if it is spare, is left out.
            for taken in chain(_setsStarting(tiles), [] if tiles[0] in must else [()]):
                if self.stepsLeft <= 0:
                    break
                self.stepsLeft -= 1
                rest = best(tuple(tile for tile in tiles if tile not in taken) if taken else tiles[1:])
                if rest is not None:
                    layout = (rest[0] + worth(taken), (taken, *rest[1])) if taken else rest
                    if found is None or layout[0] > found[0]:
                        found = layout
            known[tiles] = found
            return found

        # Of two equal tiles, the needed one comes first and so is used first.
        order = sorted([*needed, *spare], key=lambda tile: (_FACES[tile], tile not in must))
        layout = best(tuple(order))
        return [list(tiles) for tiles in layout[1]] if layout else []


def _partners(face: tuple[int, int]) -> list[int]:
    """The pairs of faces that make a set of three with this one, each as two bits."""
    number, colour = face
    peers = [(number, other) for other in range(COLOURS) if other != colour]
    neighbours = [((number + a, colour), (number + b, colour)) for a, b in ((-2, -1), (-1, 1), (1, 2))]
    pairs = [pair for pair in (*combinations(peers, 2), *neighbours) if all(1 <= each[0] <= HIGHEST for each in pair)]
    return [sum(1 << _FACES.index(each) for each in pair) for pair in pairs]


_PARTNERS = [_partners(face) for face in _FACES]


def _usable(spare: Sequence[int], needed: Sequence[int]) -> list[int]:
    """The spare tiles that could be in some set. Most cannot, and leaving them out saves most of the search."""
    tiles = [*spare, *needed]
    jokers = sum(joker in tiles for joker in JOKERS)
    absent = ~sum({1 << tile % (HIGHEST * COLOURS) for tile in tiles if tile not in JOKERS})
    return [
        tile
        for tile in spare
        if tile in JOKERS or any((pair & absent).bit_count() <= jokers for pair in _PARTNERS[tile])
    ]


def _setsStarting(tiles: Tiles) -> Iterator[Tiles]:
    """The runs and groups that hold the first of these sorted tiles."""
    first, jokers = tiles[0], tuple(filter(isJoker, tiles[-2:]))
    number, colour = _FACES[first]
    byFace = {_FACES[tile]: tile for tile in reversed(tiles)}

    peers = [byFace[number, other] for other in range(colour + 1, COLOURS) if (number, other) in byFace]
    for size in (3, 2):
        for wild in range(len(jokers) + 1):
            for others in combinations(peers, size - wild):
                yield (first, *others, *jokers[:wild])

    for leading in range(min(len(jokers), number - 1) + 1):
        run, unused = [*jokers[:leading], first], list(jokers[leading:])
        for following in range(number + 1, HIGHEST + 1):
            if (following, colour) in byFace:
                run.append(byFace[following, colour])
            elif unused:
                run.append(unused.pop(0))
            else:
                break
            # A joker in front does what one behind would, except where the run has reached the top.
            if len(run) >= 3 and (not leading or following == HIGHEST):
                yield tuple(run)

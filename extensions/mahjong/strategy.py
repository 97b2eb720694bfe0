"""A quick way to play: keep the tiles that fit together, declare riichi, and meld only with a yaku in hand."""

from functools import lru_cache
from typing import Any

from .game import Move
from .offers import tilesOf
from .tiles import DRAGONS, EAST, countsOf, without

_SET, _OPEN_WAIT, _PAIR, _GAP, _EDGE = 100, 42, 38, 30, 24
_FIRST_PAIR = 20
_LONE = (2, 4, 6, 6, 6, 6, 6, 4, 2)


def chooseMove(view: dict[str, Any]) -> Move | None:
    """For a player's view. None leaves the decision, if there is one, to the end of the claim window."""
    mine = view["mine"]
    hand, offers = mine["hand"], [Move(**offer) for offer in mine["offers"]]
    if mine["answer"] or not (offers or mine["discards"]):
        return None
    if Move("win") in offers:
        return Move("win")
    valued = (*DRAGONS, EAST + view["roundWind"], EAST + (mine["seat"] - view["dealer"]) % 4)
    if view["phase"] == "claim":
        melds = view["players"][mine["seat"]]["melds"]
        hasYaku = any(meld["isOpen"] and meld["tiles"][0] in valued for meld in melds)
        claims = [claim for claim in offers if hasYaku or claim.tile in valued]
        return next((claim for claim in claims if _isGain(hand, claim, view["exposed"])), None)
    for move in offers:
        if move.kind == "kong" and _isGain(hand, move, None):
            return move
    moves = [move for move in offers if move.kind == "riichi"] or [Move("discard", tile) for tile in mine["discards"]]
    return max(moves, key=lambda move: (_worth(without(hand, move.tile or 0)), move.tile not in valued))


def _isGain(hand: list[int], move: Move, claimed: int | None) -> bool:
    if claimed is None:
        rest = [tile for tile in hand if tile != move.tile]
        return len(hand) - len(rest) == 1 or _worth(rest) + _SET + _OPEN_WAIT > _worth(hand)
    gain = _worth(without(hand, *without(tilesOf(move), claimed))) + _SET - _worth(hand)
    return gain >= (0 if move.kind == "kong" else _GAP)


def _worth(hand: list[int]) -> int:
    counts = countsOf(hand)
    parts = [_suitWorth(tuple(counts[start : start + 9])) for start in (0, 9, 18)]
    parts += [(_SET, 0) if count > 2 else (_PAIR, _FIRST_PAIR) for count in counts[EAST:] if count > 1]
    return sum(worth for worth, _ in parts) + max(bonus for _, bonus in parts)


@lru_cache(maxsize=1 << 15)
def _suitWorth(counts: tuple[int, ...]) -> tuple[int, int]:
    """The worth of the best way to group a suit, and how much more it has if it supplies the hand's pair."""
    low = next((rank for rank, count in enumerate(counts) if count), None)
    if low is None:
        return 0, 0
    groups = {
        (0,): _LONE[low],
        (0, 0): _PAIR,
        (0, 1): _EDGE if low in (0, 7) else _OPEN_WAIT,
        (0, 2): _GAP,
        (0, 0, 0): _SET,
        (0, 1, 2): _SET,
    }
    best = bestWithPair = 0
    for offsets, worth in groups.items():
        rest = [*counts, 0, 0]
        for offset in offsets:
            rest[low + offset] -= 1
        if min(rest) >= 0:
            restWorth, bonus = _suitWorth(tuple(rest[:9]))
            best = max(best, worth + restWorth)
            bestWithPair = max(bestWithPair, worth + restWorth + (_FIRST_PAIR if offsets == (0, 0) else bonus))
    return best, bestWithPair - best

"""Turns, rounds and scores. Players are 0 and 1. A move is checked first, so a refusal changes nothing."""

from random import Random
from typing import Literal

import attrs

from reynard import Refusal

from .tiles import TILES, penalty, setPoints


@attrs.frozen
class Move:
    player: int
    kind: Literal["play", "draw", "pass"]
    laid: list[int] = attrs.Factory(list)


@attrs.frozen
class Result:
    winner: int | None
    points: int
    penalties: list[int]


@attrs.define
class Game:
    round: int = 0
    turn: int = 0
    """Rises through all the rounds, so no move fits twice."""
    toMove: int = 0
    pool: list[int] = attrs.Factory(list)
    hands: list[list[int]] = attrs.Factory(lambda: [[], []])
    table: list[list[int]] = attrs.Factory(list)
    hasOpened: list[bool] = attrs.Factory(lambda: [False, False])
    scores: list[int] = attrs.Factory(lambda: [0, 0])
    lastMove: Move | None = None
    result: Result | None = None

    @property
    def isUnderWay(self) -> bool:
        return self.round > 0 and self.result is None


def deal(game: Game, random: Random, handSize: int) -> None:
    """Starts the next round. The players take it in turns to begin."""
    tiles = random.sample(TILES, len(TILES))
    game.hands, game.pool = [tiles[:handSize], tiles[handSize : 2 * handSize]], tiles[2 * handSize :]
    game.table, game.hasOpened = [], [False, False]
    game.lastMove = game.result = None
    game.toMove = game.round % 2
    game.round += 1
    game.turn += 1


def play(game: Game, player: int, turn: int, table: list[list[int]], openingPoints: int) -> None:
    """Replaces the whole table with one that has more of the player's tiles on it."""
    _checkMover(game, player, turn)
    laid = _laidTiles(game.table, table, game.hands[player])
    if not all(map(setPoints, table)):
        raise Refusal("badSet", "Every set must be a run or a group of at least three tiles.")
    if not game.hasOpened[player]:
        _checkOpening(game.table, table, openingPoints)
    game.table = table
    game.hands[player] = [tile for tile in game.hands[player] if tile not in laid]
    game.hasOpened[player] = True
    _endTurn(game, Move(player, "play", sorted(laid)))
    if not game.hands[player]:
        _score(game)


def draw(game: Game, player: int, turn: int) -> None:
    """Takes a tile, or passes if there is none. Two passes in a row end the round."""
    _checkMover(game, player, turn)
    if game.pool:
        game.hands[player].append(game.pool.pop())
        _endTurn(game, Move(player, "draw"))
        return
    isSecondPass = game.lastMove is not None and game.lastMove.kind == "pass"
    _endTurn(game, Move(player, "pass"))
    if isSecondPass:
        _score(game)


def checkTurn(game: Game, turn: int) -> None:
    if turn != game.turn:
        raise Refusal("staleTurn", f"That was meant for turn {turn}, and this is turn {game.turn}.")


def _checkMover(game: Game, player: int, turn: int) -> None:
    checkTurn(game, turn)
    if not game.isUnderWay:
        raise Refusal("noRound", "No round is being played.")
    if player != game.toMove:
        raise Refusal("notYourTurn", "It is not your turn.")


def _laidTiles(old: list[list[int]], new: list[list[int]], hand: list[int]) -> set[int]:
    before = {tile for tiles in old for tile in tiles}
    after = {tile for tiles in new for tile in tiles}
    if len(after) != sum(map(len, new)):
        raise Refusal("tileRepeated", "A tile can lie in only one place.")
    if before - after:
        raise Refusal("tileMissing", "Tiles that were on the table must stay there.")
    laid = after - before
    if not laid.issubset(hand):
        raise Refusal("notYourTile", "You can lay only tiles from your own hand.")
    if not laid:
        raise Refusal("nothingLaid", "Lay at least one tile, or draw.")
    return laid


def _checkOpening(old: list[list[int]], new: list[list[int]], needed: int) -> None:
    if any(tiles not in new for tiles in old):
        raise Refusal("notOpened", "Open with sets from your own hand before you use the table.")
    points = sum(setPoints(tiles) for tiles in new if tiles not in old)
    if points < needed:
        raise Refusal("openingTooLow", f"You need {needed} points to open, and these make {points}.")


def _endTurn(game: Game, move: Move) -> None:
    game.lastMove = move
    game.toMove = 1 - move.player
    game.turn += 1


def _score(game: Game) -> None:
    # An empty hand has no penalty, so one rule serves for going out and for an exhausted pool.
    penalties = [penalty(hand) for hand in game.hands]
    lead = penalties[1] - penalties[0]
    game.scores = [game.scores[0] + lead, game.scores[1] - lead]
    game.result = Result(None if lead == 0 else int(lead < 0), abs(lead), penalties)

"""What may be known of a game. Nothing else of it leaves the server."""

from typing import Any

from .game import Game
from .offers import allowedDiscards
from .scoring import stakesOf


def publicView(game: Game) -> dict[str, Any]:
    wall, result = game.wall, game.result
    hasRiichiWon = result is not None and result.winner is not None and game.players[result.winner].isInRiichi
    return {
        "phase": game.phase,
        "step": game.step,
        "turn": game.turn,
        "dealer": game.dealer,
        "roundWind": game.roundWind,
        "counters": game.counters,
        "deposits": game.deposits,
        "scores": game.scores,
        "tilesLeft": len(wall.live),
        "dora": wall.dora[: wall.turned],
        "ura": wall.ura[: wall.turned] if hasRiichiWon else [],
        "exposed": game.exposed,
        "exposedBy": game.exposedBy,
        "players": [
            {
                "handSize": len(player.hand),
                "shown": player.hand if result is not None and seat in result.shown else None,
                "melds": player.melds,
                "river": player.river,
                "riichiAt": player.riichiAt,
            }
            for seat, player in enumerate(game.players)
        ],
        "result": result,
        "stakes": None if result is None else stakesOf(game),
        "isMatchOver": game.isMatchOver,
    }


def privateView(game: Game, seat: int) -> dict[str, Any]:
    player, isToDiscard = game.players[seat], game.phase == "discard" and game.turn == seat
    return {
        "seat": seat,
        "hand": player.hand,
        "drawn": game.drawn if isToDiscard else None,
        "discards": allowedDiscards(game) if isToDiscard else [],
        "offers": player.offers,
        "answer": player.answer,
        "waits": player.waits,
        "isFuriten": player.isFuriten,
    }


def hasChoice(game: Game, seat: int) -> bool:
    if game.phase == "discard":
        return game.turn == seat
    return bool(game.players[seat].offers) and game.players[seat].answer is None

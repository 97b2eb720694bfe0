"""Who pays whom at the end of a hand."""

from .game import SEATS, Game, Result, seatsAfter
from .hands import valueOf
from .offers import DEPOSIT

COUNTER = 300
WAITING_BONUS = 3000


def stakesOf(game: Game) -> list[int]:
    """What each seat has paid for riichi in a hand that is over. A result's `changes` leave that out."""
    return [DEPOSIT * player.isInRiichi for player in game.players]


def resultOfWin(game: Game, winner: int, tile: int) -> Result:
    value = valueOf(game, winner, tile)
    assert value is not None
    discarder = None if winner == game.turn else game.turn
    payers = seatsAfter(winner) if discarder is None else [discarder]
    changes = [0 for _ in SEATS]
    for seat in payers:
        price = value.fromDealer if seat == game.dealer else value.fromEach
        changes[seat] = -price - game.counters * COUNTER // len(payers)
    changes[winner] = game.deposits * DEPOSIT - sum(changes)
    return Result(changes, [winner], winner, discarder, tile, value)


def resultOfExhaustedWall(game: Game) -> Result:
    waiting = [seat for seat in SEATS if game.players[seat].waits]
    if len(waiting) in (0, 4):
        return Result([0 for _ in SEATS], waiting)
    gain, loss = WAITING_BONUS // len(waiting), WAITING_BONUS // (4 - len(waiting))
    return Result([gain if seat in waiting else -loss for seat in SEATS], waiting)

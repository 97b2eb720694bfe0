"""The state machine. Each function checks before it changes anything.

Phase     Event                           Then
deal      `deal`                          The dealer draws: discard
discard   A discard, or riichi            claim
          A pung made into a kong         claim
          A concealed kong                A replacement is drawn: discard
          A win                           score
claim     `closeWindow`, with a win       score
          ... with a kong                 A replacement is drawn: discard
          ... with a pung or a chow       discard
          ... with nothing                The next seat draws: discard. With the wall exhausted: score
score     `passDeal`                      deal
"""

from bisect import insort

from reynard import Refusal

from .game import SEATS, STARTING_SCORE, Game, Meld, Move, MoveKind, Phase, Player, Result, seatsAfter
from .hands import waitsOf
from .offers import DEPOSIT, allowedDiscards, barredAfter, claimsOn, offersAfterDraw, tilesOf
from .positions import Position
from .scoring import resultOfExhaustedWall, resultOfWin
from .tiles import without

PASS = Move("pass")
_PRIORITY = {"win": 3, "kong": 2, "pung": 2, "chow": 1, "pass": 0}


def deal(game: Game, position: Position) -> None:
    assert game.phase == "deal"
    hands = [position.hands[game.windOf(seat)] for seat in SEATS]
    game.players, game.wall = [Player(hand, waits=waitsOf(hand, [])) for hand in hands], position.wall
    _draw(game, game.dealer, game.wall.live)


def play(game: Game, seat: int, step: int, move: Move) -> None:
    if game.phase == "claim":
        checkMayAnswer(game, seat, step)
        _answer(game, seat, move)
    elif game.phase == "discard" and seat == game.turn:
        _checkStep(game, step)
        _takeTurn(game, move)
    else:
        raise Refusal("notYourTurn", "It is not your turn.")


def checkMayAnswer(game: Game, seat: int, step: int) -> None:
    if game.phase != "claim" or seat == game.turn:
        raise Refusal("notYourTurn", "There is no tile for you to claim.")
    _checkStep(game, step)
    if game.players[seat].answer is not None:
        raise Refusal("alreadyAnswered", "You have answered already.")


def closeWindow(game: Game) -> None:
    """Silence is a pass. Of equal claims, the first in the order of play is taken."""
    assert game.phase == "claim" and game.exposed is not None
    answers = [(seat, game.players[seat].answer or PASS) for seat in seatsAfter(game.turn)]
    seat, claim = max(answers, key=lambda answer: _PRIORITY[answer[1].kind])
    if claim.kind == "win":
        _winOnExposed(game, seat, game.exposed)
        return
    for other, _ in answers:
        game.players[other].hasMissedWin |= game.exposed in game.players[other].waits
    if game.exposedBy == "riichi":
        game.scores[game.turn] -= DEPOSIT
        game.deposits += 1
    if game.exposedBy == "kong":
        _completeKong(game, game.turn)
    elif claim != PASS:
        _meld(game, seat, claim)
    elif game.wall.live:
        _draw(game, (game.turn + 1) % 4, game.wall.live)
    else:
        _score(game, resultOfExhaustedWall(game))


def passDeal(game: Game) -> None:
    """After a match's last hand, this begins a new match."""
    assert game.phase == "score" and game.result is not None
    if game.isMatchOver:
        game.rotation = game.counters = 0
        game.scores = [STARTING_SCORE for _ in SEATS]
    else:
        game.counters = game.counters + 1 if game.dealerStays or game.result.winner is None else 0
        game.rotation += not game.dealerStays
    game.result = None
    _enter(game, "deal")


def _checkStep(game: Game, step: int) -> None:
    if step != game.step:
        raise Refusal("tooLate", "The game has moved on.")


def _enter(game: Game, phase: Phase) -> None:
    game.phase, game.step = phase, game.step + 1
    game.drawn = game.exposed = game.exposedBy = None
    game.barred, game.isReplacement = [], False
    for player in game.players:
        player.offers, player.answer = [], None


def _draw(game: Game, seat: int, source: list[int]) -> None:
    _enter(game, "discard")
    player, tile = game.players[seat], source.pop(0)
    game.turn, game.drawn, game.isReplacement = seat, tile, source is game.wall.replacements
    insort(player.hand, tile)
    player.offers = offersAfterDraw(game, tile)


def _takeTurn(game: Game, move: Move) -> None:
    player = game.players[game.turn]
    if move.tile is not None and move.tile not in player.hand:
        raise Refusal("tileNotHeld", "You don't hold that tile.")
    if not (move.tile in allowedDiscards(game) if move.kind == "discard" else move in player.offers):
        raise Refusal("illegalMove", "The rules don't allow that now.")
    if move.tile is None:
        assert game.drawn is not None
        _score(game, resultOfWin(game, game.turn, game.drawn))
    elif move.kind == "kong":
        _declareKong(game, player, move.tile)
    else:
        _discard(game, player, move.kind, move.tile)


def _discard(game: Game, player: Player, kind: MoveKind, tile: int) -> None:
    player.hasMissedWin &= player.isInRiichi
    player.isIppatsu = kind == "riichi"
    if kind == "riichi":
        player.riichiAt, player.isDoubleRiichi = len(player.river), game.isUntouched(game.turn)
    player.hand.remove(tile)
    player.river.append(tile)
    player.discarded.append(tile)
    if tile != game.drawn:
        player.waits = waitsOf(player.hand, player.melds)
    _openWindow(game, kind, tile)


def _declareKong(game: Game, player: Player, tile: int) -> None:
    kong = [tile] * 4
    if player.hand.count(tile) == 4:
        player.hand = without(player.hand, *kong)
        player.melds.append(Meld(kong, isOpen=False))
        _completeKong(game, game.turn)
    else:
        player.hand.remove(tile)
        player.melds[player.melds.index(Meld(kong[:3]))] = Meld(kong)
        _openWindow(game, "kong", tile)


def _completeKong(game: Game, seat: int) -> None:
    player, wall = game.players[seat], game.wall
    _interrupt(game)
    player.waits = waitsOf(player.hand, player.melds)
    wall.dead.append(wall.live.pop())
    wall.turned += 1
    _draw(game, seat, wall.replacements)


def _interrupt(game: Game) -> None:
    for player in game.players:
        player.isIppatsu = False


def _openWindow(game: Game, kind: MoveKind, tile: int) -> None:
    # Also when nobody can claim, or the others would learn that somebody can.
    _enter(game, "claim")
    game.exposed, game.exposedBy = tile, kind
    for seat in seatsAfter(game.turn):
        game.players[seat].offers = claimsOn(game, seat, tile)


def _answer(game: Game, seat: int, move: Move) -> None:
    if move != PASS and move not in game.players[seat].offers:
        raise Refusal("illegalMove", "Your tiles don't allow that claim.")
    game.players[seat].answer = move


def _meld(game: Game, seat: int, claim: Move) -> None:
    player, meld, tile = game.players[seat], tilesOf(claim), game.players[game.turn].river.pop()
    player.hand = without(player.hand, *without(meld, tile))
    player.melds.append(Meld(meld))
    if claim.kind == "kong":
        _completeKong(game, seat)
    else:
        _interrupt(game)
        _enter(game, "discard")
        game.turn, game.barred = seat, barredAfter(meld, tile)


def _winOnExposed(game: Game, seat: int, tile: int) -> None:
    result, loser = resultOfWin(game, seat, tile), game.players[game.turn]
    if game.exposedBy == "kong":
        loser.melds[loser.melds.index(Meld([tile] * 4))] = Meld([tile] * 3)
    else:
        loser.river.pop()
    if game.exposedBy == "riichi":
        loser.riichiAt = None
    insort(game.players[seat].hand, tile)
    _score(game, result)


def _score(game: Game, result: Result) -> None:
    _enter(game, "score")
    game.result = result
    game.scores = [score + change for score, change in zip(game.scores, result.changes, strict=True)]
    if result.winner is not None:
        game.deposits = 0
    elif game.isMatchOver:
        leader = game.scores.index(max(game.scores))
        result.changes[leader] += game.deposits * DEPOSIT
        game.scores[leader] += game.deposits * DEPOSIT
        game.deposits = 0

"""What a player may do."""

from .game import Game, Meld, Move, Player
from .hands import readyingDiscards, valueOf, waitsOf
from .tiles import EAST, without

DEPOSIT = 1000


def allowedDiscards(game: Game) -> list[int]:
    player = game.players[game.turn]
    if player.isInRiichi and game.drawn is not None:
        return [game.drawn]
    return sorted(set(player.hand).difference(game.barred))


def offersAfterDraw(game: Game, drawn: int) -> list[Move]:
    player, offers = game.players[game.turn], []
    if drawn in player.waits and valueOf(game, game.turn, drawn):
        offers.append(Move("win"))
    if _hasRoomForKong(game):
        offers += [Move("kong", tile) for tile in sorted(set(player.hand)) if _canKong(player, tile, drawn)]
    isClosed = not any(meld.isOpen for meld in player.melds)
    if isClosed and not player.isInRiichi and game.scores[game.turn] >= DEPOSIT and len(game.wall.live) >= 4:
        offers += [Move("riichi", tile) for tile in readyingDiscards(player.hand, player.melds)]
    return offers


def claimsOn(game: Game, seat: int, tile: int) -> list[Move]:
    player, offers = game.players[seat], []
    if tile in player.waits and not player.isFuriten and valueOf(game, seat, tile):
        offers.append(Move("win"))
    if player.isInRiichi or game.exposedBy == "kong" or not game.wall.live:
        return offers
    if player.hand.count(tile) == 3 and _hasRoomForKong(game):
        offers.append(Move("kong", tile))
    melds = [Move("pung", tile)]
    if seat == (game.turn + 1) % 4 and tile < EAST:
        melds += [Move("chow", low) for low in range(tile - 2, tile + 1) if low // 9 == (low + 2) // 9]
    return offers + [move for move in melds if _canMeld(player, move, tile)]


def tilesOf(claim: Move) -> list[int]:
    assert claim.tile is not None
    if claim.kind == "chow":
        return [claim.tile, claim.tile + 1, claim.tile + 2]
    return [claim.tile] * (4 if claim.kind == "kong" else 3)


def barredAfter(meld: list[int], claimed: int) -> list[int]:
    """The tiles that would have made a set with the same two."""
    if meld[0] == meld[1] or claimed == meld[1]:
        return [claimed]
    otherEnd = claimed + 3 if claimed == meld[0] else claimed - 3
    return [claimed, otherEnd] if otherEnd // 9 == claimed // 9 else [claimed]


def _canMeld(player: Player, claim: Move, tile: int) -> bool:
    meld = tilesOf(claim)
    own = without(meld, tile)
    if any(player.hand.count(each) < own.count(each) for each in own):
        return False
    # The player must be left with something to discard.
    return not set(without(player.hand, *own)).issubset(barredAfter(meld, tile))


def _hasRoomForKong(game: Game) -> bool:
    return bool(game.wall.live and game.wall.replacements)


def _canKong(player: Player, tile: int, drawn: int) -> bool:
    if player.hand.count(tile) < 4:
        return any(meld.tiles == [tile] * 3 for meld in player.melds)
    if not player.isInRiichi:
        return True
    kong = [tile] * 4
    return tile == drawn and waitsOf(without(player.hand, *kong), [*player.melds, Meld(kong)]) == player.waits

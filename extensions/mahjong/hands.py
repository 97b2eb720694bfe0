"""Asks the `mahjong` library what a hand waits for, and what it is worth."""

from itertools import chain

from mahjong.agari import Agari
from mahjong.constants import TERMINAL_AND_HONOR_INDICES
from mahjong.hand_calculating.hand import HandCalculator
from mahjong.hand_calculating.hand_config import HandConfig, OptionalRules
from mahjong.meld import Meld as LibraryMeld
from mahjong.shanten import Shanten

from .game import Game, Meld, Value
from .tiles import COPIES, EAST, KINDS, countsOf, without

_OPTIONS = OptionalRules(has_open_tanyao=True, has_double_yakuman=False)


def _isNearlyComplete(hand: list[int]) -> bool:
    counts = countsOf(hand)
    return not _isScattered(counts) and Shanten.calculate_shanten(counts) <= Shanten.TENPAI_STATE


def _isScattered(counts: list[int]) -> bool:
    """Spares most hands the library's search, which would be half the cost of a game.

    No set spans a gap in a suit. So, counting each stretch off in threes, a waiting hand has at most five tiles over:
    a pair, two thirds of a set, and the tile to discard. Seven pairs and thirteen orphans are the exceptions.
    """
    stretches = [sum(each) for start in (0, 9, 18) for each in bytes(counts[start : start + 9]).split(b"\0") if each]
    return (
        sum(size % 3 for size in stretches + counts[EAST:]) > 5
        and sum(count > 1 for count in counts) < 6
        and sum(counts[tile] > 0 for tile in TERMINAL_AND_HONOR_INDICES) < 12
    )


def waitsOf(hand: list[int], melds: list[Meld]) -> list[int]:
    """A tile of which the player has all four is no wait."""
    if not _isNearlyComplete(hand):
        return []
    owned = countsOf(chain(hand, *(meld.tiles for meld in melds)))
    return [tile for tile in range(KINDS) if owned[tile] < COPIES and Agari.is_agari(countsOf([*hand, tile]))]


def readyingDiscards(hand: list[int], melds: list[Meld]) -> list[int]:
    """Those that leave the hand one tile from complete."""
    if not _isNearlyComplete(hand):
        return []
    return [tile for tile in sorted(set(hand)) if waitsOf(without(hand, tile), melds)]


def valueOf(game: Game, seat: int, tile: int) -> Value | None:
    """What the seat would win with the tile that it has drawn, or that is exposed. None without a yaku."""
    player, wall, isDrawn = game.players[seat], game.wall, seat == game.turn
    isReplacement, isFirstDraw = isDrawn and game.isReplacement, isDrawn and game.isUntouched(seat)
    config = HandConfig(
        is_tsumo=isDrawn,
        is_riichi=player.isInRiichi,
        is_daburu_riichi=player.isDoubleRiichi,
        is_ippatsu=player.isIppatsu,
        is_rinshan=isReplacement,
        is_chankan=game.exposedBy == "kong",
        is_haitei=isDrawn and not wall.live and not isReplacement,
        is_houtei=not isDrawn and not wall.live,
        is_tenhou=isFirstDraw and seat == game.dealer,
        is_chiihou=isFirstDraw and seat != game.dealer,
        player_wind=EAST + game.windOf(seat),
        round_wind=EAST + game.roundWind,
        options=_OPTIONS,
    )
    # The library numbers the four copies of a kind apart.
    copies = [iter(range(COPIES * kind, COPIES * (kind + 1))) for kind in range(KINDS)]
    winning = next(copies[tile])
    concealed = [next(copies[each]) for each in (without(player.hand, tile) if isDrawn else player.hand)]
    melded = [[next(copies[each]) for each in meld.tiles] for meld in player.melds]
    response = HandCalculator.estimate_hand_value(
        [winning, *concealed, *chain(*melded)],
        winning,
        melds=[LibraryMeld(_typeOf(meld), ids, meld.isOpen) for meld, ids in zip(player.melds, melded, strict=True)],
        dora_indicators=[COPIES * each for each in wall.dora[: wall.turned]],
        ura_dora_indicators=[COPIES * each for each in wall.ura[: wall.turned]],
        config=config,
    )
    if response.error == HandCalculator.ERR_NO_YAKU:
        return None
    assert response.yaku and response.cost and response.han and response.fu is not None, response.error
    cost, isOpen = response.cost, any(meld.isOpen for meld in player.melds)
    return Value(
        yaku=[(yaku.name, (isOpen and yaku.han_open) or yaku.han_closed) for yaku in response.yaku],
        han=response.han,
        fu=response.fu,
        limit=cost["yaku_level"],
        fromEach=cost["additional"] if isDrawn else cost["main"],
        fromDealer=cost["main"],
    )


def _typeOf(meld: Meld) -> str:
    if len(meld.tiles) == 4:
        return LibraryMeld.KAN
    return LibraryMeld.PON if meld.tiles[0] == meld.tiles[1] else LibraryMeld.CHI

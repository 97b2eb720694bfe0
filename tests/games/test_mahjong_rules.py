from collections import Counter
from random import Random

import msgspec
import pytest

from reynard import Refusal
from reynard.games.mahjong import rules
from reynard.games.mahjong.game import SEATS, Game, Meld, Move
from reynard.games.mahjong.hands import readyingDiscards, waitsOf
from reynard.games.mahjong.positions import layOut
from reynard.games.mahjong.strategy import chooseMove
from reynard.games.mahjong.tiles import parseTiles, without
from reynard.games.mahjong.views import hasChoice, privateView, publicView

ALL_TILES = sorted(list(range(34)) * 4)


def tile(text):
    [only] = parseTiles(text)
    return only


def start(game=None, **position):
    """Hands that are left out are made of whatever does not fit together. The first indicator makes no dora."""
    given = Counter(each for name, text in position.items() if name != "left" for each in parseTiles(text))
    words = {"dora": "8s", "ura": "8s"} | position
    for seat in ("east", "south", "west", "north"):
        if seat not in words:
            hand = [each for each in parseTiles("1234567z19m19p19s28m28p2s46m") if given[each] < 4][:13]
            hand[-2:] = [each for each in parseTiles("46s46p37s") if given[each] < 4][:2]
            given.update(hand)
            words[seat] = "".join(f"{each % 9 + 1}{'mpsz'[each // 9]}" for each in hand)
    game = game or Game()
    rules.deal(game, layOut(Random(0), " ".join(f"{name}={text}" for name, text in words.items())))
    return game


def play(game, seat, kind, text=None):
    rules.play(game, seat, game.step, Move(kind, text and tile(text)))
    checkAccounts(game)


def close(game):
    rules.closeWindow(game)
    checkAccounts(game)


def letGo(game, turns=1):
    """Each player discards what they have drawn, and nobody claims it."""
    for _ in range(turns):
        rules.play(game, game.turn, game.step, Move("discard", game.drawn))
        close(game)


def refused(code, game, seat, kind, text=None):
    before = msgspec.to_builtins(game)
    with pytest.raises(Refusal, match=code):
        play(game, seat, kind, text)
    assert msgspec.to_builtins(game) == before


def kinds(game, seat):
    return [offer.kind for offer in game.players[seat].offers]


def yaku(game):
    return dict(game.result.value.yaku)


def checkAccounts(game):
    wall = game.wall
    tiles = wall.live + wall.replacements + wall.dora + wall.ura + wall.dead
    for seat, player in enumerate(game.players):
        tiles += player.hand + player.river
        for meld in player.melds:
            tiles += meld.tiles
        hasExtra = seat == game.result.winner if game.result else game.phase == "discard" and seat == game.turn
        assert len(player.hand) + 3 * len(player.melds) == 13 + hasExtra
    assert sorted(tiles) == ALL_TILES
    assert sum(game.scores) + 1000 * game.deposits == 100_000


def playHand(game, seen):
    while game.phase != "score":
        checkAccounts(game)
        isWindow = game.phase == "claim"
        for seat in [seat for seat in SEATS if hasChoice(game, seat)]:
            if move := chooseMove(msgspec.to_builtins(publicView(game) | {"mine": privateView(game, seat)})):
                rules.play(game, seat, game.step, move)
                seen[move.kind] += 1
            else:
                assert isWindow
        if isWindow:
            if any(player.answer for player in game.players):
                checkAccounts(game)
            rules.closeWindow(game)
    checkAccounts(game)
    seen["exhausted" if game.result.winner is None else "tsumo" if game.result.discarder is None else "ron"] += 1


def test_bots_play_200_seeded_matches_with_every_tile_and_point_accounted_for_after_each_move():
    seen = Counter()
    for seed in range(200):
        game, random = Game(), Random(seed)
        while not game.isMatchOver:
            if game.result:
                rules.passDeal(game)
            rules.deal(game, layOut(random))
            playHand(game, seen)
        assert sum(game.scores) == 100_000
    assert seen["tsumo"] + seen["ron"] > 1.5 * seen["exhausted"]
    assert min(seen[each] for each in ("exhausted", "tsumo", "ron", "riichi", "kong", "pung", "chow")) >= 50


def test_any_complete_hand_with_one_tile_changed_waits_for_that_tile():
    random = Random(0)
    sets = [[low] * 3 for low in range(34)] + [[low, low + 1, low + 2] for low in range(27) if low % 9 < 7]
    hands = [parseTiles(text) for text in ("1144m2288p55s1177z", "119m19p19s1234567z") for _ in range(40)]
    while len(hands) < 600:
        hand = [each for group in random.choices(sets, k=4) for each in group] + [random.randrange(34)] * 2
        if max(Counter(hand).values()) <= 4:
            hands.append(hand)
    for hand in hands:
        missing, spare = random.choice(hand), random.choice([each for each in range(34) if hand.count(each) < 4])
        assert missing in waitsOf(without(hand, missing), [])
        assert spare in readyingDiscards([*without(hand, missing), spare], [])


def test_moves_out_of_turn_and_with_tiles_that_are_not_held_are_refused():
    game = start(east="123m456p789s1122z", draws="5m")
    refused("notYourTurn", game, 1, "discard", "1z")
    for kind in ("discard", "riichi", "kong"):
        refused("tileNotHeld", game, 0, kind, "9m")
    for kind, text in (("win", None), ("pass", None), ("discard", None), ("kong", "1z"), ("riichi", "1m")):
        refused("illegalMove", game, 0, kind, text)
    play(game, 0, "discard", "5m")
    refused("notYourTurn", game, 0, "discard", "1m")
    for kind, text in (("win", None), ("pung", "5m"), ("chow", "4m"), ("discard", "3z")):
        refused("illegalMove", game, 1, kind, text)
    with pytest.raises(Refusal, match="tooLate"):
        rules.play(game, 1, game.step - 1, Move("pass"))
    play(game, 1, "pass")
    refused("alreadyAnswered", game, 1, "pass")


CONTESTED = {"south": "46m147p147s12345z", "west": "55m147p147s12345z", "north": "34m234p234567s55p", "draws": "5m"}


@pytest.mark.parametrize(("claimants", "taker"), [([1], 1), ([1, 2], 2), ([2, 1], 2), ([1, 2, 3], 3), ([3, 2], 3)])
def test_a_win_beats_a_pung_which_beats_a_chow_whoever_was_first(claimants, taker):
    game = start(**CONTESTED)
    play(game, 0, "discard", "5m")
    for seat in claimants:
        play(game, seat, *[("chow", "4m"), ("pung", "5m"), ("win",)][seat - 1])
    close(game)
    assert (game.result.winner if game.result else game.turn) == taker
    assert [bool(player.melds) for player in game.players] == [seat == taker != 3 for seat in SEATS]
    assert game.players[0].river == []


def test_of_two_wins_the_first_in_the_order_of_play_is_paid():
    game = start(**CONTESTED | {"west": "67m234p234567s66p"})
    play(game, 0, "discard", "5m")
    play(game, 3, "win")
    play(game, 2, "win")
    close(game)
    assert yaku(game) == {"Pinfu": 1, "Tanyao": 1}
    assert game.scores == [23_000, 25_000, 27_000, 25_000]


def test_only_the_next_seat_may_chow_and_never_across_suits():
    game = start(south="89m23p147s123456z", west="23p147m147s12345z", draws="1p")
    play(game, 0, "discard", "1p")
    assert [game.players[seat].offers for seat in (1, 2)] == [[Move("chow", tile("1p"))], []]


def test_a_claim_cannot_be_swapped_for_a_tile_that_made_the_same_set():
    game = start(south="3456m147p147s123z", draws="3m")
    play(game, 0, "discard", "3m")
    play(game, 1, "chow", "3m")
    close(game)
    refused("illegalMove", game, 1, "discard", "3m")
    refused("illegalMove", game, 1, "discard", "6m")
    play(game, 1, "discard", "1z")


def test_a_concealed_kong_turns_a_dora_and_its_replacement_can_win():
    game = start(south="5555m234p67s345s3p", east="19m19p19s1234566z", draws="7z3p", replacements="5s", dora="8s4m")
    letGo(game)
    left = len(game.wall.live)
    play(game, 1, "kong", "5m")
    assert (game.drawn, len(game.wall.live), publicView(game)["dora"]) == (tile("5s"), left - 1, parseTiles("8s4m"))
    play(game, 1, "win")
    assert yaku(game) == {"Menzen Tsumo": 1, "Tanyao": 1, "Rinshan Kaihou": 1, "Dora": 4}
    assert game.result.changes == [-6000, 12_000, -3000, -3000]


def test_a_claimed_kong_takes_the_turn_and_a_replacement():
    game = start(west="555m147p147s1234z", draws="5m", replacements="5s")
    play(game, 0, "discard", "5m")
    play(game, 2, "kong", "5m")
    close(game)
    assert (game.turn, game.drawn, game.players[2].melds) == (2, tile("5s"), [Meld(parseTiles("5555m"))])


@pytest.mark.parametrize("isRobbed", [True, False])
def test_a_pung_made_into_a_kong_can_be_robbed(isRobbed):
    game = start(north="55m147p147s12345z", south="34m789p234567s55p", draws="5m3m7m7m5m", replacements="5s")
    play(game, 0, "discard", "5m")
    play(game, 3, "pung", "5m")
    close(game)
    play(game, 3, "discard", "1z")
    close(game)
    letGo(game, 3)
    play(game, 3, "kong", "5m")
    assert game.wall.turned == 1
    if isRobbed:
        play(game, 1, "win")
    close(game)
    assert len(game.players[3].melds[0].tiles) == (3 if isRobbed else 4)
    if isRobbed:
        assert (yaku(game), game.result.changes) == ({"Pinfu": 1, "Chankan": 1}, [0, 2000, 0, -2000])
    else:
        assert (game.drawn, game.wall.turned) == (tile("5s"), 2)


def test_there_is_no_fifth_kong():
    game = start(east="111122223333m5p", south="7777p147s123456z", draws="5p3s", replacements="55p7m3s")
    for text in ("1m", "2m", "3m", "5p"):
        play(game, 0, "kong", text)
    letGo(game)
    refused("illegalMove", game, 1, "kong", "7p")


def test_riichi_costs_a_deposit_locks_the_hand_and_pays_with_ura_dora():
    game = start(east="34m789p234567s55p", draws="7z7m7m7m3p5m", ura="4p")
    play(game, 0, "riichi", "7z")
    assert game.deposits == 0
    close(game)
    assert (game.scores[0], game.deposits) == (24_000, 1)
    letGo(game, 3)
    refused("illegalMove", game, 0, "discard", "3m")
    letGo(game)
    play(game, 1, "discard", "5m")
    assert publicView(game)["ura"] == []
    play(game, 0, "win")
    close(game)
    assert yaku(game) == {"Pinfu": 1, "Double Riichi": 2, "Ura Dora": 2}
    assert (game.scores, publicView(game)["ura"]) == ([37_000, 13_000, 25_000, 25_000], [tile("4p")])


@pytest.mark.parametrize("isInterrupted", [True, False])
def test_a_claim_ends_ippatsu(isInterrupted):
    game = start(east="34m789p234567s55p", south="33p5m147p147s1234z", draws="3p7m")
    play(game, 0, "riichi", "3p")
    if isInterrupted:
        play(game, 1, "pung", "3p")
    close(game)
    play(game, 1, "discard", "5m")
    play(game, 0, "win")
    close(game)
    assert ("Ippatsu" in yaku(game)) != isInterrupted


def test_a_riichi_whose_discard_is_won_on_costs_no_deposit():
    game = start(**CONTESTED | {"east": "123m789p789s6677z"})
    play(game, 0, "riichi", "5m")
    play(game, 3, "win")
    close(game)
    assert game.scores == [23_000, 25_000, 25_000, 27_000]


@pytest.mark.parametrize(("hand", "isAllowed"), [("333m67m234567s55p", True), ("3334m234567s555p", False)])
def test_in_riichi_a_kong_must_leave_the_waits_alone(hand, isAllowed):
    game = start(east=hand, draws="7z7p7p7p3m")
    play(game, 0, "riichi", "7z")
    close(game)
    letGo(game, 3)
    assert ("kong" in kinds(game, 0)) == isAllowed


def test_a_complete_hand_without_a_yaku_cannot_win():
    game = start(south="46m789p234567s55p", draws="5m")
    play(game, 0, "discard", "5m")
    assert (game.players[1].waits, kinds(game, 1)) == ([tile("5m")], ["chow"])


def test_a_player_who_has_discarded_a_winning_tile_can_win_only_by_drawing():
    game = start(east="34m789p234567s55p", draws="2m5m7m7m5m")
    letGo(game)
    play(game, 1, "discard", "5m")
    refused("illegalMove", game, 0, "win")
    close(game)
    letGo(game, 2)
    play(game, 0, "win")
    assert game.result.changes == [2100, -700, -700, -700]


@pytest.mark.parametrize(("opening", "mayWinLater"), [("discard", True), ("riichi", False)])
def test_a_missed_win_bars_others_until_the_next_turn_and_in_riichi_for_good(opening, mayWinLater):
    game = start(east="34m789p234567s55p", draws="7z5m5m7m7m5m")
    play(game, 0, opening, "7z")
    close(game)
    letGo(game)
    play(game, 2, "discard", "5m")
    assert kinds(game, 0) == []
    close(game)
    letGo(game, 2)
    play(game, 1, "discard", "5m")
    assert ("win" in kinds(game, 0)) == mayWinLater


def test_the_last_discard_can_be_claimed_only_to_win():
    game = start(**CONTESTED, left="1")
    play(game, 0, "discard", "5m")
    assert [kinds(game, seat) for seat in (1, 2, 3)] == [[], [], ["win"]]
    play(game, 3, "win")
    close(game)
    assert "Houtei Raoyui" in yaku(game)


@pytest.mark.parametrize(
    ("hands", "changes", "dealer"),
    [
        ({}, [0, 0, 0, 0], 1),
        ({"east": "34m789p234567s55p"}, [3000, -1000, -1000, -1000], 0),
        ({"south": "34m789p234567s55p", "west": "3355m3377p3355s7m"}, [-1500, 1500, 1500, -1500], 1),
    ],
)
def test_an_exhausted_wall_pays_the_waiting_hands_and_a_waiting_dealer_stays(hands, changes, dealer):
    game = start(**hands, draws="7z", left="1")
    letGo(game)
    assert game.result.changes == changes
    assert [player["shown"] is not None for player in publicView(game)["players"]] == [each > 0 for each in changes]
    rules.passDeal(game)
    assert (game.dealer, game.counters) == (dealer, 1)


def test_a_winning_dealer_collects_counters_and_deposits_and_stays():
    game = start(
        Game(counters=2, deposits=1, scores=[24_000, 25_000, 25_000, 25_000]), east="34m789p234567s55p", draws="5m"
    )
    play(game, 0, "win")
    assert (yaku(game), game.result.changes) == ({"Tenhou": 13}, [49_600, -16_200, -16_200, -16_200])
    rules.passDeal(game)
    assert (game.dealer, game.counters, game.deposits) == (0, 3, 0)


@pytest.mark.parametrize(("rounds", "after"), [(1, (0, 0, 25_000)), (2, (1, 0, 28_000))])
def test_a_match_ends_when_the_deal_leaves_the_last_seat_of_the_last_round(rounds, after):
    game = start(Game(rounds, rotation=3), south="34m789p234567s55p", draws="7z", left="1")
    letGo(game)
    assert game.isMatchOver == (rounds == 1)
    rules.passDeal(game)
    assert (game.roundWind, game.dealer, game.scores[0]) == after


@pytest.mark.parametrize(("score", "isOver"), [(16_000, False), (15_900, True)])
def test_a_match_ends_when_somebody_falls_below_zero(score, isOver):
    game = start(Game(scores=[25_000, score, 25_000, 50_000 - score]), east="34m789p234567s55p", draws="5m")
    play(game, 0, "win")
    assert game.isMatchOver == isOver


def test_deposits_that_are_left_at_the_end_of_a_match_go_to_the_leader():
    game = start(Game(rotation=3, deposits=2, scores=[22_000, 26_000, 26_000, 24_000]), draws="7z", left="1")
    letGo(game)
    assert (game.result.changes, game.scores) == ([0, 2000, 0, 0], [22_000, 28_000, 26_000, 24_000])


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("east=11m south=111m", "only four of 1m"),
        ("east=8z", "not a row of tiles"),
        ("east=123", "not a row of tiles"),
        ("centre=1m", "not NAME=VALUE"),
        ("east=1m east=2m", "given twice"),
        ("dora=123456m", "room for 5"),
        ("draws=12m left=1", "room for 1"),
        ("left=0", "from 1 to 70"),
    ],
)
def test_an_impossible_position_is_explained(text, complaint):
    with pytest.raises(ValueError, match=complaint):
        layOut(Random(0), text)

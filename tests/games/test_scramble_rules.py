import copy
from itertools import chain
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reynard import Refusal
from reynard.games.scramble import rules, strategy
from reynard.games.scramble.rules import Game, Result
from reynard.games.scramble.strategy import findOpening, findPlay
from reynard.games.scramble.tiles import TILES, colourOf, isJoker, numberOf, setPoints


def tiles(text):
    """`r7` is a red 7, `R7` its twin, and `j` and `J` are the jokers."""

    def tile(word):
        if word in "jJ":
            return 104 + word.isupper()
        return 52 * word[0].isupper() + 13 * "rbyk".index(word[0].lower()) + int(word[1:]) - 1

    return [tile(word) for word in text.split()]


def sets(text):
    return [tiles(part) for part in text.split("|")] if text else []


def position(hand, table="", hasOpened=True, other="K1 K2", pool="Y13"):
    return Game(1, 5, 0, tiles(pool), [tiles(hand), tiles(other)], sets(table), [hasOpened, True])


def dealt(seed, handSize=14):
    game = Game()
    rules.deal(game, Random(seed), handSize)
    return game


def isWhole(game):
    return sorted(chain(game.pool, *game.hands, *game.table)) == list(TILES) and all(map(setPoints, game.table))


def moveWell(game):
    player, hand = game.toMove, game.hands[game.toMove]
    table = findPlay(hand, game.table, not game.pool) if game.hasOpened[player] else findOpening(hand, game.table, 30)
    if table:
        rules.play(game, player, game.turn, table, 30)
    else:
        rules.draw(game, player, game.turn)


def test_there_are_two_of_each_face_and_two_jokers():
    faces = [(colourOf(tile), numberOf(tile)) for tile in TILES if not isJoker(tile)]
    assert sorted(faces) == sorted([(colour, number) for colour in range(4) for number in range(1, 14)] * 2)
    assert sum(map(isJoker, TILES)) == 2


@pytest.mark.parametrize(
    ("text", "points"),
    {
        "r1 r2 r3": 6,
        "b11 B12 b13": 36,
        "r1 r2 r3 r4 r5 r6 r7 r8 r9 r10 r11 r12 r13": 91,
        "r7 b7 y7": 21,
        "k7 r7 Y7 b7": 28,
        "r4 j r6": 15,
        "j r12 r13": 36,
        "r9 j b9 J": 36,
        "j J r5": 15,
        "r5 j J": 18,
        "r13 j J": 39,
        "": 0,
        "r1 r2": 0,
        "j J": 0,
        "r1 r2 r4": 0,
        "r3 r2 r1": 0,
        "r1 b2 r3": 0,
        "r12 r13 r1": 0,
        "r12 r13 b1": 0,
        "r12 r13 j": 0,
        "j r1 r2": 0,
        "r7 R7 b7": 0,
        "r7 b7 y8": 0,
        "r7 b7 y7 k7 j": 0,
    }.items(),
)
def test_a_set_is_worth_its_numbers_and_anything_else_nothing(text, points):
    assert setPoints(tiles(text)) == points


@pytest.mark.parametrize(
    ("hand", "before", "hasOpened", "after"),
    [
        ("r9 r10 r11 k5", "", False, "r9 r10 r11"),
        ("r10 b10 j k5", "y1 y2 y3", False, "r10 b10 j | y1 y2 y3"),
        ("r1 r2 r3 r8 b8 y8 k5", "", False, "r1 r2 r3 | r8 b8 y8"),
        ("r4 k5", "r1 r2 r3", True, "r1 r2 r3 r4"),
        ("R3 k5", "r1 r2 r3 r4 r5", True, "r1 r2 r3 | R3 r4 r5"),
        ("b4 y4 k5", "r1 r2 r3 r4", True, "r1 r2 r3 | r4 b4 y4"),
        ("r2 b8 b9 k5", "r1 j r3", True, "r1 r2 r3 | b8 b9 j"),
    ],
)
def test_a_legal_play_changes_the_table_and_passes_the_turn(hand, before, hasOpened, after):
    game = position(hand, before, hasOpened)
    rules.play(game, 0, 5, sets(after), 30)
    assert (game.table, game.hands[0], game.hasOpened[0]) == (sets(after), tiles("k5"), True)
    assert (game.turn, game.toMove, game.result) == (6, 1, None)


@pytest.mark.parametrize(
    ("hand", "before", "hasOpened", "after", "code"),
    [
        ("r2 r3 r4 b5 y5 k5 r5", "", False, "r2 r3 r4 | b5 y5 k5 r5", "openingTooLow"),
        ("r1 r2 r3", "b11 b12 b13", False, "b11 b12 b13 | r1 r2 r3", "openingTooLow"),
        ("b10 r11 r12 r13", "b11 b12 b13", False, "b10 b11 b12 b13 | r11 r12 r13", "notOpened"),
        ("r11 r12 r13", "b5 b6 j", False, "j b5 b6 | r11 r12 r13", "notOpened"),
        ("r5", "r1 r2 r3", True, "r1 r2 r3 r5", "badSet"),
        ("r4", "r1 r2 r3", True, "r1 r2 r3 r4 |", "badSet"),
        ("r4", "r1 r2 r3", True, "r1 r2 r3", "nothingLaid"),
        ("r4", "r1 r2 r3", True, "r2 r3 r4", "tileMissing"),
        ("r2", "r1 j r3", True, "r1 r2 r3", "tileMissing"),
        ("r4", "r1 r2 r3", True, "r1 r2 r3 R4", "notYourTile"),
        ("k3", "", True, "K1 K2 k3", "notYourTile"),
        ("b3 y3", "r1 r2 r3", True, "r1 r2 r3 | r3 b3 y3", "tileRepeated"),
    ],
)
def test_an_illegal_play_is_refused_and_changes_nothing(hand, before, hasOpened, after, code):
    game = position(hand, before, hasOpened)
    with pytest.raises(Refusal, match=code):
        rules.play(game, 0, 5, sets(after), 30)
    assert game == position(hand, before, hasOpened)


@pytest.mark.parametrize(("player", "turn", "code"), [(0, 4, "staleTurn"), (0, 6, "staleTurn"), (1, 5, "notYourTurn")])
def test_a_move_needs_the_right_player_and_turn_number(player, turn, code):
    game = position("r1 r2 r3")
    with pytest.raises(Refusal, match=code):
        rules.play(game, player, turn, sets("r1 r2 r3"), 30)
    with pytest.raises(Refusal, match=code):
        rules.draw(game, player, turn)


def test_going_out_wins_the_other_hand_and_the_score_runs_on():
    game = position("r1 r2 r3", other="k13 j")
    game.scores = [-10, 10]
    rules.play(game, 0, 5, sets("r1 r2 r3"), 30)
    assert (game.result, game.scores) == (Result(0, 43, [0, 43]), [33, -33])
    with pytest.raises(Refusal, match="noRound"):
        rules.draw(game, 1, 6)

    rules.deal(game, Random(0), 14)
    assert (game.round, game.turn, game.toMove, game.scores, game.hasOpened) == (2, 7, 1, [33, -33], [False, False])
    assert isWhole(game)


@pytest.mark.parametrize(("hand", "winner", "scores"), [("r1", 0, [2, -2]), ("r9", 1, [-6, 6]), ("r3", None, [0, 0])])
def test_two_passes_on_an_empty_pool_give_the_lower_hand_the_difference(hand, winner, scores):
    game = position(hand, pool="")
    rules.draw(game, 0, 5)
    assert game.result is None
    rules.draw(game, 1, 6)
    assert (game.result.winner, game.scores) == (winner, scores)


def test_a_play_between_two_passes_keeps_the_round_going():
    game = position("r1", "k3 k4 k5", pool="")
    rules.draw(game, 0, 5)
    rules.play(game, 1, 6, sets("K2 k3 k4 k5"), 30)
    rules.draw(game, 0, 7)
    assert game.result is None


@settings(max_examples=40)
@given(st.integers(0, 999), st.integers(0, 6), st.data())
def test_whatever_is_tried_every_tile_stays_accounted_for(seed, moves, data):
    game = dealt(seed, handSize=25)
    for _ in range(moves):
        if game.isUnderWay:
            moveWell(game)
    table = copy.deepcopy(findPlay(game.hands[game.toMove], game.table) or game.table) or [[]]
    for _ in range(data.draw(st.integers(0, 2))):
        row = data.draw(st.sampled_from(table))
        place = data.draw(st.integers(0, len(row)))
        row[place : place + data.draw(st.integers(0, 1))] = data.draw(st.lists(st.sampled_from(TILES), max_size=1))
    before = copy.deepcopy(game)
    try:
        rules.play(game, game.toMove, game.turn, table, 30)
    except Refusal:
        assert game == before
    else:
        assert len(game.hands[before.toMove]) < len(before.hands[before.toMove])
        assert (game.pool, game.hands[game.toMove]) == (before.pool, before.hands[game.toMove])
    assert isWhole(game)


@settings(max_examples=8)
@given(st.integers(0, 2**32), st.sampled_from([14, 3, 53]))
def test_two_bots_finish_a_round_with_legal_moves(seed, handSize):
    game = dealt(seed, handSize)
    assert [len(hand) for hand in game.hands] == [handSize, handSize]
    while game.isUnderWay:
        moveWell(game)
        assert isWhole(game)
    assert sum(game.scores) == 0


@pytest.mark.parametrize(
    ("hand", "table", "left"),
    [
        ("r4 k9", "r1 r2 r3", "k9"),
        ("R3 k9", "r1 r2 r3 r4 r5", "k9"),
        ("b4 y4", "r1 r2 r3 r4", ""),
        ("k4", "r1 r2 r3 r4 | b4 b5 b6 b7", ""),
        ("r2 b8 b9", "r1 j r3", ""),
        ("r4 j k9", "r1 r2 r3", "j k9"),
        ("j", "r11 r12 r13", ""),
    ],
)
def test_the_bot_extends_splits_and_borrows_and_keeps_a_joker_for_later(hand, table, left):
    lying = set(chain(*findPlay(tiles(hand), sets(table))))
    assert [tile for tile in tiles(hand) if tile not in lying] == tiles(left)


def test_the_bot_opens_only_with_enough_points():
    assert findOpening(tiles("r8 r9 r10 k1"), [], 30) is None
    assert findOpening(tiles("r8 r9 r10 r11 k1"), [], 30) == sets("r8 r9 r10 r11")


def test_the_search_stops_after_its_steps_even_with_every_tile_in_hand():
    search = strategy.Search()
    found = search.arrange((), TILES, setPoints)
    assert search.stepsLeft == 0
    assert found and all(map(setPoints, found))

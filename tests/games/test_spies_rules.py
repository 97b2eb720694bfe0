import copy
import math
from collections import Counter
from contextlib import suppress
from random import Random

import pytest

from reynard import Refusal
from reynard.games.spies import rules
from reynard.games.spies.building import DOOR_SPOTS
from reynard.games.spies.maps import Map, Settings
from reynard.games.spies.motion import standing

# Chambers 0, 1 and 2, with the exit to the north of the first.
ROW = Map("Row", ["X-o-o"], items=2)


def begin(map=ROW, spies=2, seed=0):
    random = Random(seed)
    match = rules.begin(map.building, map.items, {f"key{n}": f"spy{n}" for n in range(spies)}, 0, random)
    return rules.Moment(map.building, match, 0, random)


@pytest.fixture
def game():
    """Spies 0 and 1 stand in the middle of chambers 1 and 2."""
    game = begin()
    for chamber, spy in enumerate(game.match.spies, 1):
        spy.chamber, spy.run = chamber, standing((50, 30), 0)
    return game


def walk(game, seat, place):
    """To a door's side, a piece's index, or a point."""
    furniture = game.building[game.match.spies[seat].chamber].furniture
    game.moveTo(seat, *(furniture[place].spot if isinstance(place, int) else DOOR_SPOTS.get(place, place)))
    game.now += 3


def goThrough(game, seat, side):
    walk(game, seat, side)
    spy = game.match.spies[seat]
    if game.building[spy.chamber].doors[side].id not in game.match.openDoors:
        game.toggleDoor(seat, side)
    game.goDoor(seat, side)


def arm(game, seat, tool, index=None, side=None):
    if tool != "gas":
        walk(game, seat, side or index)
    game.chooseTool(seat, tool)
    game.setTool(seat, index, side)


def refused(game, code, action, *arguments):
    before = copy.deepcopy(game.match)
    with pytest.raises(Refusal, match=code):
        action(*arguments)
    assert game.match == before


def test_a_new_run_starts_from_where_the_last_has_got_to(game):
    game.moveTo(0, 100, 30)
    game.now = 0.5
    game.moveTo(0, 75, 0)
    run = game.match.spies[0].run
    assert run == (75, 30, 75, 0, 0.5)
    assert [run.at(now) for now in (0, 0.7, 99)] == [(75, 30), pytest.approx((75, 20)), (75, 0)]


def test_a_flood_of_moves_is_no_faster_than_one(game):
    for step in range(500):
        game.now = step / 1000
        game.moveTo(0, 100, 30)
    assert game.match.spies[0].run.at(0.5) == pytest.approx((75, 30))


@pytest.mark.parametrize("target", [(math.nan, 1), (1, math.nan), (math.inf, 1), (1, -math.inf), (-0.1, 1), (1, 60.1)])
def test_a_target_off_the_floor_is_refused(game, target):
    refused(game, "outOfBounds", game.moveTo, 0, *target)


def test_nothing_can_be_done_out_of_reach(game):
    game.match.openDoors.add(ROW.building[1].doors["east"].id)
    game.match.spies[1].chamber, game.match.spies[1].run = 1, standing((67, 30), 0)
    for action, *arguments in [(game.search, 0), (game.toggleDoor, "east"), (game.goDoor, "east"), (game.hit,)]:
        refused(game, "outOfReach", action, 0, *arguments)
    for tool, *place in [("bomb", 0, None), ("trap", None, "west")]:
        game.chooseTool(0, tool)
        refused(game, "outOfReach", game.setTool, 0, *place)


def test_what_is_not_there_cannot_be_used(game):
    walk(game, 0, "east")
    refused(game, "doorClosed", game.goDoor, 0, "east")
    refused(game, "noSuchDoor", game.goDoor, 0, "up")
    for index in (-1, 3):
        refused(game, "noSuchFurniture", game.search, 0, index)


def test_a_tool_must_be_held_and_suit_its_place(game):
    refused(game, "notHeld", game.setTool, 0, None, None)
    arm(game, 0, "gas")
    refused(game, "notHeld", game.setTool, 0, None, None)
    refused(game, "notHeld", game.chooseTool, 0, "gas")
    game.chooseTool(0, "bomb")
    refused(game, "wrongPlace", game.setTool, 0, None, "east")


def test_a_bomb_kills_the_next_searcher_once_and_what_they_held_stays_in_the_chamber(game):
    furniture, victim = ROW.building[1].furniture, game.match.spies[1]
    game.match.hidden, victim.items = {furniture[0].id: ["key"]}, ["passport"]
    arm(game, 0, "bomb", 0)
    goThrough(game, 1, "west")
    walk(game, 1, 0)
    assert (game.search(1, 0), victim.health, victim.items) == ([], 0, [])
    refused(game, "dead", game.moveTo, 1, 5, 5)
    for index in range(len(furniture)):
        walk(game, 0, index)
        game.search(0, index)
    assert sorted(game.match.spies[0].items) == ["key", "passport"]


def test_a_trap_shuts_its_door_and_kills_whoever_opens_it_from_either_side(game):
    walk(game, 0, "east")
    game.toggleDoor(0, "east")
    arm(game, 0, "trap", side="east")
    assert not game.match.openDoors
    walk(game, 1, "west")
    game.toggleDoor(1, "west")
    assert ([spy.health for spy in game.match.spies], game.match.traps) == ([4, 0], {})


@pytest.mark.parametrize("place", [("bomb", 0, None), ("trap", None, "east")])
def test_setting_a_tool_on_another_sets_that_off_and_a_respawn_restocks(game, place):
    spy = game.match.spies[0]
    arm(game, 0, *place)
    arm(game, 0, *place)
    assert (spy.health, game.match.bombs, game.match.traps) == (0, {}, {})
    game.respawn(0)
    assert (spy.health, spy.tools) == (4, rules.KIT)
    assert spy.chamber != 1


def test_gas_waits_for_a_rival(game):
    arm(game, 0, "gas")
    goThrough(game, 0, "west")
    goThrough(game, 0, "east")
    assert not game.match.clouds
    goThrough(game, 1, "west")
    game.breathe(1)
    assert [spy.health for spy in game.match.spies] == [3, 3]


def test_four_blows_kill_and_each_needs_a_pause(game):
    goThrough(game, 1, "west")
    walk(game, 0, "east")
    for _ in range(3):
        game.hit(0)
        refused(game, "tooSoon", game.hit, 0)
        game.now += 0.5
    game.hit(0)
    assert [spy.health for spy in game.match.spies] == [4, 0]


def test_the_exit_takes_only_a_spy_with_everything(game):
    game.match.spies[0].items = ["key"]
    goThrough(game, 0, "west")
    walk(game, 0, "north")
    game.toggleDoor(0, "north")
    refused(game, "itemsMissing", game.goDoor, 0, "north")
    game.match.spies[0].items.append("passport")
    game.goDoor(0, "north")
    assert rules.places(game.match) == {"key0": 1, "key1": 2}


def misbehave(game, seat, random):
    spy = game.match.spies[seat]
    chamber = game.building[spy.chamber]
    side = random.choice([side for side, door in chamber.doors.items() if door.leadsTo is not None])
    index = random.randrange(len(chamber.furniture))
    rival = random.choice(game.match.spies)
    deeds = [
        lambda: goThrough(game, seat, side),
        lambda: (walk(game, seat, index), game.search(seat, index)),
        lambda: arm(game, seat, *random.choice([("bomb", index), ("trap", None, side), ("gas",)])),
        lambda: (walk(game, seat, rival.run.at(game.now)), game.hit(seat)),
    ]
    random.choices(deeds, [3, 4, 1, 2])[0]()


@pytest.mark.parametrize(("seed", "map"), list(enumerate(Settings().atlas.values())))
def test_after_any_mayhem_the_last_spy_can_still_win(seed, map):
    game, random = begin(map, spies=5, seed=seed), Random(seed)
    match, staying = game.match, [0, 1, 2, 3, 4]

    def attempt(seat, deed):
        if not match.spies[seat].health:
            game.respawn(seat)
        with suppress(Refusal):
            deed(game, seat, random)
        while match.clouds:
            game.breathe(next(iter(match.clouds)))
        held = [item for spy in match.spies if spy.health and spy.chamber is not None for item in spy.items]
        assert Counter(held + [item for items in match.hidden.values() for item in items]) == Counter(match.items)

    for step in range(1, 801):
        attempt(random.choice(staying), misbehave)
        if step % 200 == 0:
            game.leave(staying.pop())
    assert {"bomb", "trap", "gas", "hit", "death"} <= {noise.kind for noise in game.noises}

    match.winner = None
    for _ in range(1000):
        attempt(0, makeProgress)
        if match.winner == 0:
            break
    assert match.winner == 0


def makeProgress(game, seat, random):
    """Takes one step toward the nearest hidden item, or else toward the exit."""
    routes = {game.match.spies[seat].chamber: None}
    for number in (queue := list(routes)):
        chamber = game.building[number]
        wanted = [index for index, piece in enumerate(chamber.furniture) if piece.id in game.match.hidden]
        if wanted and not routes[number]:
            walk(game, seat, wanted[0])
            return game.search(seat, wanted[0])
        for side, door in chamber.doors.items():
            if wanted or (door.leadsTo is None and not game.match.hidden):
                return goThrough(game, seat, routes[number] or side)
            if door.leadsTo not in (None, *routes):
                routes[door.leadsTo] = routes[number] or side
                queue.append(door.leadsTo)
    raise AssertionError("Nothing is left to go for")

import json
import math
import subprocess
from pathlib import Path

import attrs
import pytest

from reynard import Refusal
from reynard.games import arena
from reynard.games.arena import Arena
from reynard.games.arena.extension import LEAST_MASS, RANGE, RELOAD_TICKS, SIGHT, SIZE, Blob, Pellet, firstHit
from support.programs import requireProgram

TICK = 1 / 30
FOLDER = Path(arena.__file__).parent


@pytest.fixture
def server(reynardServer):
    return reynardServer(Arena, settings={"bots": 0, "pellets": 0}, resumeGrace=30)


def worldOf(server):
    return server.extension().state


def enter(server, name, x, y, mass=25):
    player = server.join(name)
    blob = worldOf(server).blobs[player.key]
    blob.x, blob.y, blob.mass, blob.shield = x, y, mass, 0
    server.advance(TICK)
    return player


def own(player):
    return player.state["blobs"].get(player.key)


def steer(server, player, dx=0, dy=0, aim=None, ticks=1, **envelope):
    for _ in range(ticks):
        player.request("call", {"dx": dx, "dy": dy, "aim": aim}, cmd="steer", **envelope)
        server.advance(TICK)


def test_a_diagonal_is_no_faster_the_big_are_slower_and_walls_hold(server):
    small, big = enter(server, "Ada", 100, 100), enter(server, "Bob", 1000, 100, mass=150)
    steer(server, small, 1, 1, ticks=30)
    steer(server, big, 0, 1, ticks=30)
    assert math.dist((100, 100), (own(small)["x"], own(small)["y"])) == pytest.approx(290, abs=0.2)
    assert 250 < own(big)["y"] < 350
    steer(server, small, -1, 0, ticks=35)
    assert own(small)["x"] == 0
    with pytest.raises(Refusal, match="badRequest"):
        steer(server, small, 2, 0)


def test_a_pellet_is_eaten_once(server):
    ada, bob = enter(server, "Ada", 100, 100), enter(server, "Bob", 110, 100)
    worldOf(server).pellets.update({1: Pellet(105, 100, 0, mass=3), 2: Pellet(300, 100, 0)})
    server.advance(TICK)
    assert (own(ada)["mass"] + own(bob)["mass"], list(ada.state["pellets"])) == (53, ["2"])


def test_the_bigger_swallows_the_smaller_who_comes_back_with_a_shield(server):
    ada, bob = enter(server, "Ada", 500, 500, mass=100), enter(server, "Bob", 510, 500, mass=80)
    assert (own(ada)["mass"], own(bob)) == (180, None)
    assert bob.messages("popped") == [{"key": bob.key, "name": "Bob", "by": "Ada"}]
    steer(server, bob, 1, 0, aim=0)
    server.advance(2.6)
    assert own(bob)["mass"] == 25 and own(bob)["shield"] > 0
    assert bob.state["leaders"][0] == [ada.key, "Ada", 180]
    blob = worldOf(server).blobs[bob.key]
    blob.x, blob.y = 500.0, 500.0
    server.advance(1)
    assert own(bob) is not None


def test_a_shot_knocks_pieces_off_the_first_in_its_way_and_needs_a_reload(server):
    ada, bob, cy = enter(server, "Ada", 100, 100), enter(server, "Bob", 400, 100, 100), enter(server, "Cy", 550, 100)
    steer(server, ada, aim=0, ticks=RELOAD_TICKS)
    assert cy.messages("shot") == [{"by": ada.key, "aim": 0, "hit": bob.key, "loss": 15}]
    assert (own(bob)["mass"], own(cy)["mass"]) == (85, 25)
    assert sum(pellet["mass"] for pellet in ada.state["pellets"].values()) == 15
    steer(server, ada, aim=3)
    assert [shot["hit"] for shot in cy.messages("shot")] == [bob.key, None]


def test_a_blob_that_is_shot_too_small_pops(server):
    ada, bob = enter(server, "Ada", 100, 100), enter(server, "Bob", 400, 100, LEAST_MASS)
    steer(server, ada, aim=0)
    assert own(bob) is None and bob.messages("popped")[0]["by"] == "Ada"


@pytest.mark.parametrize(("ticksAgo", "isHit"), [(9, True), (30, False)])
def test_a_shot_is_judged_by_what_the_shooter_saw_within_half_a_second(server, ticksAgo, isHit):
    ada, bob = enter(server, "Ada", 100, 100), enter(server, "Bob", 400, 100)
    seenAt = server.now()
    steer(server, bob, 0, 1, ticks=ticksAgo)
    steer(server, ada, aim=0, seenAt=seenAt)
    assert ada.messages("shot")[0]["hit"] == (bob.key if isHit else None)


def test_a_shot_at_somebody_who_has_left_since_is_a_miss(server):
    ada, bob = enter(server, "Ada", 100, 100), enter(server, "Bob", 400, 100)
    seenAt = server.now()
    bob.close()
    server.advance(0.1)
    steer(server, ada, aim=0, seenAt=seenAt)
    assert (ada.messages("shot")[0]["hit"], list(ada.state["blobs"])) == (None, [ada.key])


def test_what_is_far_away_is_not_sent(server):
    ada, _ = enter(server, "Ada", 100, 100), enter(server, "Bob", 101 + 2 * SIGHT, 100)
    assert list(ada.state["blobs"]) == [ada.key]


def test_a_player_who_is_away_is_safe(server):
    ada, bob = enter(server, "Ada", 100, 100, mass=150), enter(server, "Bob", 200, 100)
    bob.drop()
    server.advance(5)
    steer(server, ada, 1, 0, aim=0, ticks=15)
    bob.resume()
    server.advance(TICK)
    assert own(bob)["mass"] == 25 and bob.messages("popped") == []


def test_a_game_goes_on_after_a_reload_and_a_crash(server):
    ada = enter(server, "Ada", 100, 100, mass=150)
    server.reload(settings={"bots": 2, "pellets": 0})
    assert len(worldOf(server).blobs) == 3
    server.reload(settings={"bots": 0, "pellets": 0})
    server.advance(2.1)
    server.restart(crash=True)
    ada.resume()
    steer(server, ada, 1, 0, ticks=3)
    assert own(ada)["mass"] == 150 and 100 < own(ada)["x"] < 130
    assert list(worldOf(server).blobs) == [ada.key]


def test_bots_graze_and_fight(reynardServer):
    server = reynardServer(Arena, settings={"bots": 3, "pellets": 0})
    watcher = enter(server, "Ada", 10, 10)
    for number in range(3):
        bot = worldOf(server).blobs[f"bot {number}"]
        bot.x, bot.y, bot.mass, bot.shield = 1400.0 + 200 * number, 1500.0, 100, 0
    worldOf(server).pellets[0] = Pellet(1400, 1620, 0)
    server.advance(8)
    assert 0 not in worldOf(server).pellets
    assert any(shot["hit"] for shot in watcher.messages("shot"))


def test_the_page_predicts_what_the_server_does(server):
    ada = enter(server, "Ada", SIZE - 60, 60, mass=70)
    start, inputs = own(ada), [{"dx": 1, "dy": -0.4, "aim": 1}] * 20 + [{"dx": -0.3, "dy": 0.2}] * 5
    for input in inputs:
        steer(server, ada, **input)
    shooter = Blob("Ada", 0)
    targets = {"near": Blob("", 0, x=100, y=60), "far": Blob("", 0, x=RANGE, mass=400), "beyond": Blob("", 0, y=600)}
    targets["safe"] = Blob("", 0, x=-100, shield=1)
    aims = [turn * math.pi / 6 for turn in range(12)]
    script = f"""
    {(FOLDER / "web/rules.js").read_text("utf-8")}
    const [blob, inputs, shooter, targets, aims] = JSON.parse(process.argv[1]);
    for (const input of inputs) steer(blob, input, 1 / 30);
    console.log(JSON.stringify([blob, aims.map((aim) => firstHit(shooter, aim, targets).hit)]));
    """
    data = json.dumps([start, inputs, shooter, targets, aims], default=attrs.asdict)
    command = [requireProgram("node"), "--input-type=module", "--eval", script, data]
    blob, hits = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True, timeout=60).stdout)
    assert blob == pytest.approx(own(ada), abs=0.051)
    assert hits == [firstHit(shooter, aim, targets) for aim in aims] == ["far", "near", *[None] * 10]


def test_it_is_at_most_200_lines_of_python():
    assert sum(len(path.read_text("utf-8").splitlines()) for path in FOLDER.glob("*.py")) <= 200

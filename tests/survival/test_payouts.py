"""What a timer pays is paid once, on real stores, wherever the crash falls."""

import json
from contextlib import suppress

import pytest

from reynard.client import Refusal
from support.cluster import Cluster, eventually, running
from survival.player import Player
from survival.tools import GAMES

ZONES = {"test": {"extensions": {"bank": {"use": f"{GAMES / 'payout.py'}:Bank"}}}}


@pytest.fixture(params=["sqlite", "postgresql"])
def config(request, tmp_path):
    store = request.getfixturevalue("postgres").newDatabase() if request.param == "postgresql" else None
    (tmp_path / "server.yaml").write_text(json.dumps({"zones": ZONES, "store": store}))
    return tmp_path / "server.yaml"


@pytest.mark.parametrize("when", ["before", "after"])
def test_a_kill_before_or_after_the_commit_pays_once(serve, config, tmp_path, when):
    server = serve(config)
    player = Player(server).logIn()
    player.call("sit")
    player.call("finish", marker=str(tmp_path / "died"), when=when)
    server.process.wait(20)
    # Also waits for the end of its output, which the next start would take for its own.
    server.kill()
    server.start()
    player.reconnect().resume()
    player.untilView(bool)
    assert player.call("balance") == 100


def test_rooms_that_race_all_pay(serve, config):
    server = serve(config)
    players = [Player(server).logIn() for _ in range(30)]
    for player in players:
        player.call("sit")
    for player in players:
        player.call("finish", marker="", when="never")
    assert all(player.untilView(bool) for player in players)
    assert players[0].call("balance") == 3000


async def balanceOf(player):
    with suppress(Refusal):
        return await player.call("balance")


@pytest.fixture
def cluster(tmp_path, postgres):
    (tmp_path / "server.yaml").write_text(json.dumps({"zones": ZONES}))
    with Cluster(tmp_path, tmp_path / "server.yaml", store=postgres.newDatabase(), lease=2) as nodes:
        yield nodes


@pytest.mark.parametrize("when", ["before", "after"])
@running
async def test_the_node_that_takes_over_pays_once(cluster, tmp_path, when):
    player = await cluster.login(cluster.nodes[0], "test")
    await player.call("sit")
    await player.call("finish", {"marker": str(tmp_path / "died"), "when": when})
    await eventually(lambda: (tmp_path / "died").exists() and player.room.state)
    cluster.nodes[0].process.wait(20)
    assert await eventually(lambda: balanceOf(player)) == 100

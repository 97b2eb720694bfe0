"""SIGKILL at random moments under load."""

import random

from durability.crowd import Crowd
from durability.player import Player
from durability.tools import journalConfig


def killRepeatedly(server, rooms, kills):
    crowd, dice = Crowd(server, rooms), random.Random(1)
    server.kill()
    for _ in range(kills):
        # A few of these fall while players are still resuming.
        crowd.playUntilKilled(steps=dice.randrange(20 * rooms), delay=dice.uniform(0, 0.02))
    return crowd


def test_twenty_kills_lose_no_acknowledged_move_and_double_none(serve, tmp_path):
    server = serve(journalConfig(tmp_path))
    crowd = killRepeatedly(server, rooms=25, kills=20)
    assert crowd.audit() == {}
    acknowledged = sum(len(mover.acknowledged) for mover in crowd.movers)
    assert 1000 < acknowledged < sum(len(mover.sent) for mover in crowd.movers)

    newcomer = Player(server).logIn("New").sit()
    assert newcomer.user["id"] not in {mover.user["id"] for mover in crowd.movers}
    assert newcomer.heard("roomJoined")[0]["id"] not in {mover.room["id"] for mover in crowd.movers}


def test_kills_lose_and_double_nothing_on_postgresql(serve, tmp_path, postgres):
    server = serve(journalConfig(tmp_path, store=postgres.newDatabase()))
    crowd = killRepeatedly(server, rooms=10, kills=3)
    assert crowd.audit() == {}
    assert any(mover.acknowledged for mover in crowd.movers)
    assert not list(tmp_path.rglob("*.sqlite"))


def test_the_audit_finds_the_moves_that_a_periodic_room_loses(serve, tmp_path):
    server = serve(journalConfig(tmp_path, "PeriodicLobby"))
    crowd = Crowd(server, rooms=2)
    assert server.stop() == 0
    crowd.playUntilKilled(steps=40, delay=0)
    assert crowd.audit()["missing"] >= 36

"""A table whose players are away."""

import pytest

from reynard.games.mahjong.strategy import chooseMove
from reynard.testing import checkSurvival

from .test_mahjong import DEALER_WINS, IDLE, bots, config, gather, move, recordOf

HOUR = 3600


@pytest.fixture
def server(reynardServer):
    return reynardServer(config())


def isInMemory(server):
    [host] = server.registry.zones["mahjong"].roomRunners.values()
    return not host.lifecycle.isAsleep


@pytest.mark.parametrize(("seconds", "phase"), [(0, "claim"), (1.1, "discard"), (None, "score")])
def test_nothing_is_played_while_every_player_is_away_and_the_table_leaves_memory(server, seconds, phase):
    ada = server.register("Ada")
    ada.call("dealHand", position=DEALER_WINS)
    move(ada, "win") if seconds is None else move(ada, "discard", ada.state["mine"]["drawn"])
    server.advance(seconds or 0)
    before = ada.state
    assert before["phase"] == phase
    ada.drop()
    server.advance(HOUR)
    assert not isInMemory(server)
    server.restart(crash=True)
    server.advance(HOUR)
    ada = server.login(token=ada.token)
    ada.joinMe()
    assert ada.state == before
    server.advance(31)
    assert ada.state["step"] > before["step"]


def test_whoever_comes_back_has_a_whole_turn(server):
    ada, bob, watcher = gather(server, 2, f"east={IDLE} draws=9s")
    server.advance(10)
    assert ada.call("getElapsed") == pytest.approx(10)
    for player in (ada, bob):
        player.drop()
    server.advance(HOUR - 11)
    assert watcher.state["isPaused"]
    for player in (ada, bob):
        player.resume()
    server.advance(59)
    assert ada.call("getElapsed") == pytest.approx(59)
    assert not bots(watcher)[0]
    server.advance(2)
    assert bots(watcher)[0]


def test_a_hand_that_nobody_comes_back_to_is_not_recorded(server):
    ada, watcher = gather(server, 1, f"east={IDLE} draws=9s left=4")
    move(ada, "discard", 0)
    ada.drop()
    server.advance(24 * HOUR)
    server.runUntil(lambda: watcher.state["result"])
    assert recordOf(watcher, "Ada") == {}


def test_tables_that_wait_are_not_listed_and_keep_nobody_from_playing(reynardServer, monkeypatch):
    monkeypatch.setattr("reynard.games.mahjong.lobby.LISTED_TABLES", 1)
    server = reynardServer(config(maxTables=1))
    for _ in range(3):
        guest = server.login()
        guest.call("newTable")
        guest.drop()
    table = server.login().call("newTable")
    assert [each["table"] for each in server.login().call("listTables")] == [table]


def test_a_hand_is_the_same_with_a_mishap_before_each_step():
    def play(server):
        ada, bob, watcher = gather(server, 2, "left=5")
        while not watcher.state["result"]:
            for player in (ada, bob):
                if choice := chooseMove(player.state):
                    move(player, choice.kind, choice.tile)
            server.advance(1)
        assert recordOf(watcher, "Ada")["games"] == 1

    checkSurvival(config(), play)


def test_a_table_goes_on_when_its_player_came_back_while_the_store_was_down(server):
    ada, watcher = gather(server, 1, f"east={IDLE} draws=9s")
    ada.drop()
    server.advance(10)
    server.store.isFailing = True
    ada.resume()
    server.advance(10)
    server.store.isFailing = False
    server.advance(30)
    move(ada, "discard", 0)
    server.advance(5)
    assert watcher.state["players"][1]["river"]

"""saved/spies.json and saved/lobby.json are stores of a server from before these games declared a `Match`.

Each also has the time at which that server stopped, and what its players last saw. Never write them again.
"""

import base64
import json
from pathlib import Path

import pytest

from support.checks import refused
from support.processes import ROOT


class Saved:
    def __init__(self, reynardServer, zone):
        saved = json.loads((Path(__file__).with_name("saved") / f"{zone}.json").read_text())
        self.zone, self.views, self.server = zone, saved["views"], reynardServer({"zones": {"empty": {}}})
        for namespace, entries in saved["store"].items():
            self.server.store.commit(namespace, {}, {key: base64.b64decode(value) for key, value in entries.items()})
        self.server.advance(0)
        self.server.restart(ROOT / "config/demo.yaml", downtime=saved["time"] - self.server.now() + 10)

    def logIn(self, name):
        player = self.server.login(name, zone=self.zone, password="password")
        self.server.advance(0)
        return player

    def comeBack(self, *names):
        players = [self.logIn(name) for name in names]
        for player, name in zip(players, names, strict=True):
            assert {key: player.state[key] for key in self.views[name]} == self.views[name]
        return players

    def standingOf(self, player):
        self.server.advance(1)
        return player.request("getRating")["rating"], player.request("finger")["profile"].get("wins")


@pytest.fixture
def spies(reynardServer):
    return Saved(reynardServer, "spies")


@pytest.fixture
def lobby(reynardServer):
    return Saved(reynardServer, "lobby")


def test_a_match_of_spies_goes_on_and_is_rated_with_the_player_who_had_left(spies):
    ada, bob = spies.comeBack("Ada", "Bob")
    assert [(seat.name, seat.hasLeft) for seat in ada.match.seats] == [("Ada", False), ("Cy", True), ("Bob", False)]
    bob.call("chooseTool", tool="gas")
    spies.server.restart()
    for player in (ada, bob):
        player.resume()
    assert (bob.state["match"]["seat"], bob.state["match"]["tool"]) == (2, "gas")
    ada.call("exitGame")
    assert bob.state["result"]["winner"] == "Bob"
    assert [spies.standingOf(each)[0] for each in (bob, ada, spies.logIn("Cy"))] == [1016, 992, 992]


def test_a_waiting_game_of_spies_keeps_its_host_and_whom_they_kicked(spies):
    dee, eve = spies.comeBack("Dee", "Eve")
    [game] = spies.logIn("Cy").call("getGames")
    assert (game["map"], game["players"], game["isStarted"]) == ("Safe house", ["Dee", "Eve"], False)
    with refused("notAllowed"):
        spies.logIn("Fay").call("joinGame", game=game["id"])
    spies.logIn("Hal").call("joinGame", game=game["id"])
    dee.call("startGame")
    assert eve.state["match"]["names"] == ["Dee", "Eve", "Hal"]


def test_a_game_of_spies_between_matches_keeps_its_result_from_newcomers(spies):
    [gus], cy = spies.comeBack("Gus"), spies.logIn("Cy")
    cy.call("joinGame", game=cy.call("getGames")[0]["id"])
    assert (gus.state["result"]["winner"], cy.state["result"]) == ("Gus", None)
    gus.call("startGame")
    assert cy.state["match"]["names"] == ["Gus", "Cy"]


def test_a_duel_goes_on_with_the_hand_that_was_chosen(lobby):
    ada, bob = lobby.comeBack("Ada", "Bob")
    bob.call("choose", hand="paper")
    assert [lobby.standingOf(each) for each in (ada, bob)] == [(1016, 1), (984, None)]


def test_a_waiting_duel_gets_its_opponent(lobby):
    [gus], eve = lobby.comeBack("Gus"), lobby.logIn("Eve")
    eve.request("quickJoin", {"game": "duel"})
    eve.call("choose", hand="rock")
    assert [(each["name"], each["hasChosen"]) for each in gus.state["players"]] == [("Gus", False), ("Eve", True)]


def test_a_duel_that_had_ended_neither_starts_again_nor_counts_twice(lobby):
    cy, dee, fay = lobby.comeBack("Cy", "Dee", "Fay")
    assert [lobby.standingOf(each) for each in (cy, dee, fay)] == [(1016, 1), (984, None), (984, None)]
    assert cy.match.phase == "over"

"""saved/scramble.sqlite is the store of a server from before Scramble declared a `Match`. Never write it again.

Ada plays Bob, Cy waits behind a password, and Dee plays the bot. Those four had left their rooms. Eve, against the bot,
and Fay, who waits, were inside when it stopped. saved/scramble.json has what each of them last saw.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import msgspec
import pytest

from durability.player import Player
from reynard.games.scramble.bot import chooseMove

FOLDER = Path(__file__).with_name("saved")
KNOWN = json.loads((FOLDER / "scramble.json").read_text())
VIEWS = KNOWN["views"]


def claimOf(name):
    return {key: VIEWS[name][key] for key in ("number", "ticket")}


def logIn(server):
    player = Player(server)
    player.ask("login", zone="scramble")
    return player


def comeBack(server, name):
    player = logIn(server)
    player.call("returnToGame", **claimOf(name))
    return player


def move(player):
    command, arguments = chooseMove(player.view)
    player.call(command, **arguments)


@pytest.fixture
def server(serve, tmp_path):
    shutil.copyfile(FOLDER / "scramble.sqlite", tmp_path / "store.sqlite")
    lobby = {"use": "reynard.games.scramble:Lobby", "settings": {"maxGames": 5}}
    (tmp_path / "server.yaml").write_text(json.dumps({"zones": {"scramble": {"extensions": {"lobby": lobby}}}}))
    # A release before that one wrote records without the room's id.
    with closing(sqlite3.connect(tmp_path / "store.sqlite")) as store, store:
        record, key = msgspec.msgpack.encode({"key": "g1", "address": ""}), f"maker/Game {VIEWS['Dee']['number']}"
        assert store.execute("UPDATE reynard_entries SET value = ? WHERE key = ?", (record, key.encode())).rowcount == 1
    return serve(tmp_path / "server.yaml", "--data", tmp_path)


def test_saved_games_go_on_whether_under_way_or_waiting(server):
    summaries = logIn(server).call("describeGames", games=list(map(claimOf, VIEWS)))
    assert [(each["round"], each["toMove"]) for each in summaries] == [
        (v["round"], v["toMove"]) for v in VIEWS.values()
    ]
    assert logIn(server).refusalOf("newGame") == "tooManyGames"

    players = {name: comeBack(server, name) for name in ("Ada", "Bob", "Dee")}
    for name, token in KNOWN["resumeTokens"].items():
        players[name] = Player(server, token)
        players[name].resume()
    for name, player in players.items():
        assert player.untilView(lambda view: all(each["isPresent"] for each in view["players"])) == VIEWS[name]
    for name in ("Ada", "Dee", "Eve"):
        move(players[name])
    players["Bob"].untilView(lambda view: view["turn"] == 18)
    move(players["Bob"])
    for name in ("Dee", "Eve"):
        players[name].untilView(lambda view: view["turn"] == 9)

    friend, number = logIn(server), VIEWS["Cy"]["number"]
    assert friend.refusalOf("joinGame", number=number, password="barley") == "wrongPassword"
    friend.call("joinGame", number=number, password="sesame")
    logIn(server).call("joinGame", number=VIEWS["Fay"]["number"])
    for host in (comeBack(server, "Cy"), players["Fay"]):
        host.untilView(lambda view: view["round"] == 1)
        move(host)

    assert server.stop() == 0
    server.start()
    assert comeBack(server, "Ada").untilView(bool)["turn"] == 19
    friend = logIn(server)
    friend.call("endGame", **claimOf("Dee"))
    friend.call("newGame")
    assert "ERROR" not in server.output

"""saved/mahjong.sqlite is the store of a server at commit 8aeae21, stopped in mid-hand. Never write it again.

Ada has an account and seat 0, Bob is a guest in seat 2, and it is Ada's turn. saved/mahjong.json is what they knew.
"""

import json
import shutil
from pathlib import Path

from durability.player import Player

from .test_mahjong import config

SAVED = Path(__file__).with_name("saved")
KNOWN = json.loads((SAVED / "mahjong.json").read_text())


def untilTurn(player, after):
    return player.untilView(lambda view: view["step"] > after and view["mine"]["discards"])


def test_a_table_that_the_last_release_saved_in_mid_hand_is_played_to_a_win(serve, tmp_path):
    shutil.copyfile(SAVED / "mahjong.sqlite", tmp_path / "store.sqlite")
    (tmp_path / "server.yaml").write_text(json.dumps({"zones": {"test": config()["zones"]["mahjong"]}}))
    server = serve("server.yaml", "--data", tmp_path)
    ada, bob = players = [Player(server, each["token"]) for each in KNOWN["players"]]
    for player in players:
        player.resume()
    for player, then in zip(players, KNOWN["players"], strict=True):
        assert player.untilView(lambda view: not view["isPaused"]).items() >= then["view"].items()

    step = 0
    for player in players:
        view = untilTurn(player, step)
        player.call("move", step=(step := view["step"]), kind="discard", tile=view["mine"]["drawn"])
    ada.call("move", step=untilTurn(ada, step)["step"], kind="win")
    result = bob.untilView(lambda view: view["result"])["result"]
    assert (result["winner"], [len(player["river"]) for player in bob.view["players"]]) == (0, [2] * 4)
    assert bob.ask("finger", name="Ada")["profile"] == {"games": 1, "wins": 1, "score": result["changes"][0]}
    assert Player(server).logIn().call("joinTable", table=KNOWN["table"]) == 1

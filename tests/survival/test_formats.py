"""What earlier releases have written must stay readable. formats/make.py says how the samples are made."""

import json
import re
import shutil

import pytest

from reynard.hosting.durable.records import FORMAT
from reynard.hosting.replay.tape import SIGNATURE, readTape
from survival.formats.make import FOLDER
from survival.player import Player
from survival.tools import reynard

# Spelt out, since a saved room must draw the same numbers under every release.
DRAWS = [371, 932, 318, 887]


def test_the_present_formats_have_samples():
    assert (FOLDER / f"{FORMAT}.sqlite").exists()
    assert any(file.read_bytes().startswith(SIGNATURE) for file in FOLDER.glob("*.replay"))


def test_rooms_of_format_1_play_on(serve, tmp_path):
    shutil.copyfile(FOLDER / "1.sqlite", tmp_path / "store.sqlite")
    known = json.loads((FOLDER / "1.json").read_text())
    server = serve(FOLDER / "club.yaml", "--data", tmp_path)
    ada, bob = players = [Player(server, each["token"]) for each in known.values()]
    for player, then in zip(players, known.values(), strict=True):
        resumed = player.resume()
        # Later releases may say more about a user.
        assert resumed["user"].items() >= then["user"].items()
        assert resumed["rooms"] == [then["room"]]
        assert player.untilView(lambda view: view["bells"]) == {"rolls": then["rolls"], "bells": ["overdue"]}

    seats = {each["name"]: (each["playerId"], each["isBot"]) for each in ada.heard("roomJoined")[0]["users"]}
    assert seats == {"Ada": (1, False), "Robot": (3, True)}
    ada.call("roll")
    rolls = ada.untilView(lambda view: len(view["rolls"]) == 4)["rolls"]
    assert rolls == [list(roll) for roll in zip(["Ada", "Robot"] * 2, DRAWS, strict=True)]
    bob.call("roll")
    assert bob.view["rolls"] == [["Bob", draw] for draw in DRAWS[:2]]

    # The one empty seat is reserved.
    assert bob.request("joinRoom", {"room": "Private", "password": "sesame"})["error"]["code"] == "roomFull"
    assert ada.heard("roomJoined")[0]["hasPassword"]


def test_a_recording_of_format_1_replays():
    header, turns = readTape(FOLDER / "1.replay")
    assert header.timers
    assert {"command", "event", "timer", "hook"} <= {turn.kind for turn in turns}
    result = reynard("replay", FOLDER / "1.replay", "--config", FOLDER / "club.yaml")
    assert result.returncode == 0, result
    assert f"All {len(turns)} turns come out the same." in result.stdout


@pytest.mark.parametrize("name", ["1.sqlite", "1.replay"])
def test_a_sample_holds_no_path(name):
    assert not re.search(rb"/\w+/\w+/|\.yaml|\.py", (FOLDER / name).read_bytes())

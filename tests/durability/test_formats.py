"""What earlier releases have written must stay readable. formats/make.py says how the samples are made."""

import json
import re
import shutil
import sqlite3
from contextlib import closing

import pytest

from durability.formats.make import FOLDER, PASSWORD
from durability.player import Player
from durability.tools import reynard
from reynard.durability.records import FORMAT
from reynard.replay.format import SIGNATURE, readRecording

# Spelt out, since a saved room must draw the same numbers under every release.
DRAWS = [371, 932, 318, 887]
KNOWN = json.loads((FOLDER / "1.json").read_text())


@pytest.fixture
def server(serve, tmp_path):
    shutil.copyfile(FOLDER / "1.sqlite", tmp_path / "store.sqlite")
    return serve(FOLDER / "club.yaml", "--data", tmp_path)


def codeOf(player, op, **data):
    return player.request(op, data)["error"]["code"]


def holds(described, **expected):
    """Later releases may say more."""
    return described.items() >= expected.items()


def test_the_present_formats_have_samples():
    assert (FOLDER / f"{FORMAT}.sqlite").exists()
    assert any(file.read_bytes().startswith(SIGNATURE) for file in FOLDER.glob("*.replay"))


def test_rooms_of_format_1_play_on(server):
    known = KNOWN["seated"]
    ada, bob = players = [Player(server, each["token"]) for each in known.values()]
    for player, then in zip(players, known.values(), strict=True):
        resumed = player.resume()
        assert holds(resumed["user"], **then["user"])
        assert resumed["rooms"] == [then["room"]]
        assert player.untilView(lambda view: view["bells"]) == {"rolls": then["rolls"], "bells": ["overdue"]}

    seats = {each["name"]: (each["playerId"], each["isBot"]) for each in ada.heard("roomJoined")[0]["users"]}
    assert seats == {"Ada": (1, False), "Robot": (3, True)}
    ada.call("roll")
    rolls = ada.untilView(lambda view: len(view["rolls"]) == 4)["rolls"]
    assert rolls == [list(roll) for roll in zip(["Ada", "Robot"] * 2, DRAWS, strict=True)]
    bob.call("roll")
    assert bob.view["rolls"] == [["Bob", draw] for draw in DRAWS[:2]]

    assert ada.call("describe") == {
        "role": "moderator",
        "userVariables": {"colour": "red"},
        "roomVariables": {"map": "harbour", "topic": "Dice"},
        "isLocked": True,
        "idleTimeout": 900,
        "rating": 1016,
    }
    assert codeOf(bob, "joinRoom", room="Private", password="sesame") == "roomLocked"
    ada.ask("changeRoom", isLocked=False)
    # The one empty seat is reserved.
    assert codeOf(bob, "joinRoom", room="Private", password="sesame") == "roomFull"
    assert ada.heard("roomJoined")[0]["hasPassword"]

    # One variable is the server's, and the other hers.
    assert codeOf(ada, "setRoomVariables", variables={"map": "desert"}) == "notAllowed"
    ada.ask("setRoomVariables", variables={"topic": "Cards"})


def test_accounts_of_format_1_log_in_and_keep_their_profiles_and_friends(server):
    keys = KNOWN["keys"]
    assert codeOf(Player(server), "login", zone="test", nick="Ada", password="wrong horse") == "wrongPassword"
    ada = Player(server).logIn("Ada", password=PASSWORD)
    cy = Player(server).logIn(token=KNOWN["token"])
    eve = Player(server).logIn(token="card-7")
    for player, name, role in ((ada, "Ada", "moderator"), (cy, "Cy", "user"), (eve, "Eve", "user")):
        assert holds(player.user, name=name, key=keys[name], role=role)

    assert cy.ask("finger")["profile"] == {"motto": "Onwards", "email": "cy@example.com"}
    assert eve.ask("finger", name="Cy")["profile"] == {"motto": "Onwards"}

    lists = cy.ask("getFriends")
    names = {part: [each["name"] for each in lists[part]] for part in ("friends", "requests", "blocked")}
    assert names == {"friends": ["Ada"], "requests": ["Dan"], "blocked": ["Mallory"]}
    assert holds(lists["friends"][0], key=keys["Ada"], isOnline=True, variables={"status": "rolling"})
    cy.ask("answerFriendRequest", name="Dan", accept=True)
    assert sorted(each["name"] for each in cy.ask("getFriends")["friends"]) == ["Ada", "Dan"]


def test_the_names_of_accounts_of_format_1_cannot_be_imitated(server):
    assert codeOf(Player(server), "login", zone="test", nick="\u0410da") == "nameRegistered"
    assert codeOf(Player(server), "register", zone="test", nick="\u0415ve", password=PASSWORD) == "nameTaken"


def test_sanctions_of_format_1_hold_until_they_are_lifted(server):
    ada, dan = (Player(server).logIn(name, password=PASSWORD) for name in ("Ada", "Dan"))
    listed = {each["id"]: each for each in ada.ask("getSanctions")["sanctions"]}
    assert len(listed) == 2
    assert codeOf(Player(server), "login", zone="test", nick="Mallory", password=PASSWORD) == "banned"
    assert codeOf(dan.sit("Hall"), "publicMessage", text="Hello") == "muted"
    for sanction in KNOWN["sanctions"]:
        assert holds(listed[sanction["id"]], **sanction)
        ada.ask("liftSanction", id=sanction["id"])
    Player(server).logIn("Mallory", password=PASSWORD)
    dan.ask("publicMessage", text="Hello")


def test_ratings_of_format_1_go_on_and_count_each_match_once(server):
    with closing(sqlite3.connect(f"{(FOLDER / '1.sqlite').as_uri()}?immutable=1", uri=True)) as sample:
        stored = {key.decode() for (key,) in sample.execute("SELECT key FROM reynard_entries")}
    assert {key for key in stored if key.startswith(("errand/", "match/"))} == {
        "match/default/rated",
        "errand/default/unrated",
    }

    # A stop waits for the ratings that are under way.
    assert server.stop() == 0
    server.start()
    ada = Player(server).logIn("Ada", password=PASSWORD)
    for matchId in ("rated", "unrated", "new"):
        ada.call("report", matchId=matchId, loser=KNOWN["keys"]["Cy"])
    assert server.stop() == 0
    server.start()
    entries = Player(server).logIn().ask("getLeaderboard")["entries"]
    standings = [(each["name"], each["rating"], each["matches"]) for each in entries]
    assert standings == [("Ada", 1031, 2), ("Eve", 1016, 1), ("Dan", 984, 1), ("Cy", 969, 2)]


def test_a_recording_of_format_1_replays():
    header, turns = readRecording(FOLDER / "1.replay")
    assert header.timers
    assert {"command", "event", "timer", "hook"} <= {turn.kind for turn in turns}
    # The replay must give these answers again, from what the recording says of the room and its members.
    before, after = [turn.result for turn in turns if turn.name == "describe"]
    assert holds(before, userVariables={"colour": "red"}, roomVariables={"map": "harbour"}, isLocked=False, rating=1000)
    assert after == {
        "role": "moderator",
        "userVariables": {"colour": "blue"},
        "roomVariables": {"map": "harbour", "topic": "Dice"},
        "isLocked": True,
        "idleTimeout": 900,
        "rating": 1016,
    }
    result = reynard("replay", FOLDER / "1.replay", "--config", FOLDER / "club.yaml")
    assert result.returncode == 0, result
    assert f"All {len(turns)} turns come out the same." in result.stdout


@pytest.mark.parametrize("name", ["1.sqlite", "1.replay", "1.json"])
def test_a_sample_holds_no_path(name):
    assert not re.search(rb"/(home|Users|tmp|var|work)/|\.yaml|\.py\b", (FOLDER / name).read_bytes())

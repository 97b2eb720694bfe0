import json

import pytest

from reynard import ConfigError, readYaml
from reynard.games.spies.building import OPPOSITE
from reynard.games.spies.maps import Map, Settings

COTTAGE = """\
name: Cottage
items: 2
floors:
  - |
    X-o
      |
    . U
  - |
    . .

    o-o
"""


@pytest.fixture
def read(tmp_path):
    def readText(text):
        (tmp_path / "map.yaml").write_bytes(text.encode())
        return readYaml(tmp_path / "map.yaml", Map)

    return readText


@pytest.fixture
def config(tmp_path):
    (tmp_path / "more").mkdir()
    (tmp_path / "more/cottage.yml").write_text(COTTAGE)
    (tmp_path / "more/notes.txt").write_text("Not a map")
    lobby = {"use": "spies", "settings": {"maps": "more"}}
    zone = {"accounts": True, "ratings": True, "extensions": {"lobby": lobby}}
    (tmp_path / "server.yaml").write_text(json.dumps({"zones": {"spies": zone}}))
    return tmp_path / "server.yaml"


def doorsOf(map):
    return {number: {side: door.leadsTo for side, door in each.doors.items()} for number, each in map.building.items()}


def test_a_plan_gives_its_chambers_doors_and_ladders(read):
    assert doorsOf(read(COTTAGE)) == {
        0: {"north": None, "east": 1},
        1: {"west": 0, "south": 9},
        9: {"north": 1, "up": 73},
        72: {"east": 73},
        73: {"west": 72, "down": 9},
    }


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + COTTAGE.replace("\n", "\r\n"),
        COTTAGE.replace("\n", "  \n"),
        COTTAGE.replace("X-o", "x-O").rstrip(),
        COTTAGE.replace("    . .\n\n", "    . .\n    . .\n"),
    ],
)
def test_a_map_reads_the_same_however_it_is_typed_or_saved(read, text):
    assert read(text).building == read(COTTAGE).building


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        (". U", ". o", r"8: .*on floor 2, the chamber in row 2, column 1 cannot be reached from the exit"),
        ("X-o", "X o", r"4: .*on floor 1, the chamber in row 1, column 2 cannot be reached"),
        ("X-o", "o-o", "3: .*there is no exit"),
        ("o-o", "o-X", "8: .*is a second exit"),
        ("o-o", "o-U", "8: .*has a ladder, but no chamber above it"),
        ("o-o", "o-o-", "8: .*has a door to the east, but no chamber there"),
        ("o-o", ".-o", "8: .*is missing, but a door is drawn"),
        ("o-o", "o=o", r"8: .*line 3, character 2: expected a door \(-\) or a space, but found '='"),
        ("o-o", "-".join("o" * 9), "8: .*at most 8 by 8"),
        ("- |\n    X", "-\n    X", r"5: .*starts with `- \|`"),
        ("items: 2", "items: 6", "2: items: expected"),
        ("Cottage", '" "', "1: name: name must have a letter"),
        ("floors:\n", "floors:\n" + "  - o\n" * 7, "3: .*1 to 8 floors, and this has 9"),
    ],
)
def test_a_map_that_cannot_be_played_is_refused_with_its_line_and_cause(read, old, new, complaint):
    with pytest.raises(ConfigError, match=f"map.yaml:{complaint}"):
        read(COTTAGE.replace(old, new))


def test_a_name_is_the_same_whatever_spaces_and_accents_it_was_pasted_with(read):
    assert read(COTTAGE.replace("Cottage", "Cafe\u0301\u00a0 noir")).name == "Caf\u00e9 noir"


def test_the_exit_needs_a_wall_and_the_items_need_room():
    with pytest.raises(ValueError, match="no wall for the exit"):
        Map("Cross", [". o\n  |\no-X-o\n  |\n. o"])
    with pytest.raises(ValueError, match="at least 3 chambers"):
        Map("Shed", ["X-o"])


def test_five_maps_are_bundled_and_each_door_leads_back_even_in_the_largest_possible():
    plan = "\n|\n".join(["-".join("o" * 8)] * 8)
    largest = Map("Tower", ["U-X" + plan[3:], *["U" + plan[1:]] * 6, plan])
    bundled = Settings().atlas.values()
    assert (len(bundled), len(largest.building)) == (5, 512)
    for building in (map.building for map in (*bundled, largest)):
        doors = [(number, side, door) for number in building for side, door in building[number].doors.items()]
        assert len({door.id for _, _, door in doors}) == (len(doors) + 1) / 2
        for number, side, door in doors:
            if door.leadsTo is not None:
                back = building[door.leadsTo].doors[OPPOSITE[side]]
                assert (back.id, back.leadsTo) == (door.id, number)


def test_an_admin_adds_maps_in_a_folder_and_a_game_keeps_its_own_through_a_reload(reynardServer, config):
    server = reynardServer(config)
    player = server.register("Ada")
    assert player.call("getMaps")[0] == {"name": "Cottage", "floors": 2, "chambers": 5, "items": 2}
    player.call("createGame", map="Cottage")
    layout, file = player.call("getMap"), config.parent / "more/cottage.yml"

    file.write_text(COTTAGE.replace("X-o", "X o"))
    with pytest.raises(ConfigError, match=r"cottage\.yml:4: .*cannot be reached"):
        server.reload()
    file.unlink()
    server.reload()
    assert len(player.call("getMaps")) == 5
    assert player.call("getMap") == layout


def test_a_missing_folder_and_a_repeated_name_are_named(reynardServer, config):
    (config.parent / "more/copy.yaml").write_text(COTTAGE)
    with pytest.raises(ConfigError, match=r"cottage\.yml: another map in this folder is called 'Cottage'"):
        reynardServer(config)
    (config.parent / "more").rename(config.parent / "other")
    with pytest.raises(ConfigError, match=r"server\.yaml:1: .*maps must be a folder"):
        reynardServer(config)

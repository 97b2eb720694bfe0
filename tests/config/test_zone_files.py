import pytest

from reynard.config import ConfigError, loadConfig
from reynard.config.load import readKeys
from reynard.testing import MemoryServer
from reynard.testing.replay import replayFile
from support.processes import ROOT

GAME = """\
from pathlib import Path

import attrs
from reynard import RoomExtension, User, command

@attrs.frozen
class Settings:
    words: Path

@attrs.define
class Count:
    total: int = 0

class Table(RoomExtension[Count]):
    durable = True
    settings: Settings

    @command
    def add(self, user: User) -> int:
        self.state.total += STEP
        return self.state.total
"""
ZONE = """\
record: true
rooms:
  Table:
    autoJoin: true
    extension: {use: game.py:Table, settings: {words: words.txt}}
"""


@pytest.fixture
def main(tmp_path):
    """Two zones whose files, and whose code, have the same names in different folders."""
    for name, step in (("one", "1"), ("ten", "10")):
        (tmp_path / name).mkdir()
        (tmp_path / name / "game.py").write_text(GAME.replace("STEP", step))
        (tmp_path / name / "zone.yaml").write_text(ZONE)
    (tmp_path / "server.yaml").write_text("zones:\n  one: one/zone.yaml\n  ten: ten/zone.yaml\n")
    return tmp_path / "server.yaml"


def edit(file, old, new):
    file.write_text(file.read_text().replace(old, new))


def versions(main):
    config = loadConfig(main)
    config.loader.close()
    return {name: zone.codeVersion for name, zone in config.zones.items()}


def test_code_and_paths_are_relative_to_the_zones_file(main, tmp_path):
    config = loadConfig(main)
    config.loader.close()
    for name in ("one", "ten"):
        assert config.zones[name].rooms["Table"].extension.settings.words == tmp_path / name / "words.txt"
    before = versions(main)
    edit(tmp_path / "ten/game.py", "+= 10", "+= 100")
    after = versions(main)
    assert (after["one"] == before["one"], after["ten"] == before["ten"]) == (True, False)


def test_rooms_outlast_a_reload_and_a_restart_and_their_recordings_replay(main, tmp_path):
    with MemoryServer(main, data=tmp_path) as server:
        assert [server.join(zone=name).call("add") for name in ("one", "ten")] == [1, 10]
        main.write_text("zones:\n  ten: ten/zone.yaml\n  one: one/zone.yaml\n")
        edit(tmp_path / "ten/zone.yaml", "record: true", "record: true\ntitle: Tens")
        server.reload()
        assert [server.join(zone=name).call("add") for name in ("one", "ten")] == [2, 20]
        server.restart()
        assert [server.join(zone=name).call("add") for name in ("one", "ten")] == [3, 30]
    reports = [replayFile(file, None) for file in (tmp_path / "recordings").iterdir()]
    assert {report.header.zone for report in reports} == {"one", "ten"}
    assert {report.difference for report in reports} == {None}


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("ten/zone.yaml", "autoJoin", "autoJion", r"ten/zone.yaml:4: zones.ten.rooms.Table.autoJion: unknown key"),
        ("ten/zone.yaml", "game.py", "gone.py", r"ten/zone.yaml:5: .* no Python file or package at .*ten/gone.py"),
        ("ten/zone.yaml", "    autoJoin", "\tautoJoin", r"ten/zone.yaml:4: .* a tab"),
        ("ten/zone.yaml", "record: true", "record: ${NO_SUCH_NAME}", r"ten/zone.yaml:1: .* NO_SUCH_NAME is not set"),
        ("ten/zone.yaml", "record: true", "record: ${SECRET}", r"ten/zone.yaml:1: .* the text '\$\{SECRET\}'$"),
        ("ten/zone.yaml", ZONE, "", r"ten/zone.yaml:1: the file is empty"),
        ("ten/zone.yaml", ZONE, "other.yaml", r"ten/zone.yaml:1: zones.ten: expected `key: value` entries"),
        ("server.yaml", "ten/zone", "ten/gone", r"server.yaml:3: zones.ten: there is no file at .*ten/gone.yaml"),
        ("server.yaml", "ten/zone.yaml", "ten", r"server.yaml:3: zones.ten: .* ends in .yaml or .yml"),
        ("server.yaml", "ten:", "one:", r"server.yaml:3: the key 'one' is repeated; it is on line 2"),
        ("server.yaml", "ten:", "admin:", r"server.yaml:3: zones.admin: /admin is one of the server's own"),
    ],
)
def test_a_mistake_is_given_with_its_own_file_and_line(main, tmp_path, monkeypatch, file, old, new, message):
    monkeypatch.setenv("SECRET", "correct-horse")
    edit(tmp_path / file, old, new)
    with pytest.raises(ConfigError, match=message):
        loadConfig(main)


def test_a_game_is_not_given_another_folders_module_of_the_same_name(main, tmp_path):
    for name in ("one", "ten"):
        (tmp_path / name / "tablerules.py").write_text("")
        edit(tmp_path / name / "game.py", "import attrs", "import attrs, tablerules")
    with pytest.raises(ConfigError, match=r"ten/game.py imports tablerules, and would get the one in .*one in"):
        loadConfig(main)


def test_the_example_loads(monkeypatch):
    monkeypatch.setenv("STAFF_PASSWORD", "007")
    zones = loadConfig(ROOT / "examples/zonefiles/server.yaml").zones
    assert (list(zones), zones["hangout"].rooms["Staff"].options.password) == (["hangout", "pixel"], "007")


def test_commands_that_load_no_code_see_the_zones_keys(main, tmp_path):
    edit(tmp_path / "ten/zone.yaml", "record: true", "accounts: {realm: tens}")
    assert readKeys(main).zones["ten"].accounts.realm == "tens"


def test_saving_a_zone_file_reloads_even_if_it_has_never_loaded(main, tmp_path, serve):
    server = serve(main, "--reload")

    def save(file, text, outcome):
        mark = len(server.output)
        file.write_text(text)
        assert server.waitFor(outcome, since=mark)

    save(tmp_path / "ten/zone.yaml", ZONE + "title: Tens\n", "Reloaded: one")
    (tmp_path / "ten/more.yaml").write_text("maxUser: 1")
    save(main, main.read_text() + "  more: ten/more.yaml\n", r"Not reloaded.*more.yaml:1: .* unknown key")
    save(tmp_path / "ten/more.yaml", "maxUsers: 1", "Reloaded: .* more")

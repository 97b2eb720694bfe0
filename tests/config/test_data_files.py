from pathlib import Path

import attrs
import pytest

from reynard import ConfigError, RoomExtension, ZoneExtension, readYaml


@attrs.frozen
class Level:
    name: str
    waves: list[int] = attrs.Factory(list)
    music: Path | None = None

    def __attrs_post_init__(self):
        if 0 in self.waves:
            raise ValueError("it is empty", ("waves", self.waves.index(0)))


@pytest.fixture
def read(tmp_path):
    def readText(text):
        (tmp_path / "level.yaml").write_text(text)
        return readYaml(str(tmp_path / "level.yaml"), Level)

    return readText


def test_a_file_becomes_an_instance_with_ordinary_text(read):
    assert read("name: Cave\nwaves: [1, 2]") == Level("Cave", [1, 2])
    assert [type(read(f"name: {name}").name) for name in ("Cave", "007")] == [str, str]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "1: the key 'name' is missing"),
        ("name: Cave\nwave: []", "2: wave: unknown key 'wave'. Did you mean 'waves'"),
        ("name: Cave\nwaves:\n- 1\n- many", "4: waves.1: expected a whole number"),
        ("name: Cave\nwaves:\n- 1\n- 0", "4: waves.1: it is empty"),
        ("name: Cave\nmusic: [a]", "2: music: expected text"),
        ("name: Cave\n\twaves: []", "2: this is not valid YAML: there is a tab"),
    ],
)
def test_a_mistake_is_given_with_its_file_line_and_cause(read, text, complaint):
    with pytest.raises(ConfigError, match=f"level.yaml:{complaint}"):
        read(text)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(ConfigError, match=r"gone\.yaml: No such file"):
        readYaml(tmp_path / "gone.yaml", Level)


def test_a_path_is_relative_to_the_file_that_sets_it(read, tmp_path):
    found = [read(f"name: Cave\nmusic: {path}").music for path in ("tunes/a.ogg", "1984", "/srv/a.ogg", "~/a.ogg")]
    assert found == [tmp_path / "tunes/a.ogg", tmp_path / "1984", Path("/srv/a.ogg"), Path.home() / "a.ogg"]


class Cave(RoomExtension):
    durable = True
    settings: Level


class Maker(ZoneExtension):
    def start(self):
        if not self.zone.findRoom("Room"):
            self.api.createRoom("Room", extension=Cave, settings={"name": "Cave", "music": "a.ogg"})


def test_a_durable_room_keeps_a_path_among_its_settings(reynardServer):
    server = reynardServer(Maker)
    server.restart()
    assert server.extension().settings.music == Path.cwd() / "a.ogg"

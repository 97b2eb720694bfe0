from pathlib import Path
from typing import Any

import attrs
import pytest

from reynard import readYaml
from reynard.config import ConfigError, loadConfig
from reynard.config.address import Address

GAME = """\
from pathlib import Path
from typing import Any

import attrs
from reynard import ZoneExtension

@attrs.frozen
class Settings:
    anything: Any = None
    folder: Path | None = None
    url: str = ""

    def __attrs_post_init__(self):
        if self.url:
            raise ValueError(f"url has the weak password {self.url.split(':')[2].split('@')[0].upper()}")

class Lobby(ZoneExtension):
    settings: Settings
"""
SECRET = "hunter2-correct-horse"


@pytest.fixture
def load(tmp_path, monkeypatch):
    loaded = []

    def loadText(text, **variables):
        monkeypatch.delenv("UNSET", raising=False)
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        (tmp_path / "game.py").write_text(GAME)
        (tmp_path / "server.yaml").write_text(text)
        loaded.append(loadConfig(tmp_path / "server.yaml"))
        return loaded[-1]

    yield loadText
    for config in loaded:
        config.loader.close()


def withSettings(settings):
    return f"zones:\n  z:\n    extensions:\n      e: {{use: game.py:Lobby, settings: {settings}}}\n"


@pytest.mark.parametrize(
    "room",
    [
        "\n        maxUsers: ${N}\n        isGame: ${B}\n        password: ${P}\n        group: a-${N}-${B}",
        " {maxUsers: ${N}, isGame: ${B}, password: ${P}, group: a-${N}-${B}}",
        """ {maxUsers: "${N}", isGame: '${B}', password: "${P}", group: "a-${N}-${B}"}""",
    ],
)
def test_numbers_booleans_and_text_are_filled_in_any_style(load, room):
    config = load("listen: {http: '0.0.0.0:${N}'}\nzones:\n  z:\n    rooms:\n      r:" + room, N="8", B="true", P="007")
    options = config.zones["z"].rooms["r"].options
    assert (options.maxUsers, options.isGame, options.password, options.group) == (8, True, "007", "a-8-true")
    assert config.listen["http"] == Address("0.0.0.0", 8)


@pytest.mark.parametrize(
    "value",
    ["x, isGame: true}", "a\nzones: {}", "[1]", "null", "~", "*a", "<<", "'", " #a ", "${UNSET}", "\\1", "é"],
)
def test_a_value_stays_one_piece_of_text(load, value):
    options = load("zones: {z: {rooms: {r: {password: ${P}}}}}", P=value).zones["z"].rooms["r"].options
    assert (options.password, options.isGame) == (value, False)


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("${N}", 12),
        ('"${N}"', "12"),
        ("${N:-3}", 12),
        ("${UNSET:-3}", 3),
        ("${EMPTY:-3}", 3),
        ("${UNSET:-}", ""),
        ("${UNSET:-null}", None),
        ("${UNSET:-http://a/[b,c]}", "http://a/[b,c]"),
        ("$${UNSET}", "${UNSET}"),
        ("a$$b$N", "a$$b$N"),
        ("[${N}, {${N}: 1}]", [12, {"${N}": 1}]),
    ],
)
def test_defaults_escapes_and_quotes(load, written, read):
    config = load(withSettings(f"{{anything: {written}}}") + "# ${UNSET}\n", N="12", EMPTY="")
    assert config.zones["z"].extensions["e"].settings.anything == read


def test_a_filled_path_is_relative_to_the_file(load, tmp_path):
    config = load(withSettings("{folder: ${F}}"), F="2024")
    assert config.zones["z"].extensions["e"].settings.folder == tmp_path / "2024"


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("${UNSET}", "the environment variable UNSET is not set"),
        ("${A-B}", r"after \$\{ comes NAME"),
        ("${UNSET:?no}", r"after \$\{ comes NAME"),
        ("'${UNSET'", r"after \$\{ comes NAME"),
        ("'${UNSET:-${B}}'", r"after \$\{ comes NAME"),
        ("${BYTES}", "the environment variable BYTES is not UTF-8"),
    ],
)
def test_a_bad_placeholder_is_given_with_its_line(load, written, cause):
    with pytest.raises(ConfigError, match=f"server.yaml:2: zones.z.title: {cause}"):
        load(f"zones:\n  z: {{title: {written}}}\n", BYTES="\udcff")


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("zones: {z: {maxUsers: ${S}}}", SECRET),
        ("zones: {z: {maxUsers: ${S}}}", SECRET * 9),
        ("zones: {z: {maxUsers: ${S}}}", f"'\"\\{SECRET}\n"),
        ("zones: {z: {maxUsers: '${S}'}}", "-2"),
        ("zones: {z: {accounts: ${S}}}", SECRET),
        ("zones: {z: {embedIn: [${S}]}}", SECRET),
        ("zones: {z: {extensions: {e: {use: ${S}}}}}", SECRET),
        ("zones: {z: }\nlimits: ${S}", SECRET),
        ("zones: {z: }\nlisten: {http: 'a ${S}'}", SECRET),
        (withSettings("{url: ${S}}"), f"db://me:{SECRET}@host"),
    ],
)
def test_a_message_shows_the_name_in_place_of_the_value(load, tmp_path, text, value):
    with pytest.raises(ConfigError) as caught:
        load(text, S=value)
    message = str(caught.value).replace(str(tmp_path), "")
    assert "${S}" in message
    assert [word for word in ("hunter", "horse", "-2") if word in message.lower()] == []


def test_a_games_data_file_is_not_filled_in(tmp_path: Path, monkeypatch):
    @attrs.frozen
    class Data:
        text: Any

    monkeypatch.setenv("S", SECRET)
    (tmp_path / "data.yaml").write_text("text: ${S} $${S}")
    assert readYaml(tmp_path / "data.yaml", Data).text == "${S} $${S}"


@pytest.mark.parametrize(
    ("line", "mistake"), [("store: ${E}", "store: this is empty"), ("listen: {http: '${E}'}", "listen.http: expected")]
)
def test_an_empty_variable_does_not_quietly_choose_the_default_store_or_address(load, line, mistake):
    with pytest.raises(ConfigError, match=f"server.yaml:1: {mistake}"):
        load(line + "\nzones: {z: {}}", E="")


SECRETS = [
    "zones: {z: {rooms: {r: {password: %s}}}}",
    "metrics: {token: %s}\nzones: {z: }",
    "zones: {z: {accounts: {jwt: {key: %s}}}}",
]
URLS = [
    "store: 'postgresql://me:%s@db/game'\nzones: {z: }",
    "store: 'postgresql://me@db/game?password=%s&sslmode=require'\nzones: {z: }",
    "cluster: {redis: 'redis://:%s@cache'}\nzones: {z: }",
    "cluster: {redis: 'unix:///run/redis.sock?password=%s'}\nzones: {z: }",
]
OF_AN_EXTENSION = [
    withSettings("{anything: {apiKey: %s}}"),
    withSettings("{anything: {tokens: [%s]}}"),
    withSettings("{anything: 'amqp://me:%s@queue'}"),
]


@pytest.mark.parametrize("text", SECRETS + URLS + OF_AN_EXTENSION)
def test_an_empty_variable_is_no_secret(load, text):
    for value in ("", " " * 40):
        with pytest.raises(ConfigError, match=r"server.yaml:\d: .*the environment variable S is empty"):
            load(text % "${S}", S=value)
    load(text % "${S}", S="x" * 40)


@pytest.mark.parametrize(
    "text",
    [
        *(text % empty for text in SECRETS for empty in ("''", f"'{' ' * 40}'", "${UNSET:-}")),
        *(text % empty for text in URLS + SECRETS[:2] for empty in ("", "${UNSET:-}")),
    ],
)
def test_a_secret_cannot_be_written_empty(load, text):
    with pytest.raises(ConfigError, match=r"server.yaml:1: .* is empty"):
        load(text)


def test_a_secret_is_left_out_on_purpose_and_other_text_may_be_empty(load):
    zone = load("zones: {z: {description: ${S}, rooms: {r: {password: ${S:-null}}}}}", S="").zones["z"]
    assert (zone.options.description, zone.rooms["r"].options.password) == ("", None)
    load("store: postgresql://me@db:5432/game\n" + withSettings("{anything: {apiKey: ${S:-}}}"), S="")

import pytest

from reynard.config import ConfigError, loadConfig
from reynard.config.address import Address

CLEAN = """\
listen:
  http: 127.0.0.1:9000
zones:
  café:
    maxUsers: 10
    rooms:
      Salle à manger: {maxUsers: 5, autoJoin: true}
"""


@pytest.fixture
def load(tmp_path):
    def loadText(content):
        file = tmp_path / "server.yaml"
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return loadConfig(file)

    return loadText


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "  \n\n"),
        CLEAN.rstrip(),
        f"---\n# note\n{CLEAN}...\n",
        CLEAN + "    extensions:\nlimits:\n",
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(load, content):
    config, clean = load(content), load(CLEAN)
    assert (config.listen, config.limits, config.zones) == (clean.listen, clean.limits, clean.zones)
    assert config.zones["café"].rooms["Salle à manger"].options.maxUsers == 5


def test_names_and_passwords_keep_their_spelling(load):
    names = ["no", "007", "7", "1.10", "true", "null", "2024-01-01", "0x10"]
    rooms = "".join(f"      {name}:\n" for name in names)
    config = load(f"zones:\n  1:\n    rooms:\n{rooms}      Vault: {{password: 007, group: 1e3}}\n")
    assert list(config.zones["1"].rooms) == [*names, "Vault"]
    options = config.zones["1"].rooms["Vault"].options
    assert (options.password, options.group) == ("007", "1e3")


def test_anchors_and_merges_work(load):
    config = load("zones:\n  z:\n    rooms:\n      a: &t {maxUsers: 2, isGame: true}\n      b: {<<: *t, maxUsers: 4}\n")
    options = config.zones["z"].rooms["b"].options
    assert (options.maxUsers, options.isGame) == (4, True)


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("", Address("127.0.0.1", 8080)),
        ("9000", Address("127.0.0.1", 9000)),
        ("':9000'", Address("127.0.0.1", 9000)),
        ("0.0.0.0:80", Address("0.0.0.0", 80)),
        ("'[::1]:80'", Address("::1", 80)),
        ("tcp:80:interface=127.0.0.1", "tcp:80:interface=127.0.0.1"),
    ],
)
def test_the_listener_is_on_loopback_unless_told_otherwise(load, text, address):
    assert load(f"listen:\n  http: {text}\nzones:\n  z:\n").listen["http"] == address


BOMB = "a0: &a0 [1, 1]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        (CLEAN.replace("maxUsers: 10", "maxuser: 10"), 5, "unknown key 'maxuser'. Did you mean 'maxUsers'?"),
        (CLEAN.replace("zones", "zone"), 3, "Did you mean 'zones'?"),
        (CLEAN + "    maxUsers: 3\n", 8, "'maxUsers' is repeated; it is on line 5"),
        (CLEAN.replace("10", "ten"), 5, "expected a whole number, but found the text 'ten'"),
        (CLEAN.replace("10", "-1"), 5, "expected a whole number >= 1, but found -1"),
        (CLEAN.replace("10", ""), 5, "expected a whole number, but found nothing"),
        (CLEAN.replace("true", "yes"), 7, "expected true or false, but found the text 'yes'"),
        (CLEAN.replace("maxUsers: 5", "maxUsers: 0"), 7, "maxUsers must be from 1"),
        (CLEAN.replace("maxUsers: 5", "maxSpectators: 5"), 7, "needs isGame"),
        (CLEAN.replace("9000", "99999"), 2, "at most 65535"),
        (CLEAN.replace("127.0.0.1", "http://localhost"), 2, "expected HOST:PORT"),
        (CLEAN.replace("    maxUsers", "\tmaxUsers"), 5, "tab"),
        (CLEAN.replace("http: ", "http:\u00a0"), 2, "no-break space"),
        (CLEAN.replace("    rooms", "  \u00a0 rooms"), 6, "no-break space"),
        (CLEAN.replace("    rooms", "     rooms"), 6, "Check the indentation"),
        (CLEAN.replace("café", "ws"), 4, "the server's own paths"),
        (CLEAN.replace("café", "a/b"), 4, "part of its URL"),
        (CLEAN + "      SALLE À MANGER:\n", 8, "same name as 'Salle à manger'"),
        (CLEAN + "      Vault: {password: !secret }\n", 8, "Put the text in quotes"),
        (CLEAN + "    extensions:\n      - use: a.py:B\n", 8, "but found a list"),
        (CLEAN + "    extensions:\n      a: {}\n", 9, "the key 'use' is missing"),
        (CLEAN + "limits:\n  heartbeatTimeout: 1\n", 9, "longer than heartbeatInterval"),
        (CLEAN + "limits:\n  loginTimeout: .nan\n", 9, "expected a number > 0"),
        (CLEAN + "---\nzones:\n", 8, "single document"),
        (CLEAN.encode("cp1252"), 4, "not UTF-8"),
        (CLEAN.encode("utf-16"), 1, "not UTF-8"),
        (CLEAN + "\x00", 8, "U+0000"),
        ("", 1, "at least one zone"),
        ("just text", 1, "expected `key: value` entries"),
        ("zones: &z {a: *z}", 1, "alias contains itself"),
        pytest.param("zones: " + "[" * 5000, 1, "nested too deeply", id="deep"),
        pytest.param(BOMB, 1, "expands to more than", id="bomb"),
    ],
)
def test_a_mistake_gets_file_line_and_cause(load, content, line, cause):
    with pytest.raises(ConfigError) as caught:
        load(content)
    assert f"server.yaml:{line}: " in str(caught.value)
    assert cause in str(caught.value)

import shutil
import subprocess
import sys

import pytest

from reynard.cli.scaffold import TEMPLATES, writeGame
from support.processes import REYNARD, ROOT, runReynard


def run(*command, cwd):
    if command[0] == REYNARD:
        return runReynard(*command[1:], cwd=cwd)
    return subprocess.run([*map(str, command)], cwd=cwd, capture_output=True, encoding="utf-8", timeout=150)


def succeed(*command, cwd):
    result = run(*command, cwd=cwd)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def filesIn(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


@pytest.fixture(scope="module")
def games(tmp_path_factory):
    """A folder with a game of each template."""
    folder = tmp_path_factory.mktemp("games")
    for template in TEMPLATES:
        writeGame(folder / template, template)
    return folder


@pytest.mark.parametrize(
    ("flags", "title"),
    [([], "Guess the number"), (["--template", "party"], "Think alike"), (["--template", "real-time"], "Coin chase")],
)
def test_an_empty_folder_gets_an_extension_a_configuration_a_page_and_a_test(tmp_path, flags, title):
    succeed(REYNARD, "new", ".", *flags, cwd=tmp_path)
    assert filesIn(tmp_path) == ["game.py", "server.yaml", "test_game.py", "web/index.html"]
    assert title in (tmp_path / "game.py").read_text("utf-8")
    assert [name for name in filesIn(tmp_path) if "__ZONE__" in (tmp_path / name).read_text("utf-8")] == []


@pytest.mark.parametrize("name", ["my-game", "007", "null", "café"])
def test_the_game_passes_check_with_a_zone_named_after_its_folder(tmp_path, name):
    succeed(REYNARD, "new", name, cwd=tmp_path)
    assert f"zone {name}: " in succeed(REYNARD, "check", f"{name}/server.yaml", cwd=tmp_path)


def test_the_games_pass_their_own_tests(games):
    # Their test files have one name.
    output = succeed(sys.executable, "-m", "pytest", "--import-mode=importlib", cwd=games)
    assert [template for template in TEMPLATES if f"{template}/test_game.py ." not in output] == []


def test_the_games_pass_ruff_as_they_come(games):
    succeed(sys.executable, "-m", "ruff", "check", "--isolated", cwd=games)
    assert "already formatted" in succeed(sys.executable, "-m", "ruff", "format", "--check", "--isolated", cwd=games)


def test_the_games_pass_ruff_with_the_rules_of_this_project(games):
    # To a game, reynard is one more library, so its imports sort with the others.
    sorting = "lint.isort = {known-first-party = [], known-third-party = ['reynard']}"
    rules = ["--config", ROOT / "pyproject.toml", "--config", sorting]
    succeed(sys.executable, "-m", "ruff", "check", *rules, cwd=games)
    assert "already formatted" in succeed(sys.executable, "-m", "ruff", "format", "--check", *rules, cwd=games)


def test_the_games_pass_strict_mypy(games, tmp_path):
    files = [shutil.copy(games / name / "game.py", tmp_path / f"{name.replace('-', '_')}.py") for name in TEMPLATES]
    # From the project's root, where mypy has its settings and its cache.
    assert "Success" in succeed(sys.executable, "-m", "mypy", "--strict", *files, cwd=ROOT)


@pytest.mark.parametrize("name", ["my game", 'a"b', "a.b", "x" * 51, "ws"])
def test_a_name_that_cannot_be_a_zone_is_refused(tmp_path, name):
    result = run(REYNARD, "new", name, cwd=tmp_path)
    assert result.returncode == 1
    assert "cannot name a game" in result.stderr
    assert list(tmp_path.iterdir()) == []


def test_a_folder_that_is_not_empty_is_left_alone(tmp_path):
    (tmp_path / "game.py").write_text("mine")
    result = run(REYNARD, "new", tmp_path, cwd=tmp_path)
    assert result.returncode == 1
    assert "is not empty" in result.stderr
    assert filesIn(tmp_path) == ["game.py"]
    assert (tmp_path / "game.py").read_text() == "mine"


def test_a_test_finds_the_room_that_the_game_made(games, reynardServer):
    server = reynardServer(games / "turn-based/server.yaml")
    player = server.login()
    with pytest.raises(LookupError, match="in no room"):
        server.extension(player.roomId)
    name = player.quickJoin("game")["name"]
    assert server.extension(player.roomId).room.users[0].key == player.key
    with pytest.raises(LookupError, match=f"no extension or room 'Room'. Choose from: {name}"):
        server.extension()

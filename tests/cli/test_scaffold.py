import asyncio
import subprocess
import sys
from urllib.request import urlopen

import pytest

from reynard.client import connect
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


@pytest.fixture
def game(tmp_path):
    succeed(REYNARD, "new", "my-game", cwd=tmp_path)
    return tmp_path / "my-game"


def test_an_empty_folder_gets_an_extension_a_configuration_a_page_and_a_test(tmp_path):
    succeed(REYNARD, "new", ".", cwd=tmp_path)
    assert filesIn(tmp_path) == ["game.py", "server.yaml", "test_game.py", "web/index.html"]
    assert [name for name in filesIn(tmp_path) if "__ZONE__" in (tmp_path / name).read_text("utf-8")] == []


@pytest.mark.parametrize("name", ["my-game", "007", "null", "café"])
def test_the_game_passes_check_with_a_zone_named_after_its_folder(tmp_path, name):
    succeed(REYNARD, "new", name, cwd=tmp_path)
    assert f"zone {name}: extensions: lobby (Lobby)" in succeed(REYNARD, "check", f"{name}/server.yaml", cwd=tmp_path)


def test_the_game_passes_its_own_tests(game):
    assert " passed" in succeed(sys.executable, "-m", "pytest", game.name, cwd=game.parent)


def test_the_game_passes_ruff_as_it_comes(game):
    succeed(sys.executable, "-m", "ruff", "check", "--isolated", cwd=game)
    assert "already formatted" in succeed(sys.executable, "-m", "ruff", "format", "--check", "--isolated", cwd=game)


def test_the_game_passes_ruff_with_the_rules_of_this_project(game):
    # To a game, reynard is one more library, so its imports sort with the others.
    sorting = "lint.isort = {known-first-party = [], known-third-party = ['reynard']}"
    rules = ["--config", ROOT / "pyproject.toml", "--config", sorting]
    succeed(sys.executable, "-m", "ruff", "check", *rules, cwd=game)
    assert "already formatted" in succeed(sys.executable, "-m", "ruff", "format", "--check", *rules, cwd=game)


def test_the_game_passes_strict_mypy(game):
    # From the project's root, where mypy has its settings and its cache.
    assert "Success" in succeed(sys.executable, "-m", "mypy", "--strict", game / "game.py", cwd=ROOT)


def test_the_game_is_served(game, serve):
    server = serve(game / "server.yaml")
    with urlopen(f"{server.url}/my-game/") as page:
        assert b'client.login("my-game")' in page.read()

    async def rules():
        async with connect(server.url) as client:
            await client.login("my-game")
            message = client.nextMessage("rules")
            await client.joinMe()
            return await message

    assert asyncio.run(rules()) == {"tableSize": 4, "highest": 100, "roundSeconds": 60}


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


def test_with_durable_tables_a_new_one_opens_after_a_restart(game, reynardServer):
    rules = game / "game.py"
    rules.write_text(rules.read_text().replace("    def created(", "    durable = True\n\n    def created("))
    server = reynardServer(game / "server.yaml")
    first, *_ = [server.join() for _ in range(4)]
    table = first.roomId
    server.restart()
    first.resume()
    assert first.roomId == table != server.join().roomId
    assert [room.userCount for room in server.zone().rooms] == [4, 1]


def test_a_test_finds_the_table_that_the_lobby_made(game, reynardServer):
    server = reynardServer(game / "server.yaml")
    player = server.login()
    with pytest.raises(LookupError, match="in no room"):
        server.extension(player.roomId)
    player.joinMe()
    assert server.extension(player.roomId).room.users[0].key == player.key
    with pytest.raises(LookupError, match=r"no extension or room 'Room'. Choose from: lobby, Table \w+"):
        server.extension()

import socket

import pytest

from support.processes import ROOT, runReynard


@pytest.fixture
def run(tmp_path):
    def command(*arguments):
        return runReynard(*arguments, cwd=tmp_path)

    return command


def test_check_accepts_the_bundled_files(run):
    for file in (ROOT / "config").glob("*.yaml"):
        result = run("check", file)
        assert (result.returncode, result.stderr) == (0, "")
        assert "zone pixel" in result.stdout


@pytest.mark.parametrize("command", ["check", "serve"])
def test_a_bad_file_is_explained_in_one_line(run, tmp_path, command):
    (tmp_path / "a.yaml").write_text("zones:\n  z:\n    roms: {}\n")
    result = run(command, "a.yaml")
    assert (result.returncode, result.stderr) == (
        1,
        "a.yaml:3: zones.z.roms: unknown key 'roms'. Did you mean 'rooms'?\n",
    )
    assert run(command, "b.yaml").stderr == "b.yaml: No such file or directory\n"


@pytest.mark.parametrize("url", ["postgresql://game:hunter2@db:port/game", "mysql://game:hunter2@db/game"])
def test_check_refuses_a_store_url_that_would_stop_the_server(run, tmp_path, url):
    (tmp_path / "a.yaml").write_text(f"store: {url}\nzones: {{z: {{}}}}\n")
    result = run("check", "a.yaml")
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert "The store's URL must look like" in result.stderr
    assert "hunter2" not in result.stderr


def test_check_leaves_the_store_alone(run, tmp_path):
    (tmp_path / "a.yaml").write_text("store: sqlite:///data/store.sqlite\nzones: {z: {}}\n")
    assert run("check", "a.yaml").returncode == 0
    assert [file.name for file in tmp_path.iterdir()] == ["a.yaml"]


def test_a_busy_port_is_explained_in_one_line(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = run("serve", "--port", port)
    assert result.returncode == 1
    assert result.stderr.startswith(f"Cannot listen on 127.0.0.1:{port}: the port is in use.")
    assert result.stderr.count("\n") == 1


@pytest.mark.parametrize(
    ("listen", "body", "cause"),
    [
        ("tcp:99999:interface=127.0.0.1", "pass", "Cannot listen"),
        ("systemd:domain=INET:index=0", "pass", "Cannot listen"),
        ("127.0.0.1:0", "def __init__(self): raise OSError('no')", "game.py:3: OSError: no"),
    ],
)
def test_other_reasons_not_to_start_take_one_line(run, tmp_path, listen, body, cause):
    (tmp_path / "game.py").write_text(f"from reynard import ZoneExtension\nclass Lobby(ZoneExtension):\n    {body}\n")
    (tmp_path / "a.yaml").write_text(
        f"listen: {{http: '{listen}'}}\nzones: {{z: {{extensions: {{a: {{use: game.py:Lobby}}}}}}}}"
    )
    result = run("serve", "a.yaml")
    assert (result.returncode, result.stderr.count("\n")) == (1, 1), result.stderr
    assert cause in result.stderr


def test_an_extension_that_cannot_start_stops_those_that_did(run, tmp_path):
    (tmp_path / "game.py").write_text(
        "from reynard import ZoneExtension\n"
        "class Good(ZoneExtension):\n    def stop(self): self.log.info('closing the pool')\n"
        "class Bad(ZoneExtension):\n    def start(self): raise OSError('no database')\n"
    )
    (tmp_path / "a.yaml").write_text("zones: {z: {extensions: {a: {use: game.py:Good}, b: {use: game.py:Bad}}}}")
    result = run("serve", "a.yaml", "--port", 0)
    assert result.returncode == 1
    for text in ("OSError: no database", "reynard.extension.z.a: closing the pool", "Bad in zone 'z' could not start"):
        assert text in result.stderr


def test_a_folder_in_place_of_the_yaml_is_explained(run, tmp_path):
    (tmp_path / "game").mkdir()
    result = run("check", "game")
    assert (result.returncode, result.stderr) == (1, "game is a folder. Name the YAML file, such as game/server.yaml\n")


def test_a_cluster_may_leave_its_redis_to_the_command_line(run, tmp_path):
    (tmp_path / "a.yaml").write_text("cluster: {lease: 5}\nzones: {z: {}}\n")
    checked, without = run("check", "a.yaml"), run("serve", "a.yaml", "--port", 0)
    assert (checked.returncode, "needs --redis" in checked.stdout) == (0, True)
    assert (without.returncode, without.stderr.startswith("a.yaml: cluster.redis is missing.")) == (1, True)
    given = run("serve", "a.yaml", "--port", 0, "--redis", f"unix://{tmp_path}/absent")
    assert given.stderr.startswith("Cannot use Redis"), given.stderr


@pytest.mark.parametrize(
    ("command", "cause"), [(["restore", "junk"], "is not a Reynard store"), (["user", "list"], "There is no store at")]
)
def test_a_refused_command_makes_no_data_folder(run, tmp_path, command, cause):
    (tmp_path / "junk").write_text("Not a backup.")
    result = run(*command, "--data", "new/data")
    assert (result.returncode, cause in result.stderr) == (1, True), result.stderr
    assert [file.name for file in tmp_path.iterdir()] == ["junk"]


def test_adding_an_account_says_when_it_makes_the_store(tmp_path):
    def add(name):
        result = runReynard("user", "add", name, "--data", tmp_path, input="password")
        assert result.returncode == 0
        return result.stderr

    assert add("Ada") == f"There is no store at {tmp_path / 'store.sqlite'} yet, so this makes one.\n"
    assert add("Bob") == ""

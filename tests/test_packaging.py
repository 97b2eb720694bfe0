import json
import os
import shutil
import subprocess
import sys
import zipfile
from urllib.request import ProxyHandler, build_opener

import pytest
from websockets.sync.client import connect

from support.processes import ROOT
from support.programs import requireProgram

PACKAGED_AS = {"framework/reynard": "reynard", "extensions": "reynard/games", "config": "reynard/demo"}
PAGES = {
    "/reynard.js": "framework/reynard/client/reynard.js",
    "/reynard-realtime.js": "framework/reynard/client/reynard-realtime.js",
    "/pixel/": "extensions/pixel_board/web/index.html",
    "/lobby/": "extensions/lobby/web/index.html",
}


def run(*command, cwd):
    # The caller's PYTHONPATH could hide a missing module, and its GIT_DIR would lead git to the real checkout.
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHONPATH", "GIT_"))}
    environment |= {"GIT_CONFIG_GLOBAL": os.devnull, "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
    result = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The sources as they are now, committed or not, in a repository of their own and without ignored files."""
    git = requireProgram("git")
    folder = tmp_path_factory.mktemp("repository")
    for name in (".gitignore", "README.md", "pyproject.toml", "setup.cfg"):
        shutil.copy(ROOT / name, folder)
    for name in PACKAGED_AS:
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__", ".*"))
    run(git, "init", cwd=folder)
    run(git, "add", ".", cwd=folder)
    run(git, "-c", "user.name=Test", "-c", "user.email=test@example.invalid", "commit", "-m", "Copy", cwd=folder)
    run(git, "clean", "-dfX", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    # This goes by way of an sdist, so a file that the sdist lacks is missing from the wheel too.
    # The install from git builds in isolation, so this need not.
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, repository, cwd=folder)
    [built] = folder.glob("*.whl")
    return built


@pytest.fixture(scope="module")
def wheelFiles(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {name for name in archive.namelist() if ".dist-info/" not in name}


@pytest.fixture(scope="module")
def venv(tmp_path_factory):
    """Empty at first. The installs share it, so that the dependencies are unpacked and compiled once."""
    folder = tmp_path_factory.mktemp("venv")
    run(sys.executable, "-m", "venv", "--without-pip", folder, cwd=folder)
    return folder


@pytest.fixture(params=["wheel", "git"])
def installedProgram(request, repository, venv):
    source = request.getfixturevalue("wheel") if request.param == "wheel" else f"git+{repository.as_uri()}"
    pip = sys.executable, "-m", "pip", "--python", venv / "bin/python"
    assert not (venv / "bin/reynard").exists()
    run(*pip, "install", "--no-compile", source, cwd=venv)
    yield venv / "bin/reynard"
    run(*pip, "uninstall", "--yes", "reynard", cwd=venv)


def fetch(url):
    with build_opener(ProxyHandler({})).open(url, timeout=60) as response:
        return response.read()


def ask(socket, id, op, data=None):
    """What arrives up to the answer, which comes last."""
    socket.send(json.dumps({"id": id, "op": op, "data": data}))
    heard = []
    while not heard or heard[-1].get("re") != id:
        heard.append(json.loads(socket.recv(60)))
    return heard


def test_the_wheel_holds_exactly_the_tracked_sources(repository, wheelFiles):
    expected = {
        f"{package}/{name}"
        for folder, package in PACKAGED_AS.items()
        for name in run("git", "ls-files", "-z", cwd=repository / folder).split("\0")[:-1]
    }
    assert wheelFiles == expected, "See `packages` and `package_data` in setup.cfg"


def test_the_wheel_adds_no_top_level_name_but_reynard(wheelFiles):
    assert {name.partition("/")[0] for name in wheelFiles} == {"reynard"}


def test_a_fresh_install_serves_the_demo_from_another_folder(installedProgram, repository, serve, monkeypatch):
    for name in ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE"):
        monkeypatch.delenv(name, raising=False)
    server = serve(program=installedProgram)

    assert b'href="pixel/"' in fetch(f"{server.url}/")
    for path, source in PAGES.items():
        assert fetch(server.url + path) == (repository / source).read_bytes()
    with connect(server.wsUrl, proxy=None) as socket:
        assert ask(socket, 1, "login", {"zone": "pixel", "nick": "Ada"})[-1]["ok"]["user"]["name"] == "Ada"
        joined = [
            message["data"]["name"] for message in ask(socket, 2, "joinMe") if message.get("event") == "roomJoined"
        ]
    assert joined == ["AutoRoom_1"]

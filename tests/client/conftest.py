import subprocess
from pathlib import Path

import pytest

from support.processes import REYNARD
from support.proxy import Proxy


@pytest.fixture
def arena(serve, tmp_path):
    return serve(Path(__file__).with_name("arena") / "arena.yaml", "--data", tmp_path / "data")


@pytest.fixture
def proxy(arena):
    with Proxy(arena) as running:
        yield running


@pytest.fixture
def club(serve, tmp_path):
    """A server with every feature on."""
    return serve(Path(__file__).with_name("arena") / "club.yaml", "--data", tmp_path / "data")


@pytest.fixture
def clubProxy(club):
    with Proxy(club) as running:
        yield running


@pytest.fixture
def admin(club, tmp_path):
    """Gives the club the account Root."""
    command = [REYNARD, "user", "add", "Root", "--role", "admin", "--data", tmp_path / "data"]
    subprocess.run(command, input="password\n", text=True, check=True, capture_output=True, timeout=60)

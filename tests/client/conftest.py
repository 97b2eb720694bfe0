from pathlib import Path

import pytest

from support.processes import addAdmin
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
    addAdmin("Root", tmp_path / "data")

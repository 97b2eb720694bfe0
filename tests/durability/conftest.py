import shutil

import pytest

from durability.tools import GAMES
from support.postgres import Postgres


@pytest.fixture(scope="module")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture
def game(tmp_path):
    """A folder with `tally.yaml` and its package, which a test may edit."""
    return shutil.copytree(GAMES, tmp_path / "game", ignore=shutil.ignore_patterns("__pycache__"))

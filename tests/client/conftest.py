from pathlib import Path

import pytest

from support.proxy import Proxy


@pytest.fixture
def arena(serve, tmp_path):
    return serve(Path(__file__).with_name("arena") / "arena.yaml", "--data", tmp_path / "data")


@pytest.fixture
def proxy(arena):
    with Proxy(arena) as running:
        yield running

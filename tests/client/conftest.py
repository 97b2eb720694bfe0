from pathlib import Path

import pytest

from support.proxy import Proxy


@pytest.fixture
def arena(serve, tmp_path):
    return serve(Path(__file__).parents[1] / "conformance/games/server.yaml", "--data", tmp_path / "data")


@pytest.fixture
def proxy(arena):
    with Proxy(arena) as running:
        yield running

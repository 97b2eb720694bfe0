from pathlib import Path

import pytest


@pytest.fixture
def arena(serve):
    return serve(Path(__file__).with_name("arena") / "arena.yaml")

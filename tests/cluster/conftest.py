from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def town():
    return Path(__file__).with_name("games") / "town.yaml"

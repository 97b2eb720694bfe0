import os
from pathlib import Path

import pytest

HERE = Path(__file__).parent


@pytest.fixture
def park(serve):
    return serve(HERE / "park.yaml")


@pytest.fixture
def peers():
    """The folder of the npm packages that `make test` installs."""
    if not (HERE / "node_modules/installed").exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("The npm packages are not installed")
    return HERE / "node_modules"

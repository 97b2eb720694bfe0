import shutil
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def installedExample(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Installs this package, offline, into a temporary folder. Put that on `PYTHONPATH` or `sys.path` to use it."""
    folder = tmp_path_factory.mktemp("example")
    # A build writes into its source folder.
    source = shutil.copytree(
        Path(__file__).parent, folder / "source", ignore=shutil.ignore_patterns("build", "*.egg-info")
    )
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check"]
    subprocess.run([sys.executable, "-m", "pip", "install", *offline, "--target", folder / "site", source], check=True)
    return folder / "site"

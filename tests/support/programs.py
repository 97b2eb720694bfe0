"""Finds the system programs that tests use."""

import os
import shutil
from pathlib import Path

import pytest


def requireProgram(*names):
    """The path of the first of these programs on PATH. A missing one skips the test, or fails it under CI."""
    for name in names:
        if path := shutil.which(name):
            return path
    if os.environ.get("CI"):
        pytest.fail(f"{names[0]} is not installed")
    pytest.skip(f"{names[0]} is not installed")


def requireChromium():
    """The headless shell is the same engine without the windows, and takes half the CPU."""
    return requireProgram("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")


def requirePeers():
    """The folder of the npm packages that `make test` installs."""
    folder = Path(__file__).parents[1] / "protocols/smartfox/node_modules"
    if not (folder / "installed").exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("The npm packages are not installed")
    return folder


def requireJsTools():
    """The folder of the npm packages that build the browser client, which `make test` installs."""
    folder = Path(__file__).parents[2] / "framework/js/node_modules"
    if not (folder / "installed").exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("The npm packages are not installed")
    return folder

"""Finds the system programs that tests use."""

import os
import shutil

import pytest


def requireProgram(*names):
    """The path of the first of these programs on PATH. A missing one skips the test, or fails it under CI."""
    for name in names:
        if path := shutil.which(name):
            return path
    if os.environ.get("CI"):
        pytest.fail(f"{names[0]} is not installed")
    pytest.skip(f"{names[0]} is not installed")

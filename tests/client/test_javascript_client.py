"""What is particular to the JavaScript client. What every client must do is in tests/conformance."""

import re
import subprocess
from pathlib import Path

import pytest

from support.programs import requireProgram


@pytest.mark.parametrize("script", ["particulars.mjs", "polling.mjs"])
def test_under_node(arena, script):
    command = [requireProgram("node"), "--experimental-websocket", Path(__file__).with_name(script), arena.url]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=60)
    assert re.search(r"pass [1-9]\d*\n.* fail 0\n", result.stdout), result.stdout + result.stderr
    assert result.returncode == 0

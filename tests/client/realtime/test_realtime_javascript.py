import json
import re
import subprocess
from pathlib import Path

import pytest

from support.programs import requireProgram

HERE = Path(__file__).parent


def node(script, *arguments):
    command = [requireProgram("node"), "--experimental-websocket", HERE / script, *arguments]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.mark.parametrize("script", ["motion.mjs", "wire.mjs"])
def test_on_a_virtual_clock(script):
    assert re.search(r"pass [1-9]\d*\n.* fail 0\n", node(script))


@pytest.mark.parametrize("transport", ["websocket", "polling"])
def test_against_a_server(serve, tmp_path, transport):
    room = {"autoJoin": True, "extension": {"use": f"{HERE / 'field.py'}:Field"}}
    (tmp_path / "server.yaml").write_text(json.dumps({"zones": {"field": {"rooms": {"Field": room}}}}))
    assert node("live.mjs", serve("server.yaml").url, transport) == "passed\n"

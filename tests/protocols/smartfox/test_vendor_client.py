"""Runs the npm package sfs2x-api, unmodified, against a real server."""

import base64
import re
import subprocess
from pathlib import Path

import pytest

from support.programs import requirePeers, requireProgram
from support.sockets import RawClient
from support.widths import readPacket

SCRIPT = Path(__file__).with_name("two.cjs")
SCENARIOS = re.findall(r"^  async (\w+)\(\) \{$", SCRIPT.read_text("utf-8"), re.M)
# Above the framing, the two share their code.
ALSO_BY_WEBSOCKET = ["logins_and_their_errors", "values_keep_their_types", "games"]
RUNS = [*(("tcp", each) for each in SCENARIOS), *(("webSocket", each) for each in ALSO_BY_WEBSOCKET)]


@pytest.mark.parametrize(("carrier", "scenario"), RUNS)
def test_under_node(park, carrier, scenario):
    requirePeers()
    if scenario == "logins_and_their_errors":
        native = RawClient(park)
        assert "ok" in native.request("register", {"zone": "plain", "nick": "Argon", "password": "correct horse"})
        assert "ok" in native.request("logout")
    port = park.smartfox2Port if carrier == "tcp" else park.port
    command = [requireProgram("node"), SCRIPT, carrier, str(port), scenario]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=60)
    # The client prints a warning for a packet that it cannot place.
    first, *packets = result.stdout.split("\n")
    assert (first, result.stderr) == ("passed", "")
    assert [readPacket(base64.b64decode(each)) for each in packets]

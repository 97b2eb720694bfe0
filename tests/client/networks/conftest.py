"""Clients and routes on awkward networks, and across reloads."""

import json
import subprocess

import pytest

from support.processes import ROOT, ServerProcess
from support.programs import requireProgram

CLIENT = (ROOT / "framework/reynard/client/reynard.js").as_uri()
PRELUDE = f"""
import {{ connect }} from "{CLIENT}";
const url = process.argv[1];
const pause = (seconds, value) => new Promise((resolve) => setTimeout(resolve, seconds * 1000, value));
const report = (value) => (console.log(JSON.stringify(value)), process.exit());
"""


@pytest.fixture
def serveGame(tmp_path):
    """A real server. The rooms A and B of the zone `z` have the class `Game`, and the zone `Desk`, if there is one."""
    started = []

    def start(code, **limits):
        (tmp_path / "game.py").write_text(code)
        room = {"extension": {"use": "game.py:Game"}} if "class Game" in code else {}
        zone = {"resumeGrace": 60, "rooms": {"A": {"autoJoin": True, **room}, "B": room}}
        if "class Desk" in code:
            zone["extensions"] = {"desk": {"use": "game.py:Desk"}}
        config = {"listen": {"tcp": "0"}, "limits": limits, "zones": {"z": zone}}
        (tmp_path / "server.yaml").write_text(json.dumps(config))
        started.append(ServerProcess("server.yaml", cwd=tmp_path))
        return started[-1]

    yield start
    for server in started:
        server.stop()
        assert "Traceback" not in server.output, server.output


@pytest.fixture
def node():
    """Runs a script against a server, and gives what it reports."""

    def run(server, script):
        command = [
            requireProgram("node"),
            "--experimental-websocket",
            "--input-type=module",
            "-e",
            PRELUDE + script,
            server.url,
        ]
        done = subprocess.run(command, capture_output=True, text=True, timeout=90)
        assert done.stdout, done.stderr
        return json.loads(done.stdout)

    return run

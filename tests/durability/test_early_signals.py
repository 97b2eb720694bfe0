"""A signal that asks for a reload or a restart never kills, however early it comes."""

import configparser
import os
import signal
import sys

import pytest

from durability.player import Player
from durability.tools import journalConfig
from support.processes import ROOT
from support.programs import requireProgram
from support.redis import RedisServer

# Each process signals itself as it begins to import its first library.
SITE = """
import os, signal, sys
def hook(event, arguments, left=[signal.SIGHUP, signal.SIGUSR2]):
    while event == "import" and arguments[0] in ("asyncio", "attrs", "click", "msgspec") and left:
        os.kill(os.getpid(), left.pop())
sys.addaudithook(hook)
"""


@pytest.fixture
def program(tmp_path, monkeypatch):
    """The `reynard` command, as an installer would write it."""
    (setup := configparser.ConfigParser()).read(ROOT / "setup.cfg")
    module, function = setup["options.entry_points"]["console_scripts"].partition("=")[2].strip().split(":")
    (tmp_path / "site").mkdir()
    (tmp_path / "site/sitecustomize.py").write_text(SITE)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"), prepend=os.pathsep if "PYTHONPATH" in os.environ else None)
    (script := tmp_path / "command").write_text(f"#!{sys.executable}\nfrom {module} import {function}\n{function}()")
    script.chmod(0o755)
    return str(script)


def test_a_server_reloads_once_it_is_ready(serve, tmp_path, program):
    server = serve(journalConfig(tmp_path), program=program)
    server.waitFor("Reloaded")
    server.process.send_signal(signal.SIGUSR2)
    Player(server).logIn("Ada").sit()
    assert server.stop() == 0


def test_a_supervisor_and_its_worker_live_on(serve, tmp_path, program):
    with RedisServer(tmp_path, requireProgram("redis-server")) as redis:
        server = serve(journalConfig(tmp_path), "--workers", 1, "--redis", redis.url, program=program)
        server.waitFor("(?s)All workers have been restarted.*Reloaded")
        assert server.stop() == 0
    assert "starts again" not in server.output

import json
import re
import subprocess
from pathlib import Path

import pytest

from support.programs import requireProgram

SCENARIOS = Path(__file__).with_name("scenarios.mjs")
RESUMING = Path(__file__).with_name("resuming.mjs")
FEATURES = Path(__file__).with_name("features.mjs")


def node(*arguments):
    command = [requireProgram("node"), "--experimental-websocket", *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=60)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def scenariosIn(script):
    return re.findall(r"^  async (\w+)\(\)", script.read_text("utf-8"), re.M)


@pytest.mark.parametrize("scenario", scenariosIn(SCENARIOS))
def test_under_node(arena, scenario):
    assert node(SCENARIOS, scenario, arena.url, arena.process.pid) == "passed\n"


@pytest.mark.parametrize("scenario", scenariosIn(RESUMING))
def test_under_node_on_a_bad_network(arena, proxy, scenario):
    takeOrders(RESUMING, scenario, arena, proxy)


@pytest.mark.parametrize("scenario", scenariosIn(FEATURES))
def test_the_features_under_node(club, clubProxy, admin, scenario):
    takeOrders(FEATURES, scenario, club, clubProxy)


def test_polling_packed_messages_and_gliding_under_node(arena):
    assert re.search(r"pass 8\n.* fail 0\n", node(SCENARIOS.with_name("polling.mjs"), arena.url))


def takeOrders(script, scenario, server, proxy):
    command = [requireProgram("node"), "--experimental-websocket", script, scenario, server.url, proxy.url]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            while (line := process.stdout.readline()).startswith("["):
                target, method, *arguments = json.loads(line)
                getattr({"server": server, "proxy": proxy}[target], method)(*arguments)
                print("done", file=process.stdin, flush=True)
            # It ends by itself only if its clients have left no timer running.
            assert (line, process.wait(60)) == ("passed\n", 0)
        finally:
            process.kill()

"""Runs the checks of program/Checks*.cs against real servers, on .NET and on Mono."""

import json
import re
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

from support.processes import ServerProcess
from support.programs import requireCSharp, requireMono

HERE = Path(__file__).parent
SOURCE = "".join(path.read_text("utf-8") for path in sorted(HERE.glob("program/**/Checks*.cs")))
CHECKS = re.findall(r"public static (?:async Task|void) (\w+)\(\)", SOURCE)


@pytest.fixture(scope="module", params=["dotnet", "mono"])
def faults(request, tmp_path_factory):
    command, folder = requireCSharp("Tests"), tmp_path_factory.mktemp("csharp")
    if request.param == "mono":
        command = [*requireMono(), command[1]]
    with ExitStack() as stack:
        servers = []
        for arguments in [HERE / "games/server.yaml"], []:
            servers.append(ServerProcess(*arguments, cwd=folder))
            stack.callback(servers[-1].stop)
        urls = [server.url for server in servers]
        lines = subprocess.check_output([*command, *urls], encoding="utf-8", timeout=600).splitlines()
    for server in servers:
        assert "Traceback" not in server.output, server.output
    outcomes = {line["check"]: line["fault"] for line in map(json.loads, lines)}
    assert outcomes.keys() == set(CHECKS)
    return outcomes


@pytest.mark.parametrize("check", CHECKS)
def test_check(faults, check):
    if faults[check]:
        pytest.fail(faults[check], pytrace=False)

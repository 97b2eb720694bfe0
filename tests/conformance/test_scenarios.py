"""Runs each scenario on every client and transport at once. CONFORMANCE_CLIENT names one client to run alone."""

import asyncio
import functools
import os
import shutil
from contextlib import ExitStack
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from conformance.driving import Driver
from conformance.matching import matches
from conformance.playing import STEP_KEYS, Run, Together, appliesTo
from conformance.servers import Servers

HERE = Path(__file__).parent
TRANSPORTS = {"websocket", "auto", "msgpack", "tcp", "polling"}
CLIENTS = YAML(typ="safe").load(HERE / "clients.yaml")
if chosen := os.environ.get("CONFORMANCE_CLIENT"):
    CLIENTS = {chosen: CLIENTS[chosen]}
elif not os.environ.get("CI"):
    NEEDS = {name: keys.get("needs", ".") for name, keys in CLIENTS.items()}
    CLIENTS = {name: CLIENTS[name] for name, need in NEEDS.items() if shutil.which(need) or (HERE / need).exists()}
FILES = {path.stem: YAML(typ="safe").load(path) for path in sorted(HERE.glob("scenarios/*.yaml"))}
SCENARIOS = [(file, name) for file, keys in FILES.items() for name in keys["scenarios"]]


def runsOf(file, name):
    """The client and the transport of each run, by the name of its zone."""
    clients = {client: keys for client, keys in CLIENTS.items() if file not in keys.get("skips", [])}
    pairs = [(client, transport) for client, keys in clients.items() for transport in keys["transports"]]
    number, scenario = SCENARIOS.index((file, name)), FILES[file]["scenarios"][name]
    return {f"z{number}x{index}": pair for index, pair in enumerate(pairs) if appliesTo(pair[1], scenario)}


@pytest.fixture(scope="module")
def loop():
    with asyncio.Runner() as runner:
        yield runner


@pytest.fixture(scope="module")
def drivers(loop):
    started = {name: loop.run(Driver.start(*keys["command"])) for name, keys in CLIENTS.items()}
    yield started

    async def stop():
        return await asyncio.gather(*(driver.stop() for driver in started.values()), return_exceptions=True)

    assert dict(zip(started, loop.run(stop()), strict=True)) == dict.fromkeys(started)


@pytest.fixture(scope="module")
def serversFor(tmp_path_factory, drivers):
    """The scenarios of one file share their servers."""
    with ExitStack() as running:

        @functools.lru_cache(1)
        def start(file):
            running.close()
            keys = FILES[file]
            zones = {zone: keys["zone"] for name in keys["scenarios"] for zone in runsOf(file, name)}
            servers = Servers(tmp_path_factory.mktemp(file), zones, keys.get("nodes"), keys.get("admin"))
            return running.enter_context(servers)

        yield start


@pytest.mark.parametrize(("file", "name"), [each for each in SCENARIOS if runsOf(*each)])
def test_scenario(loop, drivers, serversFor, file, name):
    scenario, pairs, servers = FILES[file]["scenarios"][name], runsOf(file, name), serversFor(file)
    servers.restore()
    servers.addNodes(scenario.get("nodes", {}))
    together = Together(len(pairs))
    runs = [Run(drivers[client], transport, zone, servers, together) for zone, (client, transport) in pairs.items()]

    async def playAll():
        try:
            return await asyncio.gather(*(run.play(scenario["steps"]) for run in runs))
        finally:
            await asyncio.gather(*(run.end() for run in runs))

    outcomes = zip(pairs.values(), loop.run(playAll()), strict=True)
    faults = [f"{client} over {transport}: {fault}" for (client, transport), fault in outcomes if fault]
    if faults := faults + servers.takeTracebacks():
        pytest.fail("\n".join(faults), pytrace=False)


def test_no_scenario_has_a_key_that_the_runner_would_ignore():
    for file, name in SCENARIOS:
        scenario = FILES[file]["scenarios"][name]
        assert FILES[file].keys() <= {"zone", "nodes", "admin", "scenarios"}
        assert scenario.keys() <= {"steps", "nodes", "only", "except"}, name
        for step in scenario["steps"]:
            verb, *keys = step
            assert set(keys) <= STEP_KEYS[verb] | ({"only", "except"} if verb != "server" else set()), (name, step)
        for keys in (scenario, *scenario["steps"]):
            assert {*keys.get("only", []), *keys.get("except", [])} <= TRANSPORTS, name


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        (1, True),
        (False, 0),
        (None, {"...": None}),
        ([1, 1], [1]),
        ({"a": 1, "b": 2}, {"a": 1}),
        ({"b": 2}, {"a": 1, "...": None}),
        (None, {"$not": None}),
        (None, {"$atLeast": 0}),
        (1, {"$atLeast": 2}),
    ],
)
def test_what_differs_does_not_match(actual, expected):
    assert not matches(actual, expected)

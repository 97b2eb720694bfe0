"""The Python client in a ticking room, on a real server."""

import asyncio
import re
import textwrap
import time

import pytest

from client.test_python_client import goAway, reach, run
from reynard.client import connect
from reynard.client.patches import applyPatch
from support.checks import refused
from support.herd import Watcher, sheepAt, writeHerd
from support.http import fetch
from support.processes import ROOT, runReynard
from support.proxy import Proxy
from support.sockets import RawClient


@pytest.fixture
def farm(serve, tmp_path):
    return serve(writeHerd(tmp_path, listen={"tcp": 0}, limits={"maxOutputBytes": 100_000}))


def checkClock(client):
    """The client and the server have the same clock, and a measurement is off by at most half of its trip."""
    error = client.roundTripTime + 0.01
    assert time.time() - error < client.serverTime < time.time() + error


async def enter(client, name):
    await client.login("farm", name)
    room = await client.joinMe()
    await room.untilState()
    return room


@run
async def test_compact_updates_inputs_and_the_clock_on_each_transport(farm):
    async def play(name, url, **options):
        async with connect(url, **options) as client:
            room = await enter(client, name)
            watcher, patched = Watcher(room), [room.state]
            client.on("state", patched.append)
            room.on("patch", lambda patch: patched.append(applyPatch(patched[-1], patch)))
            await watcher.playOn(name)
            assert (patched[-1], room.tickRate, room.lastInput) == (room.state, 30, 1)

            checkClock(client)
            assert room.time <= time.time()

            refusal = client.nextEvent("error")
            assert await room.input("run", {"by": "far"}) == 2
            assert (await refusal).code == "badRequest"
        with refused("connectionClosed"):
            await room.input("run", {"by": 1})

    await asyncio.gather(play("Json", farm.url), play("Msgpack", farm.url, msgpack=True), play("Tcp", farm.tcpUrl))


@run
async def test_only_a_timed_room_or_sync_clock_has_the_time_measured(serve):
    async with connect(serve().url) as client:
        await client.login("pixel", "Ada")
        room = await client.joinMe()
        await room.call("grid")
        assert (client.serverTime, client.roundTripTime, room.time, room.tickRate) == (None, None, None, None)
        await client.syncClock()
        checkClock(client)


@run
async def test_play_goes_on_after_a_cut_a_reload_and_a_crash(farm, tmp_path):
    with Proxy(farm) as proxy:
        async with connect(proxy.url) as client:
            room, resets = await enter(client, "Ada"), []
            watcher = Watcher(room)
            client.on("reset", resets.append)
            await watcher.playOn("Ada")

            await goAway(proxy, client)
            assert await room.input("run", {"by": 50}) is None
            proxy.unblock()
            await watcher.playOn("Ada")

            code = tmp_path / "herd.py"
            code.write_text(code.read_text().replace("tickRate = 30", "tickRate = 40"))
            assert (await asyncio.to_thread(farm.reload)).startswith("Reloaded")
            await room.untilState(lambda view: room.tickRate == 40)
            await watcher.playOn("Ada")
            assert (room.state["dogs"]["Ada"]["x"], resets) == (6, [])

            # Several times the `saveInterval`.
            ticks = room.state["ticks"]
            await room.untilState(lambda view: view["ticks"] > ticks + 30)
            farm.kill()
            await reach(client, "reconnecting")
            await asyncio.to_thread(farm.start)
            await watcher.playOn("Ada")
            assert (client.room, resets) == (room, [None])
            assert room.state["dogs"]["Ada"]["x"] > 2


@run
async def test_the_sample_of_the_manual(farm, capsys):
    manual = (ROOT / "docs/reference/python-client.md").read_text("utf-8")
    [sample] = re.findall(r"```python\n(room = .*?)```", manual, re.S)
    exec(f"async def play(client):\n{textwrap.indent(sample, '    ')}", names := {})
    async with connect(farm.url) as client:
        await client.login("farm")
        await names["play"](client)
    assert re.fullmatch(r"This view is -?\d+\.\d{3} s old\n", capsys.readouterr().out)


def readUpdates(client, until):
    client.readUntil(lambda message: message.get("event") == "patch" and message["time"] >= until)
    return [each for each in client.received if each.get("event") in ("state", "patch")]


def test_clients_that_stop_reading_stay_and_get_merged_updates(farm):
    silent, reporter = RawClient(farm, receiveBuffer=4096).join("Shearer", "farm"), RawClient(farm).join("Ada", "farm")
    reporter.send("viewSeen", {"time": readUpdates(reporter, 0)[-1]["time"]})
    began = reporter.request("getTime")["ok"]
    witness = RawClient(farm).join("Bob", "farm")
    ended = readUpdates(witness, began + 4)[-1]["time"]

    for client in (silent, reporter):
        first, *patches = readUpdates(client, ended)
        view = first["data"]
        for patch in patches:
            view = applyPatch(view, patch["data"])
            assert view["sheep"] == sheepAt(view["ticks"])
        times = [each["time"] for each in patches if began + 2 < each["time"] < ended]
        assert len(times) <= 2
        assert "ok" in client.request("ping")

    while patches[-1]["time"] - patches[-2]["time"] > 0.5:
        assert patches[-1]["time"] < ended + 20, "Its reports did not bring the full rate back"
        reporter.send("viewSeen", {"time": patches[-1]["time"]})
        patches = readUpdates(reporter, 0)
    assert "cut off" not in farm.output
    for client in (silent, reporter, witness):
        client.drop()


def test_a_stall_shows_as_overruns_in_the_log_and_the_metrics(farm):
    client = RawClient(farm).join("Ada", "farm")
    client.request("call", {"seconds": 0.5}, cmd="stall")
    farm.waitFor("cannot keep up with its tickRate")
    [line] = [each for each in fetch(farm, "/metrics").text.splitlines() if each.startswith("reynard_tick_overruns")]
    name, count = line.split()
    assert name == 'reynard_tick_overruns_total{extension="Herd",zone="farm"}'
    assert float(count) >= 5
    client.drop()


SCENARIO = """
async def play(client, number):
    await client.login("farm")
    room = await client.joinMe()
    while True:
        number = await room.input("run", {"by": 0})
        await room.untilState(lambda view: room.lastInput == number)
"""


def test_a_load_test_counts_inputs_and_not_what_the_client_asks_by_itself(farm, tmp_path):
    (tmp_path / "dogs.py").write_text(SCENARIO)
    options = "--scenario", "dogs.py:play", "--clients", 3, "--seconds", 1, "--ramp", 0
    result = runReynard("load", farm.url, *options, cwd=tmp_path)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "joinMe" in result.stdout
    assert "getTime" not in result.stdout

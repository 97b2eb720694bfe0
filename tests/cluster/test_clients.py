"""Both clients, on every transport, as nodes hand them over, die, freeze and drain."""

import asyncio
import json
import signal
import socket
from pathlib import Path
from subprocess import PIPE

import pytest
from playwright.sync_api import sync_playwright

from reynard.cli.load.run import LoadRun
from reynard.cli.load.session import Plan
from reynard.client import connect
from support.cluster import Cluster, eventually, readiness, refusalOf, running
from support.processes import ServerProcess
from support.programs import requireChromium, requireProgram
from support.proxy import Proxy

LEASE = 4
# So long that only the cluster's own pace can tell a client that its node is frozen.
HEARTBEAT = 3600
PYTHON = ("json", "msgpack", "tcp")
KINDS = (*PYTHON, "auto", "polling")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, town):
    """Only the second node listens on TCP."""
    with Cluster(tmp_path_factory.mktemp("clients"), town, size=1, lease=LEASE, drainTime=60) as nodes:
        addWithTcp(nodes)
        yield nodes


def addWithTcp(cluster):
    cluster.nodes.append(ServerProcess(cluster.config, "--data", cluster.data, "--tcp-port", 0, cwd=cluster.folder))
    return cluster.nodes[-1]


async def openTable(cluster, node):
    """Once every other node of the first two can send a user there."""
    host = await cluster.login(node, "town")
    id = await host.call("openTable", [host.user.name])
    for other in cluster.nodes[:2]:
        await untilSeen(await cluster.login(other, "town"), id)
    return id


async def untilSeen(client, id):
    async def isListed():
        return id in [room.id for room in (await client.getRoomList(after=id - 1, limit=1)).rooms]

    await eventually(isListed)


# The scenarios, which clients.mjs repeats.


async def tour(client, ready, *rooms):
    await client.login("town")
    stops = []
    for id in rooms:
        moves = client.send("move", ["a"]), client.call("move", ["b"]), client.send("move", ["c"])
        room, *_ = await asyncio.gather(client.joinRoom(id), *moves)
        stops.append([(await room.call("read"))["moves"], room.state, await client.call("pid")])
    return {"stops": stops}


async def miss(client, ready, room):
    await client.login("town")
    assert await refusalOf(client.joinRoom(room)) == "outcomeUnknown"
    return {"moves": await client.call("move", ["late"]), "room": client.room.id}


async def outlive(client, ready):
    await client.login("town")
    room = await client.joinRoom(await client.call("openTable", [client.user.name]))
    await room.call("move", ["before"])
    reset = room.nextEvent("reset")
    await ready()
    await reset
    await room.call("move", ["after"])
    return {"moves": (await room.call("read"))["moves"]}


async def arrive(client, ready):
    await ready()
    _, room, pid = await asyncio.gather(client.login("town"), client.joinMe(), client.call("pid"))
    return {"room": room.name, "pid": pid}


async def strand(client, ready, room):
    await client.login("town")
    await ready()
    assert await refusalOf(client.joinRoom(room)) == "connectionClosed"
    return {"reason": client.closeReason.code}


async def knock(client, ready):
    await ready()
    assert await refusalOf(client.login("town")) == "connectionClosed"
    return {"reason": client.closeReason.code}


async def play(scenario, kind, node, *rooms, ready=None):
    if kind in PYTHON:
        url = node.tcpUrl if kind == "tcp" else node.url
        async with connect(url, msgpack=kind == "msgpack", heartbeatInterval=HEARTBEAT) as client:
            statuses = []
            client.on("statusChanged", statuses.append)
            return await scenario(client, ready, *rooms) | {"statuses": list(statuses)}
    arguments = Path(__file__).with_name("clients.mjs"), scenario.__name__, kind, node.url, *map(str, rooms)
    command = requireProgram("node"), "--experimental-websocket", *arguments
    process = await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=PIPE)
    try:
        while (report := json.loads(await process.stdout.readline())) == "ready":
            await ready()
            process.stdin.close()
        # It ends by itself only if its client has left no timer running.
        assert await process.wait() == 0
        return report
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()


async def playAll(scenario, node, *rooms, meanwhile):
    """Gives each kind's report. `meanwhile` runs once all are ready."""
    barrier = asyncio.Barrier(len(KINDS) + 1)

    async def ready():
        await barrier.wait()
        await interlude

    async def interrupt():
        await barrier.wait()
        await meanwhile()

    interlude = asyncio.create_task(interrupt())
    reports = await asyncio.gather(*[play(scenario, kind, node, *rooms, ready=ready) for kind in KINDS])
    return dict(zip(KINDS, reports, strict=True))


def fromAll(report):
    return dict.fromkeys(KINDS, report)


async def drain(node):
    node.process.send_signal(signal.SIGTERM)
    await eventually(lambda: "draining" in readiness(node))


@pytest.mark.parametrize("kind", KINDS)
@running
async def test_a_handover_keeps_the_status_and_the_order_of_requests_behind_it(cluster, kind):
    route = cluster.nodes[:2]
    tables = [await openTable(cluster, node) for node in route]
    stops = [[["a", "b", "c"], {"moves": 3}, node.process.pid] for node in route]
    assert await play(tour, kind, route[1], *tables) == {"stops": stops, "statuses": []}


@pytest.mark.parametrize("kind", ["json", "auto"])
@running
async def test_a_client_that_misses_its_transfer_arrives_with_a_reset(cluster, kind):
    table = await openTable(cluster, cluster.nodes[1])
    with Proxy(cluster.nodes[0]) as proxy:
        proxy.cutAt("transfer")
        report = await play(miss, kind, proxy, table)
    assert report == {"moves": 1, "room": table, "statuses": ["reconnecting", "connected"]}


@running
async def test_a_load_test_follows_a_handover(cluster):
    table, pids = await openTable(cluster, cluster.nodes[1]), []

    async def scenario(client, number):
        await client.login("town")
        await client.joinRoom(table)
        pids.append(await client.call("pid"))

    crowd = LoadRun(Plan(cluster.nodes[0].url, clients=2, seconds=30, ramp=0, timeout=10), scenario)
    await crowd.drive()
    assert (pids, crowd.tally.all.count) == ([cluster.nodes[1].process.pid] * 2, 6)


@pytest.mark.parametrize("isFrozen", [False, True], ids=["killed", "frozen"])
@running
async def test_a_game_goes_on_when_its_node_is_lost(cluster, isFrozen):
    node = addWithTcp(cluster)

    async def strike():
        cluster.pause(node) if isFrozen else node.process.kill()

    reports = await playAll(outlive, node, meanwhile=strike)
    assert reports == fromAll({"moves": ["before", "after"], "statuses": ["reconnecting", "connected"]})


@running
async def test_a_draining_node_passes_on_a_login_and_the_requests_behind_it(cluster):
    node = addWithTcp(cluster)
    reports = await playAll(arrive, node, meanwhile=lambda: drain(node))
    assert {report.pop("pid") for report in reports.values()} <= {each.process.pid for each in cluster.nodes[:2]}
    assert reports == fromAll({"room": "Hall", "statuses": []})


def test_a_client_that_is_sent_to_a_node_out_of_reach_closes_with_the_cause(tmp_path, town):
    async def fail(cluster):
        keys = json.loads(cluster.config.read_text())
        del keys["cluster"]["publicUrl"]
        cluster.config.write_text(json.dumps(keys))
        far, near = cluster.nodes[0], addWithTcp(cluster)
        host = await cluster.login(far, "town")
        table = (await host.createRoom("Far", maxUsers=10)).id
        async with connect(near.url) as guest:
            await guest.login("town")
            await untilSeen(guest, table)
        stranded = await playAll(strand, near, table, meanwhile=lambda: asyncio.sleep(0))
        assert stranded == fromAll({"reason": "noSession", "statuses": ["reconnecting", "closed"]})
        refused = await playAll(knock, near, meanwhile=lambda: drain(near))
        assert refused == fromAll({"reason": "connectionFailed", "statuses": ["closed"]})

    # Bound but not listening, so it refuses every connection.
    with socket.socket() as nobody:
        nobody.bind(("127.0.0.1", 0))
        options = {"publicUrl": f"ws://127.0.0.1:{nobody.getsockname()[1]}/ws", "requestTimeout": 1}
        with Cluster(tmp_path, town, size=1, lease=LEASE, drainTime=60, **options) as cluster:
            running(fail)(cluster)


@pytest.mark.parametrize("transport", ["websocket", "polling"])
def test_a_page_follows_its_match_from_node_to_node_over_tls(tmp_path, town, certificates, transport):
    play = """async ([transport, nodes]) => {
      const { connect } = await import("/reynard.js");
      const [host, client] = await Promise.all(nodes.map((url) => connect(url, { transport })));
      await Promise.all([host.login("town"), client.login("town")]);
      const room = await client.joinRoom(await host.call("openTable", ["Far"]));
      Object.assign(window, { client, reset: new Promise((resolve) => client.on("reset", resolve)) });
      return [await room.call("move", ["before"]), await client.call("pid")];
    }"""
    carryOn = """async () => {
      await reset;
      return [await client.call("move", ["after"]), await client.call("pid"), client.transport];
    }"""
    cluster = Cluster(tmp_path, town, lease=LEASE)
    tls = {key: str(tmp_path / name) for key, name in certificates.keys.items()}
    cluster.config.write_text(json.dumps(json.loads(cluster.config.read_text()) | {"tls": tls}))
    with cluster, sync_playwright() as playwright:
        far, near = cluster.nodes
        page = playwright.chromium.launch(executable_path=requireChromium()).new_page(ignore_https_errors=True)
        page.goto(f"https://127.0.0.1:{near.port}/healthz")
        urls = [f"wss://127.0.0.1:{node.port}/ws" for node in (far, near)]
        assert page.evaluate(play, [transport, urls]) == [1, far.process.pid]
        far.kill()
        assert page.evaluate(carryOn) == [2, near.process.pid, transport]


def test_a_page_moves_to_another_node_and_is_there_after_a_reload(cluster):
    near, far = cluster.nodes[:2]

    async def prepare():
        try:
            return await openTable(cluster, far)
        finally:
            await cluster.closeClients()

    move = """async (table) => {
      const client = await (await import("/reynard.js")).connect({ surviveReload: true });
      const statuses = [];
      client.on("statusChanged", (status) => statuses.push(status));
      await client.login("town", "Paige");
      await (await client.joinRoom(table)).call("move", ["before"]);
      return statuses;
    }"""
    carryOn = """async () => {
      const client = await (await import("/reynard.js")).resume();
      return [client.user.name, client.room.id, await client.call("move", ["after"]), await client.call("pid")];
    }"""
    table = asyncio.run(prepare())
    with sync_playwright() as playwright:
        program = requireChromium()
        page, dialled = playwright.chromium.launch(executable_path=program).new_page(), []
        page.on("websocket", lambda connection: dialled.append(connection.url))
        page.goto(f"{near.url}/healthz")
        assert page.evaluate(move, table) == []
        page.reload()
        assert page.evaluate(carryOn) == ["Paige", table, 2, far.process.pid]
        assert dialled == [near.wsUrl, far.wsUrl, far.wsUrl]

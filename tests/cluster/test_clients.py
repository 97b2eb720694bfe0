"""Pages and load tests in a cluster. What every client must do there is in tests/conformance."""

import asyncio
import json

import pytest
from playwright.sync_api import sync_playwright

from reynard.cli.load.run import LoadRun
from reynard.cli.load.session import Plan
from support.cluster import Cluster, eventually, running
from support.programs import requireChromium

LEASE = 4


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, town):
    with Cluster(tmp_path_factory.mktemp("clients"), town, lease=LEASE) as nodes:
        yield nodes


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

"""Calendar jobs and routes that need a login, on two nodes and with both clients."""

import asyncio
import json
import signal
import subprocess
import time
from datetime import UTC, date, datetime
from pathlib import Path

import pytest

from reynard.client.fetching import fetchRoute
from reynard.features.feature import recordsIn
from reynard.runtime.jobs import JobRecord
from reynard.store.location import makeStore
from support.cluster import Cluster, eventually, running
from support.processes import ROOT
from support.programs import requireProgram

PAGE = """
const { connect } = await import(process.argv[1]);
const client = await connect(process.argv[2]);
await client.login("almanac", "Jo");
const response = await client.fetch("runs", { method: "POST", json: { echo: "é" } });
console.log(await response.text());
await client.close();
"""


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("almanac"), Path(__file__).with_name("games") / "almanac.yaml") as running:
        yield running


@running
async def test_a_job_that_both_nodes_find_due_runs_once(cluster):
    store = makeStore(cluster.data, asyncio.get_running_loop(), isVisitor=True)
    await store.open()
    try:
        records, runs = recordsIn(store, "almanac:jobs"), recordsIn(store, "almanac/almanac")
        await eventually(lambda: records.get("almanac/count"))
        await records.put("almanac/count", JobRecord(time.time(), date(2020, 1, 1)))
        for node in cluster.nodes:
            node.process.send_signal(signal.SIGHUP)

        async def isDone():
            return (await records.get("almanac/count", type=JobRecord)).lastDay == datetime.now(UTC).date()

        await eventually(isDone)
        assert len(await runs.list("run/")) == 1
    finally:
        await store.close()


@running
async def test_a_sessions_token_works_on_every_node(cluster):
    ada = await cluster.login(cluster.nodes[0], "almanac", "Ada")
    assert (await ada.fetch("runs?echo=é b", "POST")).json()[:2] == ["Ada", "é b"]
    access = await ada.getRouteToken()

    async def statuses():
        asked = [
            asyncio.to_thread(fetchRoute, n.wsUrl, access, "runs", "POST", {"echo": ""}, {}) for n in cluster.nodes
        ]
        return [each.status for each in await asyncio.gather(*asked)]

    assert await statuses() == [200, 200]
    await ada.logout()
    assert await statuses() == [401, 401]


def test_the_javascript_client_calls_a_route_as_its_user(cluster):
    module = (ROOT / "framework/reynard/client/reynard.js").as_uri()
    command = [requireProgram("node"), "--input-type=module", "--eval", PAGE, module, cluster.nodes[0].wsUrl]
    assert json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True, timeout=60).stdout)[:2] == ["Jo", "é"]

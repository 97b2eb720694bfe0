"""Starting nodes, draining them, and going between one server and a cluster. All on the embedded store."""

import asyncio
import json
import signal

import pytest

from reynard.client import connect
from support.cluster import Cluster, eventually, readiness, refusalOf, running
from support.processes import ServerProcess, runReynard
from support.sockets import RawClient


@pytest.fixture
def cluster(tmp_path, town, request):
    with Cluster(tmp_path, town, **getattr(request, "param", {})) as running:
        yield running


def having(**options):
    return pytest.mark.parametrize("cluster", [options], indirect=True, ids=[""])


def complaintOf(cluster, *flags, **changes):
    keys = json.loads(cluster.config.read_text())
    (other := cluster.folder / "other.yaml").write_text(json.dumps(keys | {"cluster": keys["cluster"] | changes}))
    result = runReynard("serve", other, "--port", "0", "--data", cluster.data, *flags)
    assert (result.returncode, "Traceback" in result.stderr) == (1, False), result.stderr
    return result.stderr


@having(size=1)
def test_a_node_that_is_set_up_wrongly_says_so_and_does_not_start(cluster):
    assert "use another store" in complaintOf(cluster, "--data", cluster.folder / "elsewhere")
    assert "does not take" in complaintOf(cluster, redis=f"{cluster.redis.url}?colour=red")
    assert "expected a URL" in complaintOf(cluster, publicUrl="example.com/ws")
    refused = complaintOf(cluster, redis=cluster.redis.url.replace("//", "//nobody:hunter2@"))
    assert "Cannot use Redis" in refused
    assert "hunter2" not in refused


@having(size=0)
@running
async def test_rooms_pass_from_a_single_server_to_a_cluster_and_back(cluster):
    keys = json.loads(cluster.config.read_text())
    (single := cluster.folder / "single.yaml").write_text(json.dumps(keys | {"cluster": None}))
    tables = []
    for life, config in enumerate((single, cluster.config, single, cluster.config)):
        server = ServerProcess(config, "--data", cluster.data, cwd=cluster.folder)
        try:
            async with connect(server.wsUrl) as client:
                await client.login("town")
                tables.append(await client.call("openTable", {"name": f"Of life {life}"}))
                counts = [await (await client.joinRoom(id)).call("move", {"text": "a"}) for id in (*tables, "Wall")]
        finally:
            assert server.stop() == 0
        assert counts == [*range(life + 1, 0, -1), life + 1]
        assert "ERROR" not in server.output


@having(drainTime=60)
@running
async def test_a_draining_node_takes_no_rooms_or_logins_and_its_games_go_on(cluster):
    leaving, staying = cluster.nodes
    ann, ben = await cluster.login(leaving, "town", "Ann"), await cluster.login(leaving, "town", "Ben")
    first, second = [await ann.call("openTable", {"name": name}) for name in ("First", "Second")]
    await ann.joinRoom(first)
    await ann.joinRoom(second, leave=False)
    await ben.joinRoom(second)
    await (await cluster.login(staying, "town")).call("openTable", {"name": "First"})
    leaving.process.send_signal(signal.SIGTERM)
    await eventually(lambda: readiness(leaving) == "draining")
    assert await refusalOf(ann.call("openTable", {"name": "Third"})) == "unavailable"
    assert await (await cluster.login(leaving, "town", "Late")).call("pid") == staying.process.pid
    assert await ben.call("move", {"text": "still here"}) == 1
    reset = ann.nextEvent("reset")
    assert await asyncio.to_thread(leaving.stop) == 0
    await reset
    assert {id: room.name for id, room in ann.rooms.items()} == {first: "First (2)", second: "Second"}
    assert await ben.call("move", {"text": "and there"}) == 2


@having(spread=True)
@running
async def test_a_crowd_is_spread_and_a_few_stay_together(cluster):
    pids = [await (await cluster.login(cluster.nodes[0], "town")).call("pid") for _ in range(70)]
    assert set(pids[:50]) == {cluster.nodes[0].process.pid}
    assert pids.count(cluster.nodes[1].process.pid) >= 5


@having(requestTimeout=0.3, lease=10)
@running
async def test_a_join_that_times_out_is_unavailable_and_takes_no_seat_later(cluster):
    ann, ben = [await cluster.login(node, "town") for node in cluster.nodes]
    room = await ben.createRoom("For one", maxUsers=1)
    await eventually(lambda: isListed(ann, room.id))
    cluster.pause(cluster.nodes[1])
    assert await refusalOf(ann.joinRoom(room.id)) == "unavailable"
    cluster.proceed(cluster.nodes[1])
    assert await eventually(lambda: ann.joinRoom(room.id))


async def isListed(client, id):
    return id in [room.id for room in (await client.getRoomList()).rooms]


@having(requestTimeout=1, lease=3)
@running
async def test_a_ticket_that_is_not_used_frees_its_seat_and_its_name(cluster):
    ben = await cluster.login(cluster.nodes[1], "town")
    room = await ben.createRoom("For one", maxUsers=1)
    lost = RawClient(cluster.nodes[0]).join("Lost", "town")
    lost.send("joinRoom", {"room": room.id})
    lost.readUntil(lambda message: message.get("event") == "transfer")
    assert await refusalOf(ben.joinRoom(room.id)) == "roomFull"
    assert await refusalOf(cluster.login(cluster.nodes[0], "town", "Lost")) == "nameTaken"
    await eventually(lambda: succeeds(ben.joinRoom(room.id)))
    await eventually(lambda: succeeds(cluster.login(cluster.nodes[1], "town", "Lost")))


async def succeeds(request):
    return await refusalOf(request) is None

"""A ticking room, and its client's entities, across the loss of a node."""

import asyncio

import pytest

from support.cluster import Cluster, running
from support.herd import Watcher, writeHerd


@pytest.fixture
def cluster(tmp_path):
    with Cluster(tmp_path, writeHerd(tmp_path)) as nodes:
        yield nodes


@running
async def test_play_goes_on_after_a_failover(cluster):
    client = await cluster.login(cluster.nodes[0], "farm", "Ada")
    room = await client.joinRoom(await client.createRoom("Hill", extension="herd"))
    ticks = (await room.untilState())["ticks"]
    watcher = Watcher(room)
    await watcher.playOn("Ada")
    # Several times the `saveInterval`.
    await room.untilState(lambda view: view["ticks"] > ticks + 60)

    reset = client.nextEvent("reset")
    await asyncio.to_thread(cluster.nodes[0].kill)
    await reset
    await watcher.playOn("Ada")
    assert client.room is room
    assert room.state["dogs"]["Ada"]["x"] == 4

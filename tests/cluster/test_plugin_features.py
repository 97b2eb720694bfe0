"""A feature from a plug-in does on two nodes what it does on a single server."""

import asyncio

import pytest

from support.cluster import Cluster, eventually, running


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, town):
    with Cluster(tmp_path_factory.mktemp("feuds"), town.with_name("feuds.yaml"), lease=10) as running:
        yield running


@running
async def test_a_call_between_nodes_takes_keywords_and_defaults(cluster):
    ann = await cluster.login(cluster.nodes[1], "town")
    for key in ("one", "two", "three"):
        await ann.request("shun", {"key": key})
    assert await ann.request("shunned") == [["three"], ["two", "three"]] * 2


@running
async def test_a_block_keeps_players_of_two_nodes_from_being_matched(cluster):
    ann, ben, cid = [await cluster.login(cluster.nodes[index], "town") for index in (0, 1, 1)]
    await ann.request("shun", {"key": ben.user.key})
    await ann.enterQueue("pair")
    await ben.enterQueue("pair")
    # Each node offers its players to the matchmaker once a second.
    await asyncio.sleep(3)
    assert (ann.room, ben.room) == (None, None)
    await ben.leaveQueue()
    await cid.enterQueue("pair")
    await eventually(lambda: ann.room and cid.room)
    assert ann.room.id == cid.room.id


@running
async def test_what_a_feature_keeps_of_a_user_moves_with_them(cluster):
    ann, ben = [await cluster.login(node, "town") for node in cluster.nodes]
    count, node = await ann.request("sulk")
    await ann.joinRoom((await ben.createRoom("Far")).id)
    later, otherNode = await ann.request("sulk")
    assert (count, later) == (1, 2) and node != otherNode

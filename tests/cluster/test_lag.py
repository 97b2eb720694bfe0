"""What a busy node has not yet entered in the directory is found all the same."""

import asyncio

import pytest

from support.cluster import Cluster, refusalOf, running
from support.sockets import RawClient


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, town):
    with Cluster(tmp_path_factory.mktemp("lag"), town, lease=20, requestTimeout=10) as running:
        yield running


async def logInAndStall(node, name):
    """Gives the client and the id of its room, while the node is still stalling."""
    client = RawClient(node)
    client.send("login", {"zone": "town", "nick": name})
    client.send("call", {"name": name}, cmd="openAndStall")
    return client, int((await asyncio.to_thread(node.waitFor, rf"Stalling after {name}, room (\d+)\."))[1])


@running
async def test_a_new_room_is_joined_by_its_id(cluster):
    guest = await cluster.login(cluster.nodes[1], "town")
    _, room = await logInAndStall(cluster.nodes[0], "Builder")
    assert (await guest.joinRoom(room)).name == "Builder"


@pytest.mark.parametrize("by", ["name", "id"])
@running
async def test_a_new_user_gets_a_private_message(cluster, by):
    writer = await cluster.login(cluster.nodes[1], "town")
    earlier = await cluster.login(cluster.nodes[0], "town", f"Before {by}")
    reader, _ = await logInAndStall(cluster.nodes[0], f"By {by}")
    await writer.privateMessage(f"By {by}" if by == "name" else earlier.user.id + 1, "Hello")
    assert reader.readUntil(lambda message: message.get("event") == "privateMessage")["data"]["text"] == "Hello"
    assert await refusalOf(writer.privateMessage(earlier.user.id + 2, "Hello")) == "noSuchUser"

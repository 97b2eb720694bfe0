"""Passwords, kicks and the flood limit hold from any node."""

import json

import pytest

from support.cluster import Cluster, eventually, refusalOf, running

USHER = """
from reynard import ZoneExtension, command

class Usher(ZoneExtension):
    @command
    async def search(self, user):
        return [room.name for room in await self.api.findRooms({"map": "harbour"})]
"""


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("moderation")
    zone = {
        "allowCreateRoom": True,
        "variables": True,
        "matchmaking": True,
        "moderation": {"flood": {"messages": 2, "seconds": 600, "warnings": 10_000}},
        "extensions": {"usher": {"use": "usher.py:Usher"}},
    }
    (folder / "usher.py").write_text(USHER)
    (folder / "town.yaml").write_text(json.dumps({"zones": {"town": zone}}))
    with Cluster(folder, folder / "town.yaml", lease=10) as started:
        yield started


async def guests(cluster, *names):
    return [await cluster.login(node, "town", name) for node, name in zip(cluster.nodes, names, strict=True)]


async def logInAgain(cluster, name):
    """On the second node, once the directory has given the name up."""
    client = await cluster.connect(cluster.nodes[1])

    async def isIn():
        return await refusalOf(client.login("town", name)) is None

    await eventually(isIn)
    return client


@running
async def test_another_nodes_password_room_is_neither_searched_nor_guessed(cluster):
    owner, eve = await guests(cluster, "Keeper", "Eve")
    for name, password in (("Vault", "sesame"), ("Shop", None)):
        room = await owner.createRoom(name, password=password)
        await owner.request("setRoomVariables", {"room": room.id, "variables": {"map": "harbour"}})

    async def bothAreIndexed():
        return await eve.call("search") == ["Vault", "Shop"]

    await eventually(bothAreIndexed)
    page = await eve.findRooms({"map": "harbour"}, limit=1)
    assert ([room.name for room in page.rooms], page.next) == (["Shop"], None)
    codes = [await refusalOf(eve.joinRoom("Vault", password=each)) for each in ["guess"] * 5 + ["sesame"]]
    assert codes == ["wrongPassword"] * 5 + ["tooManyAttempts"]


@running
async def test_a_kick_holds_against_a_login_on_another_node(cluster):
    owner, rude = await guests(cluster, "Owner", "Rude")
    room = await owner.joinRoom((await owner.createRoom("Den")).id)
    await rude.joinRoom(room.id)
    await owner.request("kickFromRoom", {"name": "Rude"})
    await rude.logout()
    again = await logInAgain(cluster, "Rude")
    assert await refusalOf(again.joinRoom(room.id)) == "roomLocked"


@running
async def test_a_flood_count_follows_a_guest_to_another_node(cluster):
    loud = await cluster.login(cluster.nodes[0], "town", "Loud")
    for _ in range(2):
        await loud.privateMessage("Loud", "Buy gold")
    await loud.logout()
    # The name is free only once the first node has written that it has left, which is after it has told the others.
    again = await logInAgain(cluster, "Loud")
    assert await refusalOf(again.privateMessage("Loud", "Buy gold")) == "flooding"

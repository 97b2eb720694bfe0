"""Unlisted rooms and returning guests, on two nodes."""

import asyncio

import pytest

from support.cluster import Cluster, eventually, refusalOf, running


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, town):
    with Cluster(tmp_path_factory.mktemp("private"), town, lease=2) as nodes:
        yield nodes


async def hostParty(cluster, node, nick):
    host = await cluster.login(node, "town", nick)
    made = await host.createRoom("Party", isListed=False, isGame=True, extension="table")
    return host, await host.joinRoom(made.id, displayName="Sam")


@running
async def test_another_node_shows_an_unlisted_room_only_for_its_code(cluster):
    eve, changes = await cluster.login(cluster.nodes[1], "town", "Eve"), []
    eve.on("roomListChanged", changes.append)
    await eve.getRoomList(watch=True)
    host, party = await hostParty(cluster, cluster.nodes[0], "Ada")
    await party.setRoomVariables({"kind": "party"})
    await host.call("open", {"name": "Later"})
    await eventually(lambda: "Later" in str(changes))
    shown = changes, await eve.getRoomList(), await eve.findRooms({"kind": "party"}), await eve.getMyRooms()
    assert "Party" not in str(shown)
    for wish in ({"room": party.id}, {"room": "Party"}, {"code": "AAAAAA"}):
        assert await refusalOf(eve.joinRoom(**wish)) == "noSuchRoom"
    assert await refusalOf(eve.joinRoom(code=party.code, displayName="sam")) == "nameTaken"
    joined = await eve.joinRoom(code=party.code.lower(), displayName="Max")
    assert (joined.id, [each.displayName for each in joined.users.values()]) == (party.id, ["Sam", "Max"])


@running
async def test_a_new_room_gives_up_a_code_that_another_node_has(cluster):
    _, party = await hostParty(cluster, cluster.nodes[0], None)
    other = await cluster.login(cluster.nodes[1], "town")
    await other.call("openWithCode", {"code": party.code})
    await eventually(lambda: other.room.code != party.code, seconds=5)
    visitor = await cluster.login(cluster.nodes[1], "town")
    assert (await visitor.joinRoom(code=party.code)).id == party.id


@running
async def test_a_guest_finds_their_games_from_any_node(cluster):
    guest = await cluster.login(cluster.nodes[0], "town", "Bob")
    hosts = [await hostParty(cluster, node, None) for node in cluster.nodes]
    for host, _ in hosts:
        await host.call("keepSeat", {"key": guest.user.key})
    key, back = guest.user.key, await cluster.login(cluster.nodes[1], "town", guestToken=guest.guestToken)
    assert (back.user.key, back.user.name, (await eventually(lambda: guest.closeReason)).code) == (
        key,
        "Bob",
        "replaced",
    )

    async def hasBoth():
        return {room.id for room in (await back.getMyRooms()).rooms} == {party.id for _, party in hosts}

    await eventually(hasBoth)
    assert (await back.joinRoom(hosts[0][1].id)).code == hosts[0][1].code


@running
async def test_a_guest_keeps_their_seat_through_a_login_and_a_registration_elsewhere(cluster):
    guest, party = await hostParty(cluster, cluster.nodes[0], "Cy")
    key, back = guest.user.key, await cluster.login(cluster.nodes[1], "town", guestToken=guest.guestToken)
    assert (await back.joinRoom(code=party.code)).me.displayName == "Sam"
    account = await cluster.connect(cluster.nodes[1])
    user = await account.register("town", "Cy", "password", guestToken=guest.guestToken)
    assert (user.key, user.role, (await account.joinMe()).id) == (key, "user", party.id)
    assert await refusalOf(cluster.login(cluster.nodes[1], "town", guestToken=guest.guestToken)) == "badToken"


@running
async def test_one_token_at_two_nodes_at_once_leaves_one_user(cluster):
    guest = await cluster.login(cluster.nodes[0], "town", "Dan")
    await guest.logout()
    twins = [await cluster.connect(node) for node in cluster.nodes]
    await asyncio.gather(
        *[refusalOf(twin.login("town", f"Twin {n}", guestToken=guest.guestToken)) for n, twin in enumerate(twins)]
    )
    await eventually(lambda: sum(twin.user is not None for twin in twins) == 1, seconds=5)


@pytest.mark.parametrize("blocker", [0, 1])
@running
async def test_a_quick_join_keeps_a_block_across_nodes(cluster, blocker):
    clients = [await cluster.login(node, "town") for node in cluster.nodes]
    await clients[blocker].setBlocked(clients[1 - blocker].user.name)
    first, second = [await client.quickJoin("trio") for client in clients]
    assert first.id != second.id
    for client in clients:
        await client.logout()


@running
async def test_a_code_a_name_and_a_token_outlast_their_node(cluster):
    """Last, since it kills a node."""
    host, party = await hostParty(cluster, cluster.nodes[0], "Fay")
    await party.call("move", {"text": "one"})
    cluster.nodes[0].kill()
    await eventually(lambda: host.status == "reconnecting")
    await eventually(lambda: host.status == "connected")
    friend = await cluster.login(cluster.nodes[1], "town", "Gus")
    assert "Party" not in str(await friend.getRoomList())
    assert [each.displayName for each in (await friend.joinRoom(code=party.code)).users.values()] == ["Sam", "Gus"]
    back = await cluster.login(cluster.nodes[1], "town", guestToken=host.guestToken)
    assert await back.call("move", {"text": "two"}) == 2

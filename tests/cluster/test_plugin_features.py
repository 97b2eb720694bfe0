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


@running
async def test_a_party_on_two_nodes_queues_together_and_lands_on_one_team(cluster):
    ann, ben, cid, dan = [await cluster.login(cluster.nodes[index], "town") for index in (0, 1, 1, 0)]
    invited = ben.nextEvent("partyInvitation")
    await ann.inviteToParty(ben.user.name)
    await ben.answerPartyInvitation((await invited)["id"], True)
    await eventually(lambda: hasMembers(ann, 2))
    for client in (cid, ann, dan):
        await client.enterQueue("doubles")
    await eventually(lambda: all(each.room and each.room.match.phase == "playing" for each in (ann, ben, cid, dan)))
    assert ann.room.match.me.team == ben.room.match.me.team != cid.room.match.me.team == dan.room.match.me.team
    # One of the two has moved to the other's node, and is still a member.
    assert await hasMembers(ann, 2) and await hasMembers(ben, 2)
    await ann.logout()
    await eventually(lambda: hasMembers(ben, 1))


@running
async def test_a_login_on_another_node_keeps_the_party_and_its_search(cluster):
    ann, ben = [
        await cluster.login(node, "town", name) for node, name in zip(cluster.nodes, ("Ann", "Ben"), strict=True)
    ]
    invited = ann.nextEvent("partyInvitation")
    await ben.inviteToParty("Ann")
    party = await ann.answerPartyInvitation((await invited)["id"], True)
    await eventually(lambda: hasMembers(ben, 2))
    await ben.enterQueue("doubles")
    again = await cluster.login(cluster.nodes[0], "town", "Ben", guestToken=ben.guestToken)
    assert (await again.getParty(), (await again.getQueue()).game) == (party, "doubles")
    left = again.nextEvent("queueLeft")
    await ann.leaveQueue()
    assert (await left)["reason"] == "left"


async def hasMembers(client, count):
    return len((await client.getParty()).members) == count


@running
async def test_a_created_game_is_listed_on_another_node_and_filled_from_its_queue(cluster):
    ann, ben = [await cluster.login(node, "town") for node in cluster.nodes]
    await ben.getGames("pair", watch=True)
    seen = []
    ben.on("gamesChanged", lambda news: seen.extend(each["id"] for each in news["games"] if each["isOpen"]))
    room = await ann.createGame("pair", isListed=True, displayName="Sam")
    await eventually(lambda: room.id in seen)
    assert [each.players[0].name for each in await ben.getGames("pair") if each.id == room.id] == ["Sam"]
    await ben.enterQueue("pair")
    await eventually(lambda: ben.room)
    assert ben.room.id == room.id

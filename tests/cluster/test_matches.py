"""The game of docs/reference/matches.md, for players at two nodes, one of which is lost."""

import asyncio
import json

import pytest

from support.cluster import Cluster, eventually, running
from support.pages import writeFiles


@pytest.fixture
def cluster(tmp_path):
    writeFiles("docs/reference/matches.md", tmp_path)
    games = {"sticks": {"players": 4, "extension": {"use": "sticks.py:Sticks"}}}
    (config := tmp_path / "server.yaml").write_text(
        json.dumps({"zones": {"sticks": {"matchmaking": {"games": games}, "parties": True}}})
    )
    with Cluster(tmp_path, config) as nodes:
        yield nodes


async def isParty(*clients):
    parties, keys = [await each.getParty() for each in clients], [each.user.key for each in clients]
    return all(party and [member.key for member in party.members] == keys for party in parties)


@running
async def test_a_match_keeps_strangers_out_and_it_and_a_party_go_on_after_a_failover(cluster):
    near, far = cluster.nodes
    ada, bob, eve = [await cluster.login(node, "sticks") for node in (near, far, far)]
    first, second = await ada.quickJoin("sticks"), await bob.quickJoin("sticks")
    await asyncio.gather(first.setReady(), first.setReady(), second.setReady(), second.setReady())
    await first.call("take", {"count": 3})
    assert (await eve.quickJoin("sticks")).id != first.id

    # Ada leads, Bob shares her durable room, Cy is lost with the node, and Eve is on the other.
    cy = await cluster.login(near, "sticks")
    for member in (bob, cy, eve):
        invited = member.nextEvent("partyInvitation")
        await ada.inviteToParty(member.user.name)
        await member.answerPartyInvitation((await invited)["id"], True)
    await eventually(lambda: isParty(ada, bob, cy, eve))
    await ada.enterQueue("sticks")
    await eventually(eve.getQueue)

    resets = [client.nextEvent("reset") for client in (ada, bob)]
    await asyncio.to_thread(near.kill)
    await asyncio.gather(*resets)
    assert (second.match.phase, second.match.number, second.match.me.number) == ("playing", 1, 1)
    for room, count in ((second, 3), (first, 3), (second, 1)):
        await room.call("take", {"count": count})
    assert second.match.result.me.place == 1
    await asyncio.gather(first.rematch(), second.rematch())
    await eventually(lambda: first.match.number == second.match.number == 2)

    await eventually(lambda: isParty(ada, bob, eve))
    assert [await each.getQueue() for each in (ada, bob, eve)] == [None] * 3
    await ada.kickFromParty(eve.user.name)
    assert await isParty(ada, bob) and await eve.getParty() is None

"""Seats, messages and rules hold when a player's way leads over several nodes."""

import asyncio

import pytest

from support.cluster import Cluster, eventually, readiness, refusalOf, running


@pytest.fixture
def cluster(tmp_path, town):
    with Cluster(tmp_path, town, lease=2) as nodes:
        yield nodes


def collect(client, event):
    heard = []
    client.on(event, heard.append)
    return heard


@running
async def test_a_login_at_another_node_takes_the_seats_over(cluster):
    first = await cluster.register(cluster.nodes[0], "town", "Ada")
    table = await first.quickJoin("pair")
    unasked = cluster.login(cluster.nodes[1], "town", "Ada", password="password", takeOver=False)
    assert await refusalOf(unasked) == "alreadyConnected"
    await first.call("move", {"text": "one"})
    second = await cluster.login(cluster.nodes[1], "town", "Ada", password="password")
    assert (await second.joinMe()).id == table.id
    assert await second.call("move", {"text": "two"}) == 2
    assert (await eventually(lambda: first.closeReason)).code == "replaced"


@running
async def test_a_second_login_replaces_the_first_if_its_node_is_too_old_to_keep_the_seats(cluster):
    first = await cluster.register(cluster.nodes[0], "town", "Ada")
    await first.quickJoin("pair")
    await first.call("forgetRemoteCall", {"address": "town/SharedDoor.expectLogin"})
    second = await cluster.login(cluster.nodes[1], "town", "Ada", password="password")
    assert (second.user.name, second.room) == ("Ada", None)
    assert (await eventually(lambda: first.closeReason)).code == "replaced"


@pytest.mark.parametrize("way", ["direct", "group", "call"])
@running
async def test_a_handler_catches_the_refusals_of_reach_room_but_not_the_move(cluster, way):
    ada, host = [await cluster.login(node, "town") for node in cluster.nodes]
    [den] = await host.call("open", {"name": f"Den {way}"})
    assert await refusalOf(ada.call("reachGuarded", {"room": 2**40, "way": way})) == "caught"
    assert await ada.call("reachGuarded", {"room": den, "way": way}) == cluster.nodes[1].process.pid


@running
async def test_a_match_outlasts_every_node_that_its_client_knew_at_the_login(cluster):
    ada = await cluster.login(cluster.nodes[0], "town", "Ada")
    table = await ada.quickJoin("pair")
    await ada.call("move", {"text": "one"})
    await asyncio.to_thread(cluster.nodes[1].stop)
    news = collect(ada, "cluster")
    newcomer = await asyncio.to_thread(cluster.add)
    await eventually(lambda: readiness(newcomer) == "ready" and news and len(news[-1]["urls"]) == 2)
    cluster.nodes[0].kill()
    await eventually(lambda: ada.status == "reconnecting")
    await eventually(lambda: ada.status == "connected")
    assert (ada.room.id, await ada.call("move", {"text": "two"})) == (table.id, 2)


@running
async def test_every_private_message_reaches_a_user_who_keeps_moving(cluster):
    senders = [await cluster.login(node, "town") for node in cluster.nodes]
    rooms = [(await each.call("open", {"name": f"Room {each.user.id}"}))[0] for each in senders]
    ada, sent = await cluster.login(cluster.nodes[0], "town", "Ada"), []
    heard = collect(ada, "privateMessage")

    async def write(sender):
        for number in range(150):
            await sender.privateMessage("Ada", text := f"{sender.user.id} {number}")
            sent.append(text)
            await asyncio.sleep(0.003)

    writing, moves = asyncio.gather(*map(write, senders)), 0
    while not writing.done():
        await ada.joinRoom(rooms[(moves := moves + 1) % 2])
    await writing
    await eventually(lambda: len(heard) >= len(sent), 5)
    assert (sorted(each["text"] for each in heard), moves > 3) == (sorted(sent), True)


@pytest.mark.parametrize("code", ["roomLocked", "roomFull"])
@running
async def test_a_user_who_moves_is_told_that_the_hall_there_will_not_have_them(cluster, code):
    host = await cluster.login(cluster.nodes[1], "town")
    await host.joinMe()
    await host.call("closeHall", {"isLocked": code == "roomLocked"})
    [den] = await host.call("open", {"name": "Den"})
    ada = await cluster.login(cluster.nodes[0], "town", "Ada")
    await ada.joinMe()
    errors = collect(ada, "error")
    await ada.joinRoom(den, leave=False)
    assert ([room.id for room in ada.rooms.values()], [error.code for error in errors]) == ([den], [code])


@running
async def test_the_queue_keeps_a_block_across_nodes(cluster):
    ada, bob = [
        await cluster.register(node, "town", name) for node, name in zip(cluster.nodes, ("Ada", "Bob"), strict=True)
    ]
    await ada.setBlocked("Bob")
    control = [await cluster.login(cluster.nodes[number % 2], "town") for number in range(3)]
    for each in (ada, bob):
        await each.enterQueue("pair")
    # Their offers go out in the same rounds, or in earlier ones, as those of three who are matched.
    for each in control:
        await each.enterQueue("trio")
    await eventually(lambda: all(each.room for each in control))
    assert (ada.room, bob.room) == (None, None)

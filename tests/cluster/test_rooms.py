"""Rooms on two nodes: lists, look-ups, and moving to them."""

import asyncio
import itertools

import pytest

from support.cluster import Cluster, eventually, refusalOf, running
from support.flash import FlashClient
from support.smartfox2 import SmartFox2Client
from support.sockets import RawClient

numbers = itertools.count()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, town):
    with Cluster(tmp_path_factory.mktemp("rooms"), town, limits={"roomListInterval": 0.02}, lease=10) as running:
        yield running


async def oneOnEach(cluster):
    return [await cluster.login(node, "town", f"Player {next(numbers)}") for node in cluster.nodes]


async def isOn(client, node):
    return await client.call("pid") == node.process.pid


async def listed(client, group, limit=None):
    found, after = [], None
    while True:
        page = await client.getRoomList(group=group, limit=limit, after=after)
        found += page.rooms
        if (after := page.next) is None:
            return found


async def untilListed(client, group, count):
    async def check():
        return rooms if len(rooms := await listed(client, group)) == count else None

    return await eventually(check)


@running
async def test_a_configured_room_exists_once_on_each_node_and_its_name_means_the_near_one(cluster):
    ann, ben = await oneOnEach(cluster)
    walls = await untilListed(ann, "walls", 2)
    assert [wall.name for wall in walls] == ["Wall", "Wall"]
    assert {(await each.joinRoom("Wall")).id for each in (ann, ben)} == {wall.id for wall in walls}
    assert ann.user.id != ben.user.id


@running
async def test_pages_hold_every_room_of_every_node_once_and_in_order(cluster):
    ann, ben = await oneOnEach(cluster)
    made = [
        id for each in (ann, ben) for id in await each.call("open", {"name": "Page", "count": 25, "group": "pages"})
    ]
    assert len(set(made)) == 50
    for each in (ann, ben):
        await untilListed(each, "pages", 50)
        for limit in (1, 7, 25, 50, 200):
            assert [room.id for room in await listed(each, "pages", limit)] == sorted(made)
    for each in (ann, ben):
        for id in made[:25] if each is ann else made[25:]:
            await each.call("close", {"room": id})


@running
async def test_a_watcher_hears_of_another_nodes_room_from_its_making_to_its_end(cluster):
    ann, ben = await oneOnEach(cluster)
    await ann.getRoomList(group="watched", watch=True)
    added = ann.nextEvent("roomListChanged")
    (id,) = await ben.call("open", {"name": "Watched", "group": "watched"})
    assert [room["id"] for room in (await added)["added"]] == [id]
    changed = ann.nextEvent("roomListChanged")
    await ben.joinRoom(id)
    assert [room["userCount"] for room in (await changed)["changed"]] == [1]
    removed = ann.nextEvent("roomListChanged")
    await ben.call("close", {"room": id})
    assert (await removed)["removed"] == [id]


@running
async def test_the_list_that_an_extension_sends_has_the_other_nodes_rooms(cluster):
    ann, _ = await oneOnEach(cluster)

    async def hasBothHalls():
        sent = ann.nextEvent("roomList")
        await ann.call("sendList")
        return [room["name"] for room in (await sent)["rooms"]].count("Hall") == 2

    assert await eventually(hasBothHalls)


@running
async def test_rooms_are_found_by_their_variables_on_every_node(cluster):
    ann, ben = await oneOnEach(cluster)
    ids = []
    for each, level in ((ann, 2), (ben, 2.0), (ben, 3), (ben, True)):
        room = await each.createRoom(f"Found {len(ids)}", maxUsers=1)
        await each.setRoomVariables({"mode": "chess", "level": level}, room=room.id)
        ids.append(room.id)

    async def finds(expected, where, **options):
        return sorted(room.id for room in (await ann.findRooms(where, **options)).rooms) == sorted(expected)

    await eventually(lambda: finds(ids, {"mode": "chess"}))
    assert await finds(ids[:2], {"mode": "chess", "level": 2})
    assert await finds(ids[3:], {"level": True})
    assert await finds([], {"level": 1})
    await ben.joinRoom(ids[1])
    await eventually(lambda: finds(ids[:1], {"mode": "chess", "level": 2}, hasSpace=True))


@running
async def test_joining_another_nodes_room_moves_the_user_without_the_client_noticing(cluster):
    ann, ben = await oneOnEach(cluster)
    user, statuses = ann.user, []
    ann.on("statusChanged", statuses.append)
    hall = await ann.joinMe()
    await ann.setUserVariables({"hat": "red"})
    await ann.getRoomList(group="later", watch=True)
    table = await ben.joinRoom(await ben.call("openTable", {"name": "Moving"}))
    entered = table.nextEvent("userEntered")
    room, count = await asyncio.gather(ann.joinRoom(table.id), ann.call("move", {"text": "right behind"}))
    assert (room.id, room.me.playerId, count, statuses, ann.user) == (table.id, 2, 1, [], user)
    assert (hall.joined, list(ann.rooms)) == (False, [table.id])
    assert (await entered)["variables"] == {"hat": "red"}
    assert await isOn(ann, cluster.nodes[1])
    assert (await room.call("read"))["visits"] == [f"+{ben.user.name}", f"+{user.name}"]
    added = ann.nextEvent("roomListChanged")
    await ben.call("open", {"name": "Later", "group": "later"})
    assert (await added)["added"][0]["name"] == "Later"
    for node in cluster.nodes:
        assert await refusalOf(cluster.login(node, "town", user.name)) == "nameTaken"


@running
async def test_a_refused_join_changes_nothing(cluster):
    ann, ben = await oneOnEach(cluster)
    hall = await ann.joinMe()
    secret = await ben.createRoom("Secret", password="word")
    assert await refusalOf(ann.joinRoom(secret.id, password="guess")) == "wrongPassword"
    await (await ben.joinRoom(secret.id, password="word")).changeRoom(isLocked=True)
    assert await refusalOf(ann.joinRoom(secret.id, password="word")) == "roomLocked"
    tiny = await ben.joinRoom((await ben.createRoom("Tiny", maxUsers=1)).id)
    assert await refusalOf(ann.joinRoom("tiny")) == "roomFull"
    assert await refusalOf(ann.joinRoom(tiny.id, asSpectator=True)) == "notGameRoom"
    await ann.setUserVariables({"isMuddy": True})
    assert await refusalOf(ann.joinRoom(await ben.call("openTable", {"name": "Clean"}))) == "muddy"
    assert await eventually(lambda: isMissing(ann, 10**9))
    assert hall.joined
    assert await isOn(ann, cluster.nodes[0])


async def isMissing(client, room):
    return await refusalOf(client.joinRoom(room)) == "noSuchRoom"


@running
async def test_a_crowd_from_both_nodes_never_overfills_a_room(cluster):
    crowd = [each for _ in range(8) for each in await oneOnEach(cluster)]
    room = await crowd[0].createRoom("Wanted", maxUsers=5, isGame=True)
    await crowd[1].joinRoom(room.id)
    outcomes = await asyncio.gather(*[refusalOf(each.joinRoom(room.id)) for each in crowd[2:]])
    assert (outcomes.count(None), outcomes.count("roomFull")) == (4, 10)
    assert sorted(each.room.me.playerId for each in crowd if each.room) == [1, 2, 3, 4, 5]


@running
async def test_a_user_keeps_a_configured_room_by_its_twin_and_is_not_made_to_lose_any_other(cluster):
    ann, ben = await oneOnEach(cluster)
    (near,), (far,) = await ann.call("open", {"name": "Near"}), await ben.call("open", {"name": "Far"})
    await ann.joinMe()
    await ann.joinRoom(near, leave=False)
    assert await refusalOf(ann.joinRoom(far, leave=False)) == "roomElsewhere"
    await ann.joinRoom(far)
    assert list(ann.rooms) == [(await ben.joinMe()).id, far]


@running
async def test_an_extension_finds_calls_and_sends_users_to_another_nodes_room(cluster):
    ann, ben = await oneOnEach(cluster)
    info = await ben.createRoom("Lobbied", isGame=True, maxUsers=3, group="lobbied", extension="table")
    await (await ben.joinRoom(info.id)).call("move", {"text": "one"})

    async def isShown():
        return await ann.call("find", {"group": "lobbied", "hasSpace": True}) == [[info.id, False, [ben.user.name]]]

    await eventually(isShown)
    assert await ann.call("ask", {"room": info.id}) == await ben.call("ask", {"room": info.id}) == 10
    assert await ann.call("transfer", {"room": info.id}) == "sent"
    assert ann.room.id == info.id
    cid, _ = await oneOnEach(cluster)
    await cid.joinMe()
    assert await cid.call("reach", {"room": info.id}) == cluster.nodes[1].process.pid
    assert [room.name for room in cid.rooms.values()] == ["Hall", "Lobbied"]


def beginMove(cluster, name):
    near, far = (RawClient(node).join(f"{name} {node.port}", "town") for node in cluster.nodes)
    room = far.request("createRoom", {"name": name, "maxUsers": 1})["ok"]["id"]
    near.send("joinRoom", {"room": room})
    return near, far, room, near.readUntil(lambda message: message.get("event") == "transfer")["data"]


def test_a_ticket_holds_the_seat_and_works_once(cluster):
    _, far, room, transfer = beginMove(cluster, "Ticketed")
    assert transfer["url"] == cluster.nodes[1].wsUrl
    assert far.request("joinRoom", {"room": room})["error"]["code"] == "roomFull"
    first, second, third = (RawClient(cluster.nodes[1]) for _ in range(3))
    forged = transfer["ticket"][:-4] + "AAAA"
    assert third.request("resume", {"resumeToken": forged, "seen": 0})["error"]["code"] == "noSession"
    assert first.request("resume", {"resumeToken": transfer["ticket"], "seen": 0})["ok"]["reset"] is False
    assert second.request("resume", {"resumeToken": transfer["ticket"], "seen": 0})["error"]["code"] == "noSession"
    assert first.readUntil(lambda message: message.get("re") == 3)["ok"]["userCount"] == 1


def test_a_client_that_missed_its_ticket_is_given_it_again(cluster):
    near, _, room, transfer = beginMove(cluster, "Missed")
    again = RawClient(cluster.nodes[0])
    again.send("resume", {"resumeToken": near.login["resumeToken"], "seen": 3})
    assert again.readUntil(lambda message: True)["data"] == transfer
    there = RawClient(cluster.nodes[1])
    assert there.request("resume", {"resumeToken": transfer["ticket"]})["ok"]["reset"] is True
    assert there.readUntil(lambda message: message.get("event") == "roomJoined")["room"] == room


def test_any_node_knows_where_a_session_is(cluster):
    client = RawClient(cluster.nodes[0]).join("Wanderer", "town")
    assert client.login["cluster"] == {"urls": [node.wsUrl for node in cluster.nodes], "lease": 10}
    # A round trip through the directory, so that the login is in it.
    assert "ok" in RawClient(cluster.nodes[1]).join("Caller", "town").request(
        "privateMessage", {"to": "Wanderer", "text": "hi"}
    )
    other = RawClient(cluster.nodes[1])
    other.send("resume", {"resumeToken": client.login["resumeToken"]})
    assert other.readUntil(lambda message: True)["data"] == {"url": cluster.nodes[0].wsUrl, "ticket": None}


@running
async def test_moves_in_a_room_do_not_touch_redis(cluster):
    ann, ben = await oneOnEach(cluster)
    table = await ben.joinRoom(await ben.call("openTable", {"name": "Quiet"}))
    await ann.joinRoom(table.id)
    with cluster.redis.client.monitor() as monitor:
        for number in range(20):
            await (ann, ben)[number % 2].call("move", {"text": "secretMove"})
        await ann.publicMessage("secretChat")
        await ann.privateMessage(ben.user.name, "secretNote")
        cluster.redis.client.echo("end")
        seen = list(itertools.takewhile(lambda each: each["command"] != "ECHO end", monitor.listen()))
    assert not [each for each in seen if "secret" in each["command"]]


@running
async def test_a_smartfox_client_stays_on_its_node_and_is_reached_there(cluster):
    _, ben = await oneOnEach(cluster)
    old = FlashClient(cluster.nodes[0]).enter("Flash", zone="town")
    (far,) = await ben.call("open", {"name": "Out of reach"})
    assert "on another node" in old.join(far, answer="joinKO")
    await ben.privateMessage("Flash", "over here")
    assert "over here" in old.next("prvMsg")
    await ben.joinRoom(old.rooms["Hall"])
    assert ben.user.name in old.next("uER")
    assert "Out of reach" not in old.rooms
    assert old.ask("getRmList", answer="rmList").count("Hall") == 1
    old.carrier.close()


@running
async def test_a_smartfox_2x_client_has_a_buddy_on_another_node_and_invites_them(cluster):
    _, far = [
        await cluster.register(node, "town", name)
        for node, name in zip(cluster.nodes, ("Near2X", "Far2X"), strict=True)
    ]
    with SmartFox2Client(cluster.nodes[0].smartfox2Port) as old:
        old.login("town", "Near2X", p={"password": "password"})
        old.ask(200)
        id, name, *_ = old.ask(201, bn="Far2X")["bn"]
        assert (name, id > 0) == ("Far2X", True)
        heard, invited = far.nextEvent("privateMessage"), far.nextEvent("invitation")
        old.ask(7, t=5, rc=id, m="hello")
        assert (await heard)["text"] == "hello"
        old.send(302, n="For two", gip=False, ginp=[id], ip={"stake": 5})
        await far.answerInvitation((await invited)["id"], accept=True)
        assert (old.take(301)["ri"], old.take(1000)["u"][1]) == (0, "Far2X")
        old.send(26)


@running
async def test_a_user_who_is_away_is_not_moved_and_keeps_their_session(cluster):
    near, far = await oneOnEach(cluster)
    (room,) = await far.call("open", {"name": "Not for the absent"})
    await near.joinMe()
    absent, away = RawClient(cluster.nodes[0]).join("Absent", "town"), near.nextEvent("userAway")
    absent.drop()
    await away
    assert await refusalOf(near.call("sendTo", {"name": "Absent", "room": room})) == "unavailable"
    assert "ok" in RawClient(cluster.nodes[0]).request("resume", {"resumeToken": absent.login["resumeToken"]})


@running
async def test_a_client_pays_for_the_variables_that_its_lists_make_redis_send(cluster):
    near, far = await oneOnEach(cluster)
    for room in await far.call("open", {"name": "Heavy", "count": 20, "group": "heavy"}):
        await far.joinRoom(room)
        await far.setRoomVariables({"load": "x" * 8000}, room=room, isPersistent=True)
    assert "busy" in await asyncio.gather(*[refusalOf(near.getRoomList(group="heavy")) for _ in range(200)])


@running
async def test_deserted_rooms_of_another_node_hide_no_game_however_many_they_are(cluster):
    near, far = await oneOnEach(cluster)
    room = await far.joinRoom(await far.call("litter", {"count": 1001}))

    async def isListed():
        return [each.id for each in await near.getGames("trio")] == [room.id]

    await eventually(isListed)

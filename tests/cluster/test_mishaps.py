"""Failures and deploys that come at an awkward moment."""

import asyncio
import json
import signal
import subprocess
import time

import psycopg
import pytest

from support.cluster import Cluster, eventually, readiness, running
from support.processes import ServerProcess
from support.sockets import RawClient
from support.watching import watchedList


@pytest.fixture
def cluster(tmp_path, town, request):
    with Cluster(tmp_path, town, **({"lease": 2} | getattr(request, "param", {}))) as running:
        yield running


def having(**options):
    return pytest.mark.parametrize("cluster", [options], indirect=True, ids=[""])


async def seatedAtTable(cluster, node):
    client = await cluster.login(node, "town")
    await client.joinRoom(await client.call("openTable", {"name": "Table"}))
    assert await client.call("move", {"text": "first"}) == 1
    return client


def test_the_players_of_a_node_that_is_cut_off_from_the_store_go_on_elsewhere(tmp_path, town, postgres):
    store = postgres.newDatabase()

    @running
    async def play(cluster):
        keys = json.loads(cluster.config.read_text()) | {"store": store.replace("//reynard@", "//islander@")}
        (config := cluster.folder / "island.yaml").write_text(json.dumps(keys))
        cluster.nodes.append(island := ServerProcess(config, "--data", cluster.data, cwd=cluster.folder))
        ann = await seatedAtTable(cluster, island)
        reset = ann.nextEvent("reset")
        admin.execute("ALTER ROLE islander NOLOGIN")
        admin.execute("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'islander'")
        await asyncio.wait_for(reset, 15)
        assert await ann.call("move", {"text": "second"}) == 2

    with psycopg.connect(store, autocommit=True) as admin, Cluster(tmp_path, town, 1, store, lease=2) as cluster:
        admin.execute("CREATE ROLE islander SUPERUSER LOGIN")
        play(cluster)


@running
async def test_a_node_that_starts_right_after_a_crash_carries_on_its_configured_room(cluster):
    crashing = cluster.nodes[0]
    ann = await cluster.login(crashing, "town")
    await (await ann.joinRoom("Wall")).call("move", {"text": "mural"})
    reset = ann.nextEvent("reset")
    crashing.kill()
    await asyncio.to_thread(crashing.start)
    wall = await (await cluster.login(crashing, "town")).joinRoom("Wall")
    assert (await wall.call("read"))["moves"] == ["mural"]
    await reset
    assert (ann.room.id, ann.room.name) == (wall.id, "Wall")


@pytest.mark.parametrize("way", ["adoption", "move"])
@running
async def test_a_bot_does_not_keep_a_namesake_out_of_its_node(cluster, way):
    home, other = cluster.nodes
    host = await cluster.login(other, "town")
    await host.joinRoom("Hall")
    table, bot = await host.call("openTable", {"name": "Far"}), await host.call("hire", {"name": "ANN"})
    ann = await cluster.login(home, "town", "Ann")
    await ann.joinRoom(table if way == "move" else await ann.call("openTable", {"name": "Near"}))
    if way == "adoption":
        reset = ann.nextEvent("reset")
        home.kill()
        await reset
    assert await ann.call("move", {"text": "here"}) == 1
    assert await ann.call("pid") == other.process.pid
    assert [await host.call("whoIs", {"name": each}) for each in ("ann", bot)] == [ann.user.id, bot]
    await host.call("dismiss", {"bot": bot})
    assert [await host.call("whoIs", {"name": each}) for each in ("ann", bot)] == [ann.user.id, None]


@having(lease=10, requestTimeout=10)
def test_a_node_that_is_stopping_waits_for_a_user_who_has_its_ticket(cluster):
    staying, leaving = cluster.nodes
    table = RawClient(leaving).join("Host", "town").request("call", {"name": "Table"}, cmd="openTable")["ok"]
    ann = RawClient(staying).join("Ann", "town")
    ann.send("joinRoom", {"room": table})
    ticket = ann.readUntil(lambda message: message.get("event") == "transfer")["data"]["ticket"]
    leaving.process.send_signal(signal.SIGTERM)
    with pytest.raises(subprocess.TimeoutExpired):
        leaving.process.wait(0.5)
    token = RawClient(leaving).request("resume", {"resumeToken": ticket, "seen": 0})["ok"]["resumeToken"]
    staying.waitFor(r"Adopted \d+ rooms", timeout=15)
    assert RawClient(staying).request("resume", {"resumeToken": token})["ok"]["rooms"] == [table]


@having(drainTime=60)
@running
async def test_a_session_outlasts_a_spell_in_which_no_node_adopts(cluster):
    first, last = cluster.nodes
    ann = await seatedAtTable(cluster, first)
    reset = ann.nextEvent("reset")
    for node in cluster.nodes:
        node.process.send_signal(signal.SIGTERM)
        await eventually(lambda: readiness(node) == "draining")  # noqa: B023
    assert await asyncio.to_thread(first.stop) == 0
    # For longer than an adoption takes.
    until = time.monotonic() + 1.5
    while time.monotonic() < until:
        answer = await asyncio.to_thread(RawClient(last).request, "resume", {"resumeToken": "A" * 48})
        assert answer["error"]["code"] == "unavailable"
        await asyncio.sleep(0.1)
    await asyncio.to_thread(first.start)
    await reset
    assert await ann.call("move", {"text": "second"}) == 2


@having(lease=10)
@running
async def test_an_adopted_room_is_listed_again_after_redis_has_come_back_with_a_snapshot(cluster):
    leaving, staying = cluster.nodes
    table = await (await cluster.login(leaving, "town")).call("openTable", {"name": "Table"})

    def isListedUnder(node):
        owner = node.waitFor(r"This is the node (\w+)")[1]
        return cluster.redis.client.sismember(f"reynard:0:owned:{owner}", f"town/room/{table}")

    await eventually(lambda: isListedUnder(leaving))
    cluster.redis.client.save()
    assert await asyncio.to_thread(leaving.stop) == 0
    await eventually(lambda: isListedUnder(staying))
    cluster.redis.stop()
    cluster.redis.start()
    await eventually(lambda: isListedUnder(staying), 15)


@having(size=1)
@running
async def test_rooms_that_come_and_go_while_redis_is_down_are_not_kept(cluster):
    ann = await cluster.login(cluster.nodes[0], "town")
    cluster.redis.stop()
    await eventually(lambda: readiness(cluster.nodes[0]) == "degraded")
    for room in await ann.call("open", {"name": "Brief", "count": 50, "group": "brief"}):
        await ann.call("close", {"room": room})
    assert await ann.call("countInMemory", {"group": "brief"}) < 5
    cluster.redis.start()


@having(size=1)
@running
async def test_players_follow_a_configured_room_to_a_new_node_and_it_is_carried_on_once_they_have_left(cluster):
    (leaving,) = cluster.nodes
    ann = await cluster.login(leaving, "town")
    await (await ann.joinRoom("Wall")).call("move", {"text": "mural"})
    reset = ann.nextEvent("reset")
    await asyncio.to_thread(cluster.add)
    assert await asyncio.to_thread(leaving.stop) == 0
    await asyncio.wait_for(reset, 15)
    assert ann.room.name == "Wall (2)"
    await ann.leaveRoom()
    await asyncio.to_thread(leaving.start)
    wall = await (await cluster.login(leaving, "town")).joinRoom("Wall")
    assert (await wall.call("read"))["moves"] == ["mural"]


@running
async def test_a_node_that_starts_takes_a_configured_room_back_with_those_inside(cluster):
    leaving, _ = cluster.nodes
    ann = await cluster.login(leaving, "town", "Ann")
    wall = await ann.joinRoom("Wall")
    await wall.call("move", {"text": "mural"})
    for change, name in ((leaving.stop, "Wall (2)"), (leaving.start, "Wall")):
        reset = ann.nextEvent("reset")
        await asyncio.to_thread(change)
        await reset
        assert (wall.joined, wall.name) == (True, name)
    await (await cluster.login(leaving, "town", "Ben")).joinRoom("Wall")
    assert await wall.call("read") == {"moves": ["mural"], "visits": ["+Ann", "+Ben"]}


def test_a_session_that_its_node_had_no_time_to_enter_in_the_directory_is_not_denied(cluster):
    crashing, other = cluster.nodes

    def resume(token):
        client = RawClient(other)
        client.send("resume", {"resumeToken": token})
        return client.readUntil(lambda message: True)

    asyncio.run(eventually(lambda: resume("A" * 48)["error"]["code"] == "noSession"))
    ann = RawClient(crashing).join("Ann", "town")
    room = ann.request("joinRoom", {"room": "Wall"})["ok"]["id"]
    crashing.kill()
    cluster.redis.client.delete("reynard:0:aliases")

    def verdict():
        answer = resume(ann.login["resumeToken"])
        return answer.get("error", {}).get("code") != "unavailable" and answer

    assert asyncio.run(eventually(verdict)).get("ok", {}).get("rooms") == [room]


async def untilEntered(cluster, room):
    await eventually(lambda: cluster.redis.client.hexists("reynard:0:entries", f"town/room/{room}"))


@having(lease=10)
@pytest.mark.parametrize("isAllWatched", [False, True])
@running
async def test_watchers_catch_up_with_what_their_node_has_missed_while_not_subscribed(cluster, isAllWatched):
    deaf, other = cluster.nodes
    ann, ben, cal = [await cluster.login(node, "town") for node in (deaf, other, other)]
    ids = {name: (await ben.call("open", {"name": name, "group": "news"}))[0] for name in ("Kept", "Busy", "Paged")}
    await untilEntered(cluster, ids["Paged"])
    shown = await watchedList(ann, "news")
    (ids["Heard"],) = await ben.call("open", {"name": "Heard", "group": "news"})
    await eventually(lambda: shown() == dict.fromkeys(ids, 0))
    everything = await watchedList(await cluster.login(deaf, "town"), None) if isAllWatched else None

    cluster.pause(deaf)
    cluster.redis.client.client_kill_filter(_type="pubsub")
    for name in ("Paged", "Heard"):
        await ben.call("close", {"room": ids[name]})
    await cal.joinRoom(ids["Busy"])
    await ben.call("open", {"name": "Unrelated", "group": "other"})
    (last,) = await ben.call("open", {"name": "New", "group": "news"})
    await untilEntered(cluster, last)
    cluster.proceed(deaf)

    await eventually(lambda: shown() == {"Kept": 0, "Busy": 1, "New": 0}, 10)
    if everything:
        listed = {room.name for room in (await ann.getRoomList()).rooms}
        await eventually(lambda: everything().keys() == listed, 10)


@having(lease=10)
@running
async def test_a_watcher_who_moves_just_after_a_break_catches_up_first(cluster):
    deaf = cluster.nodes[0]
    ann, ben = [await cluster.login(node, "town") for node in cluster.nodes]
    (goal,) = await ben.call("open", {"name": "Goal"})
    shown = await watchedList(ann, "news")
    cluster.pause(deaf)
    cluster.redis.client.client_kill_filter(_type="pubsub")
    await untilEntered(cluster, (await ben.call("open", {"name": "Missed", "group": "news"}))[0])
    cluster.proceed(deaf)
    deaf.waitFor("Redis works again")
    await eventually(lambda: ann.joinRoom(goal))
    await eventually(lambda: shown() == {"Missed": 0}, 10)


@running
async def test_watchers_lose_the_rooms_of_a_node_that_has_died_along_with_the_directory(cluster):
    staying, dying = cluster.nodes
    ann, ben = await cluster.login(staying, "town"), await cluster.login(dying, "town")
    await ann.call("open", {"name": "Near", "group": "news"})
    await ben.call("open", {"name": "Far", "group": "news"})
    shown = await watchedList(ann, "news")
    await eventually(lambda: shown().keys() == {"Near", "Far"})
    dying.kill()
    cluster.redis.client.flushall()
    await eventually(lambda: shown().keys() == {"Near"}, 10)

"""Three nodes play rated games while one is killed or paused, Redis restarts, or all are replaced."""

import asyncio
import itertools
import time
from contextlib import asynccontextmanager

import pytest

from reynard.client import Refusal
from support.cluster import Cluster, eventually, readiness, refusalOf, running
from support.sockets import RawClient

TABLES = 6
PROMISED_SECONDS = 15


@pytest.fixture
def cluster(tmp_path, town, postgres):
    """With the default lease."""
    with Cluster(tmp_path, town, size=3, store=postgres.newDatabase(), lease=10) as running:
        yield running


class Player:
    """Moves without pause, and remembers what the server has said of each move. One in five is a rated match."""

    def __init__(self, client):
        self.client = client
        self.acknowledged, self.refused = {}, set()
        self.times = [time.monotonic()]
        self.isPlaying = True

    async def play(self):
        for number in itertools.takewhile(lambda _: self.isPlaying, itertools.count()):
            text = f"{self.client.user.name} {number}{'' if number % 5 else '!'}"
            try:
                self.acknowledged[text] = await self.client.call("move", {"text": text})
                self.times.append(time.monotonic())
            except Refusal as refusal:
                assert refusal.code in ("outcomeUnknown", "storeUnavailable"), refusal
                if refusal.code == "storeUnavailable" and "may or may not" not in refusal.message:
                    self.refused.add(text)
            await asyncio.sleep(0.03)


class Games:
    def __init__(self, cluster, tables):
        self._cluster, self.tables = cluster, tables
        self.players = [player for pair in tables.values() for player in pair]

    async def untilAllMove(self):
        counts = [len(player.times) for player in self.players]
        await eventually(
            lambda: all(len(each.times) > count + 3 for each, count in zip(self.players, counts, strict=True))
        )

    async def audit(self, nodes):
        for pair in self.tables.values():
            notes = await pair[0].client.call("read")
            moves = notes["moves"]
            assert len(set(moves)) == len(moves)
            assert notes["visits"] == [f"+{player.client.user.name}" for player in pair]
            for player in pair:
                assert {text: moves.index(text) + 1 for text in player.acknowledged} == player.acknowledged
                assert not player.refused.intersection(moves)
                assert max(after - before for before, after in itertools.pairwise(player.times)) < PROMISED_SECONDS
                await eventually(lambda: hasPlayed(player, sum(text.endswith("!") for text in moves)))  # noqa: B023
        lookouts = [await self._cluster.login(node, "town") for node in nodes]

        async def allSeeEveryTable():
            views = [await each.call("find", {"group": "tables"}) for each in lookouts]
            return views if all(len(view) == TABLES for view in views) else None

        owned = [id for view in await eventually(allSeeEveryTable) for id, isLocal, _ in view if isLocal]
        assert sorted(owned) == sorted(self.tables)


async def hasPlayed(player, matches):
    rated = (await player.client.getRating()).matches
    assert rated <= matches
    return rated == matches


@asynccontextmanager
async def playing(cluster):
    """Each node has two tables, whose second players have come in through another node."""
    tables = {}
    for number in range(TABLES):
        pair = [
            await cluster.register(cluster.nodes[(number + seat) % 3], "town", f"P{number}{seat}") for seat in (0, 1)
        ]
        id = await pair[0].call("openTable", {"name": f"Table {number // 3}"})
        tables[id] = [Player(client) for client in pair if await client.joinRoom(id)]
    games = Games(cluster, tables)
    async with asyncio.TaskGroup() as group:
        for player in games.players:
            group.create_task(player.play())
        await games.untilAllMove()
        yield games
        await games.untilAllMove()
        for player in games.players:
            player.isPlaying = False


@running
async def test_a_killed_nodes_games_go_on_elsewhere_and_its_other_rooms_and_names_are_freed(cluster):
    victim, *others = cluster.nodes
    doomed, watcher = (
        await cluster.login(victim, "town", "Doomed"),
        await cluster.register(others[0], "town", "Watcher"),
    )
    friend = await cluster.register(victim, "town", "Friend")
    await watcher.addFriend("Friend")
    (passing,) = await doomed.call("open", {"name": "Passing", "group": "passing"})
    await watcher.getRoomList(group="passing", watch=True)
    async with playing(cluster) as games:
        gone = watcher.nextEvent("roomListChanged", where=lambda news: news["removed"])
        offline = watcher.nextEvent("friendChanged", where=lambda friend: not friend["isOnline"])
        victim.kill()
        assert await refusalOf(watcher.joinRoom(passing)) == "unavailable"
        assert (await gone)["removed"] == [passing]
    await games.audit(others)
    assert (await offline)["key"] == (friend.user or await watcher.finger(name="Friend")).key
    assert (await cluster.login(others[1], "town", "Doomed")).user.name == "Doomed"


@running
async def test_a_paused_node_acknowledges_nothing_once_it_continues_and_then_serves_again(cluster):
    victim = cluster.nodes[0]
    loyal = RawClient(victim).join("Loyal", "town")
    room = loyal.request("call", {"name": "Left behind"}, cmd="openTable")["ok"]
    assert "ok" in loyal.request("joinRoom", {"room": room})
    async with playing(cluster) as games:
        cluster.pause(victim)
        heard, mark = len(loyal.received), len(victim.output)
        loyal.send("call", cmd="read")
        loyal.send("call", {"text": "too late"}, cmd="move")
        await games.untilAllMove()
        cluster.proceed(victim)
        await asyncio.to_thread(victim.waitFor, "lost its lease(?s:.*)Reynard is ready", mark)
    loyal.readToEnd()
    assert [message for message in loyal.received[heard:] if "ok" in message or "msg" in message] == []
    visitor = await cluster.login(cluster.nodes[1], "town")
    assert (await (await visitor.joinRoom(room)).call("read"))["moves"] == []
    await visitor.call("close", {"room": room})
    victim.wsUrl = victim.waitFor(r"(?s:.*)This is the node \w+, at (\S+)")[1]
    await games.audit(cluster.nodes)


@running
async def test_games_go_on_without_redis_and_everything_returns_after_its_restart_or_flush(cluster):
    first, second, _ = cluster.nodes
    ann, ben = await cluster.login(first, "town", "Ann"), await cluster.login(second, "town", "Ben")
    await ann.getRoomList(group="news", watch=True)
    (outdated,) = await ben.call("open", {"name": "Outdated", "group": "news"})
    async with playing(cluster) as games:
        cluster.redis.client.save()
        cluster.redis.stop()
        await eventually(lambda: all(readiness(node) == "degraded" for node in cluster.nodes))
        await games.untilAllMove()
        assert len((await ann.getRoomList(group="tables")).rooms) == TABLES // 3
        assert await refusalOf(ann.privateMessage("Ben", "hello")) == "unavailable"
        assert await refusalOf(cluster.login(first, "town", "Ben")) == "unavailable"
        assert await (await cluster.login(first, "town")).joinMe()
        await ben.call("close", {"room": outdated})
        removed = ann.nextEvent("roomListChanged", where=lambda news: outdated in news["removed"])
        cluster.redis.start()
        await removed
        for name in ("After the restart", "After the flush"):
            await eventually(lambda: all(readiness(node) == "ready" for node in cluster.nodes))
            assert await refusalOf(cluster.login(first, "town", "Ben")) in ("nameTaken", "unavailable")
            added = ann.nextEvent("roomListChanged", where=lambda news: name in str(news["added"]))  # noqa: B023
            await ben.call("open", {"name": name, "group": "news"})
            await added
            await eventually(lambda: listsEveryTable(ann))
            cluster.redis.client.flushall()
    await games.audit(cluster.nodes)
    assert [room.name for room in (await ann.getRoomList(group="news")).rooms] == [
        "After the restart",
        "After the flush",
    ]


async def listsEveryTable(client):
    return len((await client.getRoomList(group="tables")).rooms) == TABLES


@running
async def test_a_rolling_restart_ends_no_match_and_no_session(cluster):
    idler, painter = [await cluster.login(cluster.nodes[0], "town", name) for name in ("Idler", "Painter")]
    statuses = []
    idler.on("statusChanged", statuses.append)
    await idler.joinMe()
    await (await painter.joinRoom("Wall")).call("move", {"text": "mural"})
    async with playing(cluster) as games:
        for node in cluster.nodes:
            assert await asyncio.to_thread(node.stop) == 0
            await asyncio.to_thread(node.start)
            await games.untilAllMove()
    await games.audit(cluster.nodes)
    assert (statuses, idler.room.name) == ([], "Hall")
    assert (await painter.call("read"))["moves"] == ["mural"]

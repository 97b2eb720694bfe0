"""A node beside a single server under the same painting, and what a join costs Redis as the rooms grow."""

import asyncio
import random
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from reynard.client import Client, connect
from support.processes import ServerProcess
from support.redis import RedisServer

from . import server
from .benchmark import BenchmarkError, Figure, Options, quotient
from .painting import measurePainting
from .server import runningServer

_LOBBY = {"use": f"{Path(__file__).with_name('games') / 'estate.py'}:Estate"}
# The node that a user has left looks once more, when their ticket has run out.
_TICKET_SECONDS = 8.5
_SHARES = ("Server CPU", "Generator CPU", "Other CPU")


@contextmanager
def _redis() -> Iterator[RedisServer]:
    if shutil.which("redis-server") is None:
        raise BenchmarkError("This needs redis-server.")
    with tempfile.TemporaryDirectory(prefix="reynard-bench-") as folder, RedisServer(folder) as redis:
        yield redis


def run(options: Options) -> list[Figure]:
    figures = []
    for label, clients, roomSize, rate in (("Small rooms", 1000, 4, 5), ("Big rooms", 500, 50, 2)):
        load = options.clients or clients, roomSize, rate, options.seconds
        single = measurePainting(*load)
        with _redis() as redis:
            node = measurePainting(*load, config={"cluster": {"redis": redis.url}})
        figures += [
            Figure(f"{label}: a single server's CPU per delivery", single[0].value, "µs"),
            Figure(f"{label}: a node's CPU per delivery", node[0].value, "µs"),
            Figure(f"{label}: node / single server", quotient(node[0].value, single[0].value), "", warnAbove=1.1),
        ]
    return [*figures, *_measureJoins(options), *(figure for figure in node if figure.label in _SHARES)]


def _measureJoins(options: Options) -> list[Figure]:
    fewest, joins = options.clients or 1000, max(4, round(20 * options.seconds))
    with _redis() as redis:
        config = {"cluster": {"redis": redis.url}, "zones": {"test": {"extensions": {"lobby": _LOBBY}}}}
        with runningServer(config) as first:
            second = ServerProcess(*first.arguments, cwd=first.folder, program=server.PROGRAM)
            try:
                return asyncio.run(_joinAround(redis, [first, second], (fewest, 10 * fewest), joins))
            finally:
                second.stop()


async def _joinAround(redis: RedisServer, nodes: list, sizes: tuple[int, int], joins: int) -> list[Figure]:
    builders = [await connect(node.wsUrl) for node in nodes]
    walker, rooms, figures, choose = await connect(nodes[0].wsUrl), ([], []), [], random.Random(1).choice
    for client in (*builders, walker):
        await client.login("test")
    for size in sizes:
        for builder, own in zip(builders, rooms, strict=True):
            own += await builder.call("build", {"count": max(2, size // 2) - len(own)})
            while not (await walker.getRoomList(after=own[-1] - 1)).rooms[:1]:
                await asyncio.sleep(0.05)
        await asyncio.sleep(0.5)
        for label, sides in (("on the node", (0,)), ("to another node", (1, 0))):
            await _join(walker, rooms[0], choose)
            before = _Cost(redis)
            for number in range(joins // 2 * 2):
                await _join(walker, rooms[sides[number % len(sides)]], choose)
            if len(sides) > 1:
                await asyncio.sleep(min(_TICKET_SECONDS, joins / 10))
            commands, seconds = (total / (joins // 2 * 2) for total in _Cost(redis).since(before))
            figures += [
                Figure(f"{size:,} rooms: Redis commands per join {label}", commands, ""),
                Figure(f"{size:,} rooms: Redis CPU per join {label}", 1e6 * seconds, "µs"),
            ]
    figures.append(await _crowdAround(redis, nodes[0], rooms, choose, joins))
    memory = redis.client.memory_stats()["dataset.bytes"] / sum(map(len, rooms))
    for client in (*builders, walker):
        await client.close()
    return [*figures, Figure("Redis memory per room", memory, "bytes")]


async def _crowdAround(redis: RedisServer, node, rooms: tuple[list[int], ...], choose, joins: int) -> Figure:
    """Many at once, as on a busy cluster, where joins share writes and the heartbeats count for little."""

    async def walk(walker: Client, own: int) -> None:
        for number in range(joins // 2):
            await walker.joinRoom(choose(rooms[(number + 1) % 2][own :: len(crowd)]))

    crowd = [await connect(node.wsUrl) for _ in range(min(20, len(rooms[0])))]
    for walker in crowd:
        await walker.login("test")
    before = _Cost(redis)
    await asyncio.gather(*map(walk, crowd, range(len(crowd))))
    seconds = _Cost(redis).since(before)[1]
    await asyncio.gather(*[walker.close() for walker in crowd])
    return Figure("A crowd: Redis CPU per join to another node", 1e6 * seconds / (joins // 2 * len(crowd)), "µs")


async def _join(walker: Client, rooms: list[int], choose) -> None:
    while (id := choose(rooms)) in walker.rooms:
        pass
    await walker.joinRoom(id)
    # Alone, so that no two joins share a write to the directory.
    await asyncio.sleep(0.04)


class _Cost:
    """Commands count those inside scripts too, and the nodes' heartbeats."""

    def __init__(self, redis: RedisServer) -> None:
        stats = redis.client.info("commandstats")
        self.commands = sum(each["calls"] for name, each in stats.items() if name != "cmdstat_info")
        cpu = redis.client.info("cpu")
        self.seconds = cpu["used_cpu_sys"] + cpu["used_cpu_user"]

    def since(self, earlier: "_Cost") -> tuple[int, float]:
        return self.commands - earlier.commands, self.seconds - earlier.seconds

"""Durable rooms read ranks from a score board of a million players on SQLite, and submit to it."""

import asyncio
import random
import tempfile
from collections.abc import Callable
from pathlib import Path
from time import perf_counter

from reynard.store.location import makeStore
from support.scoreboards import fillBoard

from .benchmark import BenchmarkError, Figure, Options, percentile
from .generator import loadGenerator
from .native import askAll
from .seating import roomOf, seat
from .server import runningServer
from .usage import CpuUse

_ROOMS = 50


def run(options: Options) -> list[Figure]:
    chance, count = random.Random(0), options.clients or 1_000_000
    # Half of the players share one score.
    scores = {f"g{chance.getrandbits(64):016x}": chance.randrange(10**6) * (at % 2) for at in range(count)}
    keys, rooms = list(scores), {f"Room{at}": roomOf("scorer.py:Scorer") for at in range(min(_ROOMS, count))}

    def submission(client: object) -> dict[str, object]:
        key, score = chance.choice(keys), chance.randrange(10**6)
        scores[key] = score
        return {"key": key, "score": score}

    def timed(step: Callable[[], object]) -> list[float]:
        times, end = [], perf_counter() + options.seconds / 4
        while (began := perf_counter()) < end or not times:
            step()
            times.append(1e3 * (perf_counter() - began))
        return times

    with tempfile.TemporaryDirectory(prefix="reynard-bench-") as folder:
        asyncio.run(_fill(url := f"sqlite:///{folder}/store.sqlite", scores))
        size = sum(path.stat().st_size for path in Path(folder).iterdir())
        zone = {"scores": {"boards": {"default": {"combine": "latest"}}}, "rooms": rooms}
        config = {"store": url, "limits": {"maxMessagesPerSecond": 10**6}, "zones": {"bench": zone}}
        with runningServer(config) as server, loadGenerator(server.port) as generator:
            clients = [client for [client] in seat(generator, list(rooms), 1)]

            def rank(key: str) -> int:
                return askAll(generator, clients[:1], "call", lambda _: {"key": key}, cmd="rank")[clients[0]][-1]["ok"]

            def submit(senders: list) -> None:
                askAll(generator, senders, "call", submission, cmd="submit")

            ranks = timed(lambda: rank(chance.choice(keys)))
            submissions = timed(lambda: submit(clients[:1]))
            both = timed(lambda: (submit(clients[:1]), rank(chance.choice(keys))))
            before, began = CpuUse.soFar(server.process.pid), perf_counter()
            sent = len(clients) * len(timed(lambda: submit(clients)))
            # This waits until all of them are ranked.
            rank(keys[0])
            rate, used = sent / (perf_counter() - began), CpuUse.soFar(server.process.pid) - before
            for key in chance.sample(keys, 5):
                if rank(key) != 1 + sum(score > scores[key] for score in scores.values()):
                    raise BenchmarkError(f"The rank of {key} is wrong.")
    return [
        Figure("Players", count, ""),
        Figure("Store size", size / 1e6, "MB"),
        Figure("A rank p50", percentile(ranks, 50), "ms"),
        Figure("A rank p99", percentile(ranks, 99), "ms"),
        Figure("A turn that submits p50", percentile(submissions, 50), "ms"),
        Figure("That turn and then a rank p50", percentile(both, 50), "ms"),
        Figure(f"Submissions ranked, from {len(clients)} rooms", rate, "a second"),
        *used.shares(isFlatOut=True),
    ]


async def _fill(url: str, scores: dict[str, int]) -> None:
    store = makeStore(url, asyncio.get_running_loop())
    await store.open()
    await fillBoard(store, "bench", scores.items())
    await store.close()

"""A durable room plays on while a crowd logs in with passwords."""

from itertools import takewhile
from time import perf_counter

import msgspec

from .benchmark import BenchmarkError, Figure, Options, percentile
from .frames import jsonFrame
from .generator import Client, loadGenerator
from .native import askAll, requestIds
from .pace import Pace
from .seating import roomOf, seat
from .server import runningServer
from .table import Table, collect
from .usage import CpuUse

_MOVES_PER_SECOND = 100
_REGISTERING_AT_ONCE = 20
_LONGEST_SECONDS = 120


def run(options: Options) -> list[Figure]:
    config = {"zones": {"bench": {"accounts": True, "rooms": {"Duel": roomOf("duel.py:Duel")}}}}
    with runningServer(config) as server, loadGenerator(server.port) as generator:
        crowd = generator.connect(options.clients or 200)
        for start in range(0, len(crowd), _REGISTERING_AT_ONCE):
            askAll(generator, crowd[start : start + _REGISTERING_AT_ONCE], "register", _credentials)
        askAll(generator, crowd, "logout")
        [pair] = seat(generator, ["Duel"], 2)
        table = Table(pair, "play", lambda sent: {"cell": sent % 64})
        pace = Pace([table.send], _MOVES_PER_SECOND)
        generator.play(pace.schedule(options.seconds / 2))
        calm = collect(generator, [table])

        waits: list[float] = []

        def hear(payload: bytes) -> None:
            if "token" not in (msgspec.json.decode(payload).get("ok") or ()):
                raise BenchmarkError(f"A login got {payload[:200]!r}.")
            waits.append(perf_counter() - began)

        before, began = CpuUse.soFar(server.process.pid), perf_counter()
        for client in crowd:
            client.onMessage = hear
            client.send(jsonFrame({"id": next(requestIds), "op": "login", "data": _credentials(client)}))
        generator.play(takewhile(lambda _: len(waits) < len(crowd), pace.schedule(_LONGEST_SECONDS)))
        generator.waitForNone(lambda: len(crowd) - len(waits), "logins")
        busy, used = collect(generator, [table]), CpuUse.soFar(server.process.pid) - before
    return [
        Figure("Room latency p99, before", 1e3 * percentile(calm, 99), "ms"),
        Figure("Room latency p99, during the logins", 1e3 * percentile(busy, 99), "ms"),
        Figure("Room latency at worst, during the logins", 1e3 * max(busy), "ms"),
        Figure("Logins", len(crowd), ""),
        Figure("The last login's wait", max(waits), "s"),
        *used.shares(isFlatOut=True),
    ]


def _credentials(client: Client) -> dict[str, str]:
    return {"zone": "bench", "nick": f"member{client.number}", "password": f"password of {client.number}"}

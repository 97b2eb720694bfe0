"""The rated queue pairs and seats a crowd, and then one ten times as large."""

from functools import partial
from pathlib import Path

from .benchmark import BenchmarkError, Figure, Options, quotient
from .generator import Client, loadGenerator
from .native import askAll
from .server import runningServer
from .usage import CpuUse

_CONNECTING_AT_ONCE = 200
_ZONE = {
    "matchmaking": {"games": {"duel": {"gapPerSecond": 1000}}},
    "extensions": {"crowd": {"use": f"{Path(__file__).with_name('games') / 'crowd.py'}:Crowd"}},
}


def run(options: Options) -> list[Figure]:
    fewer = 2 * max((options.clients or 10_000) // 20, 1)
    small, large = _pair(fewer), _pair(10 * fewer)
    return [
        Figure(f"Server CPU for {fewer:,} players", 1e3 * small.server, "ms"),
        Figure(f"Server CPU for {10 * fewer:,} players", 1e3 * large.server, "ms"),
        Figure("Ratio", quotient(large.server, small.server), ""),
        *large.shares(isFlatOut=True),
    ]


def _pair(count: int) -> CpuUse:
    with runningServer({"zones": {"bench": _ZONE}}) as server, loadGenerator(server.port) as generator:
        clients: list[Client] = []
        while len(clients) <= count:
            wave = generator.connect(min(_CONNECTING_AT_ONCE, count + 1 - len(clients)))
            askAll(generator, wave, "login", lambda client: {"zone": "bench"})
            clients += wave
        starter, *players = clients
        unseated = set(players)

        def hear(client: Client, payload: bytes) -> None:
            if b'"roomJoined"' in payload:
                if client not in unseated:
                    raise BenchmarkError(f"Client {client.number} was seated twice.")
                unseated.remove(client)

        for client in players:
            client.onMessage = partial(hear, client)
        before = CpuUse.soFar(server.process.pid)
        askAll(generator, [starter], "call", cmd="queue")
        generator.waitForNone(lambda: len(unseated), "seats")
        return CpuUse.soFar(server.process.pid) - before

"""Games of Spies for five, 50 more at each step, for as long as the p99 stays under 50 ms."""

import secrets
import time

import jwt

from .benchmark import BenchmarkError, Figure, Options, percentile
from .generator import Client, Generator, loadGenerator
from .native import askAll
from .pace import Pace
from .server import runningServer
from .spy import Spy
from .usage import CpuUse

_SPIES = 5
_STEP = 50
_MOST_GAMES = 600
_GAMES_AT_ONCE = 20
_DECISIONS_PER_SECOND = 2
_P99 = 0.05


def run(options: Options) -> list[Figure]:
    # Signed logins, since hashing thousands of passwords would take longer than the games.
    key = secrets.token_hex(32)
    zone = {"accounts": {"jwt": {"key": key}}, "ratings": True, "extensions": {"lobby": {"use": "spies"}}}
    steps = [-(-options.clients // _SPIES)] if options.clients else range(_STEP, _MOST_GAMES + 1, _STEP)
    spies: list[Spy] = []
    carried, shown = 0, []
    with runningServer({"zones": {"spies": zone}}) as server, loadGenerator(server.port) as generator:
        for games in steps:
            while missing := games - len(spies) // _SPIES:
                spies += _startGames(generator, key, min(missing, _GAMES_AT_ONCE))
            p99, figures = _measure(generator, server.process.pid, spies, options.seconds)
            if p99 < _P99:
                carried = games
            if p99 < _P99 or not shown:
                shown = figures
            # One bad step may be a noisy spell.
            if games - carried > _STEP:
                break
    return [Figure("Games with p99 under 50 ms", carried, ""), *shown]


def _startGames(generator: Generator, key: str, count: int) -> list[Spy]:
    def credentials(client: Client) -> dict:
        claims = {"sub": str(client.number), "name": f"spy{client.number}", "exp": time.time() + 3600}
        return {"zone": "spies", "token": jwt.encode(claims, key)}

    def call(callers: list[Client], command: str, dataFor=lambda client: None) -> list:
        news = askAll(generator, callers, "call", dataFor, cmd=command)
        heard.append(news)
        return [next(each["ok"] for each in news[client] if "re" in each) for client in callers]

    clients = generator.connect(count * _SPIES)
    hosts, guests = clients[:count], clients[count:]
    askAll(generator, clients, "login", credentials)
    heard = [askAll(generator, clients, "joinMe")]
    games = call(hosts, "createGame", lambda client: {"map": "Embassy"})
    call(guests, "joinGame", lambda client: {"game": games[client.number % count]})
    call(hosts, "startGame")
    layout = call(clients, "getMap")[0]
    return [Spy(client, [each for news in heard for each in news.get(client, ())], layout) for client in clients]


def _measure(generator: Generator, pid: int, spies: list[Spy], seconds: float) -> tuple[float, list[Figure]]:
    def play(seconds: float) -> list[float]:
        for spy in spies:
            spy.latencies, spy.refusals, spy.bytesReceived = [], 0, 0
        delays = generator.play(pace.schedule(seconds))
        generator.waitForNone(lambda: sum(len(spy.sentAt) for spy in spies), "answers")
        return delays

    pace = Pace([spy.act for spy in spies], _DECISIONS_PER_SECOND)
    play(seconds / 5)
    start = CpuUse.soFar(pid)
    delays = play(seconds)
    used = CpuUse.soFar(pid) - start
    if not (latencies := [latency for spy in spies for latency in spy.latencies]):
        raise BenchmarkError("No spy had finished a run. Measure for longer.")
    p99 = percentile(latencies, 99)
    return p99, [
        Figure("Games for the figures below", len(spies) // _SPIES, ""),
        Figure("Latency p50", 1e3 * percentile(latencies, 50), "ms"),
        Figure("Latency p99", 1e3 * p99, "ms"),
        Figure("Commands a second", len(latencies) / used.elapsed, ""),
        Figure("Commands that a rival foiled", 100 * sum(spy.refusals for spy in spies) / len(latencies), "%"),
        Figure("Server CPU per command", 1e6 * used.server / len(latencies), "µs"),
        Figure("Sent to each spy", sum(spy.bytesReceived for spy in spies) / len(spies) / used.elapsed, "bytes/s"),
        *used.shares(isFlatOut=True),
        Figure("Generator lateness p99", 1e3 * percentile(delays, 99), "ms", warnAbove=5),
    ]

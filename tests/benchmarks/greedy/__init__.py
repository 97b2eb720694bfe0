"""Nine kinds of greedy client press on a server with default limits, while one player logs in and plays."""

import multiprocessing
import re
import resource
import time
from pathlib import Path
from time import perf_counter

from support.sockets import RawClient

from ..benchmark import BenchmarkError, Figure, Options, percentile
from ..seating import roomOf
from ..server import runningServer
from ..usage import CpuUse
from .clients import press

MEMORY_CAP = 600 * 10**6
_MOVES_PER_SECOND = 20
_MOVES_PER_LOGIN = 20
_PLAYER = {"zone": "bench", "nick": "player", "password": "a fair password"}


def run(options: Options) -> list[Figure]:
    rooms = {f"Room {number}": {} for number in range(200)}
    rooms |= {"Duel": roomOf("duel.py:Duel"), "Square": {"maxUsers": 1000}}
    zone = {"accounts": True, "friends": True, "allowCreateRoom": True, "rooms": rooms}
    zone["extensions"] = {"commons": roomOf("commons.py:Commons")["extension"]}
    with runningServer({"proxies": {"trusted": ["127.0.0.1"]}, "zones": {"bench": zone}}) as server:
        pid, context = server.process.pid, multiprocessing.get_context("spawn")
        resource.prlimit(pid, resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
        _enter(server, "register").leave()
        ours, theirs = context.Pipe()
        crowd = context.Process(target=press, args=(server.port, options.clients or 500, theirs), daemon=True)
        crowd.start()
        theirs.close()
        try:
            if not ours.poll(120):
                raise BenchmarkError("The greedy clients did not get ready.")
            ours.recv()
            before, logins, moves = CpuUse.soFar(pid), [], []
            end = perf_counter() + options.seconds
            while perf_counter() < end:
                _visit(server, logins, moves)
            used = CpuUse.soFar(pid) - before
            if not crowd.is_alive():
                raise BenchmarkError("The greedy clients gave up.")
        except OSError as error:
            raise BenchmarkError(f"The player was cut off: {error}") from None
        finally:
            crowd.kill()
            crowd.join()
        peak = int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) * 1024
    return [
        Figure("The player's slowest login", max(logins), "s", warnAbove=1),
        Figure("The player's latency p50", 1e3 * percentile(moves, 50), "ms"),
        Figure("The player's latency p99", 1e3 * percentile(moves, 99), "ms", warnAbove=100),
        Figure("The player's latency at worst", 1e3 * max(moves), "ms"),
        Figure("Peak memory", peak / 1e6, "MB"),
        Figure(
            "Kinds of limit that were reached", len(set(re.findall(r"(?:at|for|past) (max\w+)", server.output))), ""
        ),
        *used.shares(isFlatOut=True),
    ]


def _enter(server, op: str) -> RawClient:
    player = RawClient(server, headers={"X-Forwarded-For": "198.51.100.1"})
    _ask(player, op, _PLAYER)
    return player


def _ask(player: RawClient, op: str, data: object, **envelope: str) -> None:
    if "ok" not in (answer := player.request(op, data, **envelope)):
        raise BenchmarkError(f"The player's {op} got {answer}.")


def _visit(server, logins: list[float], moves: list[float]) -> None:
    began = perf_counter()
    player = _enter(server, "login")
    logins.append(perf_counter() - began)
    _ask(player, "joinRoom", {"room": "Duel"})
    start = perf_counter()
    for number in range(_MOVES_PER_LOGIN):
        # Timed from when it was due, so that a stall counts against every move that it delays.
        due = start + number / _MOVES_PER_SECOND
        time.sleep(max(0, due - perf_counter()))
        _ask(player, "call", {"cell": number}, cmd="play")
        moves.append(perf_counter() - due)
    _ask(player, "logout", None)
    player.drop()

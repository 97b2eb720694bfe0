"""Durable rooms of 2 on SQLite, with a private view for each player: at 4 moves a second each, then flat out."""

import os
import tempfile
from time import perf_counter

from .benchmark import Figure, Options, percentile
from .generator import loadGenerator
from .pace import Pace
from .seating import roomOf, seat, zoneOf
from .server import runningServer
from .table import Table, collect, playFlatOut
from .usage import CpuUse

_MOVES_PER_ROOM_AND_SECOND = 4


def run(options: Options) -> list[Figure]:
    rooms = {f"Duel {number}": roomOf("duel.py:Duel") for number in range(((options.clients or 1000) + 1) // 2)}
    with runningServer(zoneOf(rooms)) as server, loadGenerator(server.port) as generator:
        pid = server.process.pid
        tables = [Table(pair, "play", lambda sent: {"cell": sent % 64}) for pair in seat(generator, list(rooms), 2)]
        pace = Pace([table.send for table in tables], _MOVES_PER_ROOM_AND_SECOND)
        generator.play(pace.schedule(options.seconds / 5))
        collect(generator, tables)

        start = CpuUse.soFar(pid)
        delays = generator.play(pace.schedule(options.seconds))
        paced = collect(generator, tables)
        middle = CpuUse.soFar(pid)
        flatOut = playFlatOut(generator, tables, options.seconds)
        end = CpuUse.soFar(pid)
    return [
        *_figures("Paced", paced, middle - start),
        *_figures("Flat out", flatOut, end - middle),
        Figure("Rooms", len(rooms), ""),
        Figure("Disk sync p50", 1e3 * percentile(_timeSyncs(), 50), "ms"),
        *(middle - start).shares(),
        Figure("Generator lateness p99", 1e3 * percentile(delays, 99), "ms", warnAbove=5),
    ]


def _figures(phase: str, latencies: list[float], used: CpuUse) -> list[Figure]:
    return [
        Figure(f"{phase}: moves a second", len(latencies) / used.elapsed, ""),
        Figure(f"{phase}: latency p50", 1e3 * percentile(latencies, 50), "ms"),
        Figure(f"{phase}: latency p99", 1e3 * percentile(latencies, 99), "ms"),
        Figure(f"{phase}: server CPU per move", 1e6 * used.server / len(latencies), "µs"),
    ]


def _timeSyncs() -> list[float]:
    """On the disk that held the store. Where that is memory, the other figures flatter the server."""
    times = []
    with tempfile.TemporaryFile(buffering=0) as file:
        for _ in range(25):
            file.write(bytes(4096))
            start = perf_counter()
            os.fsync(file.fileno())
            times.append(perf_counter() - start)
    return times

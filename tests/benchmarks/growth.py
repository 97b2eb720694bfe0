"""The server's CPU for each step of a visit to the pixel board, in a crowd and in one ten times as large."""

from .benchmark import Figure, Options, quotient
from .generator import loadGenerator
from .pixelboard import pixelConfig
from .server import runningServer
from .throng import LIMBO, ROOM_SIZE, Throng
from .usage import CpuUse

_AIM = 1.5
_WARMING_UP = 60


def run(options: Options) -> list[Figure]:
    fewer = ROOM_SIZE * max((options.clients or 15_000) // (10 * ROOM_SIZE), 1)
    seconds = options.seconds / 5
    (small, _), (large, used) = (_measure(size, fewer, seconds) for size in (fewer, 10 * fewer))
    figures = []
    for step, cost in small.costs().items():
        largeCost = large.costs()[step]
        figures += [
            Figure(f"{step}: among {fewer:,}", 1e6 * cost, "µs"),
            Figure(f"{step}: among {10 * fewer:,}", 1e6 * largeCost, "µs"),
            Figure(f"{step}: ratio", quotient(largeCost, cost), "", warnAbove=_AIM),
        ]
    return [
        *figures,
        *(Figure(f"Until all {len(each.clients):,} have resumed", each.outage, "s") for each in (small, large)),
        *(Figure(f"Rooms for {len(each.clients):,}", len(each.rooms), "") for each in (small, large)),
        *used.shares(isFlatOut=True),
    ]


def _measure(size: int, sample: int, seconds: float) -> tuple[Throng, CpuUse]:
    config = pixelConfig(ROOM_SIZE)
    config["zones"]["pixel"]["rooms"] = {LIMBO: {"isLimbo": True, "group": "halls", "maxUsers": 20_000}}
    # Heartbeats are a cost of each connection, and would be put down to whichever step they fell in.
    config["limits"] = {"heartbeatInterval": 3600, "heartbeatTimeout": 7200}
    with runningServer(config) as server, loadGenerator(server.port) as generator:
        pid = server.process.pid
        # Cold code would make the smaller crowd look dearer, and so the ratio better.
        early = Throng(generator, pid)
        early.visit(min(_WARMING_UP, sample), min(_WARMING_UP, sample), seconds / 10)
        early.leave()
        throng, before = Throng(generator, pid), CpuUse.soFar(pid)
        throng.visit(size, sample, seconds)
        used = CpuUse.soFar(pid) - before
        generator.drop(throng.clients)
    return throng, used

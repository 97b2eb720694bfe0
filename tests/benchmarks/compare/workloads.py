"""The loads, and the figures that each gives for one run on one server."""

from collections.abc import Callable
from functools import partial

import attrs

from ..benchmark import BenchmarkError, Figure
from ..usage import residentBytes
from .arena import TICK_RATE, Settings
from .driver import Driver, Step
from .observers import checkArena, checkStates
from .results import TICKS
from .servers import TITLES, Scene, Server

# Enough to keep every server busy.
JOINS_AT_ONCE = 64
MOVES_A_SECOND = 10
_FEWEST_PATCHES_A_SECOND = 18


@attrs.frozen
class Options:
    # A whole round of Reynard's heartbeats, which a shorter time would leave out of its figures.
    seconds: float = 10
    # The smallest that leaves no server waiting.
    window: int = 1
    idleLoopPid: int = 0


@attrs.frozen
class Workload:
    description: str
    scene: Scene
    measure: Callable[[Driver, Server, Scene, Options], list[Figure]]
    servers: tuple[str, ...] = tuple(TITLES)


def _paint(driver: Driver, server: Server, scene: Scene, options: Options, *, rate: int) -> list[Figure]:
    driver.join(scene.clients)
    # Flat out gives a JIT the most calls in the least time.
    driver.saturate(options.window, 0.2 * options.seconds)
    driver.paced(rate, 0.4 * options.seconds)
    paced = driver.paced(rate, options.seconds)
    full = driver.saturate(options.window, 0.25 * options.seconds)
    return [
        Figure("CPU per delivery", 1e6 * paced.used.server / paced.deliveries, "µs"),
        Figure("Latency p50", 1e3 * paced.p50, "ms"),
        Figure("Latency p99", 1e3 * paced.p99, "ms"),
        Figure("Saturated: deliveries per CPU second", full.deliveries / full.used.server / 1e3, "thousands"),
        *_pacedLoads(paced),
        *_saturatedLoads("Saturated", full),
    ]


def _gather(driver: Driver, server: Server, scene: Scene, options: Options) -> list[Figure]:
    empty, warmUp = residentBytes(server.pid), scene.clients // 5
    driver.join(warmUp, JOINS_AT_ONCE)
    joining = driver.join(scene.clients - warmUp, JOINS_AT_ONCE)
    driver.idle(0.2 * options.seconds)
    return [
        Figure("Joins a second", (scene.clients - warmUp) / joining.used.elapsed, ""),
        Figure("CPU per join", 1e6 * joining.used.server / (scene.clients - warmUp), "µs"),
        Figure("Memory per connection", (residentBytes(server.pid) - empty) / scene.clients / 1e3, "kB"),
        Figure("Memory before any client", empty / 1e6, "MB"),
        Figure("Rooms", joining.rooms, "", warnAbove=1.02 * scene.clients / scene.roomSize),
        *_saturatedLoads("Joining", joining),
    ]


def _move(driver: Driver, server: Server, scene: Scene, options: Options) -> list[Figure]:
    driver.join(scene.clients)
    # At this load, Colyseus goes on getting faster for about eight seconds.
    driver.paced(MOVES_A_SECOND, options.seconds)
    step = driver.paced(MOVES_A_SECOND, options.seconds)
    checkStates(server.name, driver.folder)
    clientSeconds = scene.clients * step.used.elapsed
    patchRate = step.deliveries / clientSeconds
    # In a shorter step, the wait for the last patch counts for too much.
    if options.seconds >= 2 and patchRate < _FEWEST_PATCHES_A_SECOND:
        raise BenchmarkError(f"Each client got only {patchRate:.1f} patches a second.")
    return [
        Figure("CPU per client", 1e6 * step.used.server / clientSeconds, "µs/s"),
        Figure("Sent to each client", step.bytes / clientSeconds / 1e3, "kB/s"),
        Figure("Patches to each client", patchRate, "a second"),
        *_pacedLoads(step),
    ]


def _steer(driver: Driver, server: Server, scene: Scene, options: Options) -> list[Figure]:
    driver.join(scene.clients)
    warmUp = 0.6 * options.seconds
    driver.paced(TICK_RATE, warmUp)
    step = driver.paced(TICK_RATE, options.seconds)
    driver.finish()
    outcome = checkArena(server.name, driver.folder)
    clientSeconds, played = scene.clients * step.used.elapsed, warmUp + options.seconds
    return [
        Figure("Sent to each client", step.bytes / clientSeconds / 1e3, "kB/s"),
        Figure(TICKS, step.deliveries / clientSeconds, "a second"),
        Figure("Time between updates p99", 1e3 * step.p99, "ms"),
        Figure("Entities in a view, mean", outcome.meanViewSize, ""),
        Figure("Moves of each player", outcome.moves / scene.clients / played, "a second"),
        Figure("Pellets eaten", outcome.pelletsEaten / played, "a second"),
        *_pacedLoads(step),
    ]


def _arena(players: int, settings: Settings, servers: tuple[str, ...] = ("reynard", "colyseus")) -> Workload:
    description = (
        f"each sending {TICK_RATE} inputs a second, among {settings.pellets:,} pellets"
        f" in a world of {settings.side:,} by {settings.side:,}"
    )
    if settings.farPellets:
        description += f", with {settings.farPellets:,} more out of their sight"
    return Workload(description, Scene("arena", players, players, arena=settings), _steer, servers)


def _pacedLoads(step: Step) -> list[Figure]:
    return [*step.used.shares(), Figure("Generator lateness p99", 1e3 * step.lateness, "ms", warnAbove=5)]


def _saturatedLoads(phase: str, step: Step) -> list[Figure]:
    """A server with time to spare was held back by the generator, or by too few messages in flight."""
    server, generator, other = step.used.shares()
    return [
        Figure(f"{phase}: server waiting", max(0.0, 100 - server.value), server.unit, warnAbove=10),
        Figure(f"{phase}: generator CPU", generator.value, generator.unit, warnAbove=95),
        attrs.evolve(other, label=f"{phase}: other CPU"),
    ]


WORKLOADS = {
    "small": Workload("each painting 5 pixels a second", Scene("pixels", 1000, 4), partial(_paint, rate=5)),
    "big": Workload("each painting 2 pixels a second", Scene("pixels", 500, 50), partial(_paint, rate=2)),
    "split": Workload(
        "each painting 2 pixels a second, and every frame arriving in two reads",
        Scene("pixels", 1000, 4, "split"),
        partial(_paint, rate=2),
        ("reynard", "colyseus"),
    ),
    "tls": Workload(
        "each painting 2 pixels a second, over TLS",
        Scene("pixels", 1000, 4, "tls"),
        partial(_paint, rate=2),
        ("reynard", "colyseus"),
    ),
    "crowd": Workload(f"joining {JOINS_AT_ONCE} at a time, and then idle", Scene("pixels", 5000, 4), _gather),
    "state": Workload(
        f"each moving {MOVES_A_SECOND} times a second, with 20 patches a second",
        Scene("moves", 200, 50),
        _move,
        ("reynard", "colyseus"),
    ),
    "arena100": _arena(100, Settings(side=4000, pellets=500, farPellets=0)),
    "arena400": _arena(400, Settings(side=6500, pellets=2000, farPellets=0)),
    # Ten times the 600 entities of arena100.
    "tenfold": _arena(100, Settings(side=4000, pellets=500, farPellets=5400), ("reynard",)),
}

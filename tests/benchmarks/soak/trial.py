"""Runs one soak."""

import heapq
import signal
from collections.abc import Callable, Iterator
from operator import itemgetter

import attrs

from ..benchmark import BenchmarkError, Figure, Options, percentile
from ..generator import loadGenerator
from ..native import askAll
from ..pace import Pace
from ..painting import NativeBrush, Painting
from ..pixelboard import fillRooms
from ..seating import seat
from ..server import runningServer
from ..table import Table, collect
from ..usage import CpuUse, residentBytes
from .census import awaitCensus, countReloads, steadyCensus
from .mob import runningMob
from .outcome import Outcome
from .setting import PLANNED, ROOM_SIZE, Setting

_PIXELS_PER_CLIENT_AND_SECOND = 2
_MOVES_PER_ROOM_AND_SECOND = 4
_RELOAD_SECONDS = 20
_MEMORY_SAMPLES = 300
_SLACK_SECONDS = 10


def endure(options: Options) -> Outcome:
    """Raises if a message is lost or trouble is not met as it should be. The rest is for `Outcome.faults`."""
    rooms, seconds = -(-(options.clients or 400) // ROOM_SIZE), options.seconds
    setting = Setting(seconds, [f"Duel {number}" for number in range(-(-rooms // 4))])
    with runningServer(setting.config(), PLANNED) as server:
        pid, before, memory = server.process.pid, steadyCensus(server), []
        with runningMob(server.port, setting) as mob, loadGenerator(server.port) as generator:
            # These rooms are full, so no visitor is seated in them.
            boards = fillRooms(generator, rooms * ROOM_SIZE, ROOM_SIZE)
            pairs = seat(generator, setting.duels, 2)
            painting = Painting(generator, boards, _PIXELS_PER_CLIENT_AND_SECOND, NativeBrush())
            tables = [Table(pair, "play", lambda sent: {"cell": sent % 64}) for pair in pairs]
            reloads = max(1, round(seconds / _RELOAD_SECONDS))
            schedule = heapq.merge(
                painting.pace.schedule(seconds),
                Pace([table.send for table in tables], _MOVES_PER_ROOM_AND_SECOND).schedule(seconds),
                _spread(reloads, seconds, lambda: server.process.send_signal(signal.SIGHUP)),
                _spread(_MEMORY_SAMPLES, seconds, lambda: memory.append(residentBytes(pid))),
                _spread(_MEMORY_SAMPLES, seconds, mob.check),
                key=itemgetter(0),
            )
            mob.release()
            start = CpuUse.soFar(pid)
            delays = generator.play(schedule)
            used = CpuUse.soFar(pid) - start
            used = attrs.evolve(used, generator=used.generator + mob.cpuSeconds())
            painting.settle()
            moves = collect(generator, tables)
            painting.finish()
            clients = [client for members in (*boards.values(), *pairs) for client in members]
            askAll(generator, clients, "logout")
            generator.drop(clients)
            deeds = mob.finish()
        after = awaitCensus(server, before, setting.graces + _SLACK_SECONDS)
        # A reload lasts until a hanging handler has timed out, and the signals in that time become one more.
        fewest = max(1, seconds // (setting.limits["handlerTimeout"] + _RELOAD_SECONDS))
        done, failed = countReloads(server, "ok"), countReloads(server, "failed")
        if failed or done < fewest:
            raise BenchmarkError(f"After {reloads} signals, {done} reloads succeeded and {failed} failed.")
    load = [*used.shares(), Figure("Generator lateness p99", 1e3 * percentile(delays, 99), "ms", warnAbove=5)]
    latencies = {"Pixels": painting.latencies(), "Durable moves": moves}
    return Outcome(latencies, memory, before, after, deeds | {"Reloads": done}, load)


def _spread(times: int, seconds: float, action: Callable[[], None]) -> Iterator[tuple[float, Callable[[], None]]]:
    return (((number + 0.5) * seconds / times, action) for number in range(times))

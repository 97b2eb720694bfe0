"""One field changes in a room of 4, whose members share one view or each have their own."""

from itertools import product

from .benchmark import Figure, Options
from .generator import loadGenerator
from .seating import roomOf, seat, zoneOf
from .server import runningServer
from .table import Table, playFlatOut
from .usage import CpuUse

_CASES = {
    f"{size:,} entities, {kind.lower()} view": (kind, size)
    for kind, size in product(("Shared", "Personal"), (100, 1000))
}


def run(options: Options) -> list[Figure]:
    rooms = {name: roomOf(f"field.py:{kind}", entities=size) for name, (kind, size) in _CASES.items()}
    members, seconds, figures = options.clients or 4, options.seconds / len(rooms), []
    with runningServer(zoneOf(rooms)) as server, loadGenerator(server.port) as generator:
        pid = server.process.pid
        start = CpuUse.soFar(pid)
        for name, (_, size) in _CASES.items():
            [clients] = seat(generator, [name], members)
            table = Table(clients, "nudge", lambda sent, size=size: {"entity": f"e{sent % size}"})
            playFlatOut(generator, [table], seconds / 5)
            before = CpuUse.soFar(pid)
            changes = len(playFlatOut(generator, [table], seconds))
            used = CpuUse.soFar(pid) - before
            figures += [
                Figure(f"{name}: server CPU per change", 1e6 * used.server / changes, "µs"),
                Figure(f"{name}: patch", table.patchBytes / table.patches, "bytes"),
            ]
        used = CpuUse.soFar(pid) - start
    return [*figures, *used.shares(isFlatOut=True)]

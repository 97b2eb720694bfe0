"""Clients that have joined rooms of 4, and only answer heartbeats."""

from .benchmark import Figure, Options
from .generator import loadGenerator
from .native import askAll
from .pixelboard import fillRooms, pixelConfig
from .server import runningServer
from .usage import CpuUse, residentBytes

_ROOM_SIZE = 4


def run(options: Options) -> list[Figure]:
    clients = options.clients or 5000
    with runningServer(pixelConfig(_ROOM_SIZE)) as server, loadGenerator(server.port) as generator:
        pid = server.process.pid
        empty = residentBytes(pid)
        rooms = fillRooms(generator, clients, _ROOM_SIZE)
        before = CpuUse.soFar(pid)
        generator.readFor(options.seconds)
        used = CpuUse.soFar(pid) - before
        full = residentBytes(pid)
        # The figure counts only if they were all still there.
        askAll(generator, [client for members in rooms.values() for client in members], "ping")
    return [
        Figure("Resident memory", full / 1e6, "MB"),
        Figure("Resident memory before any client", empty / 1e6, "MB"),
        Figure("Memory per connection", (full - empty) / clients / 1e3, "kB"),
        Figure("Clients", clients, ""),
        *used.shares(),
    ]

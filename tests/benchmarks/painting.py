"""The painting workload: each client sets pixels at a steady rate, and its whole room is told."""

from functools import partial
from itertools import product
from typing import ClassVar

import msgspec

from .benchmark import BenchmarkError, Figure, percentile
from .frames import jsonFrame
from .generator import Client, Generator, loadGenerator
from .ledger import Ledger
from .native import askAll
from .pace import Pace
from .pixelboard import fillRooms, pixelConfig
from .server import runningServer
from .usage import CpuUse

Pixel = tuple[bool, int, int]

# A room goes through these in turn, so the pixel itself tells which message a delivery belongs to.
_PIXELS = [(on, x, y) for on, y, x in product((True, False), range(32), range(32))]


class NativeBrush:
    """How one protocol's clients paint."""

    config: ClassVar[dict] = {}
    fillRooms = staticmethod(fillRooms)

    def frameOf(self, on: bool, x: int, y: int) -> bytes:
        return jsonFrame({"op": "call", "cmd": "upd", "data": {"on": on, "x": x, "y": y}})

    def pixelOf(self, roomId: int, payload: bytes) -> Pixel | None:
        match msgspec.json.decode(payload):
            case {"msg": "upd", "room": room, "data": {"on": bool(on), "x": int(x), "y": int(y)}} if room == roomId:
                return on, x, y
        return None

    def roundTrip(self, generator: Generator, clients: list[Client]) -> dict[Client, list]:
        """What each heard, up to and with the answer."""
        return askAll(generator, clients, "ping")


def measurePainting(
    clients: int,
    roomSize: int,
    rate: float,
    seconds: float,
    brush: NativeBrush | None = None,
    config: dict | None = None,
) -> list[Figure]:
    brush = brush or NativeBrush()
    with (
        runningServer(pixelConfig(roomSize) | brush.config | (config or {})) as server,
        loadGenerator(server.port) as generator,
    ):
        painting = Painting(generator, brush.fillRooms(generator, clients, roomSize), rate, brush)
        painting.run(seconds / 5)
        before = CpuUse.soFar(server.process.pid)
        delays = painting.run(seconds)
        used = CpuUse.soFar(server.process.pid) - before
        painting.finish()
    latencies = painting.latencies()
    return [
        Figure("Server CPU per delivery", 1e6 * used.server / len(latencies), "µs"),
        Figure("Latency p50", 1e3 * percentile(latencies, 50), "ms"),
        Figure("Latency p99", 1e3 * percentile(latencies, 99), "ms"),
        Figure("Clients", clients, ""),
        Figure("Deliveries checked", len(latencies), ""),
        *used.shares(),
        Figure("Generator lateness p99", 1e3 * percentile(delays, 99), "ms", warnAbove=5),
    ]


class Painting:
    def __init__(self, generator: Generator, rooms: dict[int, list[Client]], rate: float, brush: NativeBrush) -> None:
        self._brush = brush
        frames = [(pixel, brush.frameOf(*pixel)) for pixel in _PIXELS]
        self._generator = generator
        self._clients = [client for members in rooms.values() for client in members]
        self._ledgers = []
        strokes = []
        for roomId, members in rooms.items():
            ledger = Ledger(f"room {roomId}", len(members), partial(brush.pixelOf, roomId))
            self._ledgers.append(ledger)
            for seat, client in enumerate(members):
                client.onMessage = partial(ledger.receive, seat)
                strokes.append(partial(_paint, frames, client, seat, ledger))
        self.pace = Pace(strokes, rate)

    def run(self, seconds: float) -> list[float]:
        """Paints, then waits for the last delivery. Returns how late each message was sent."""
        for ledger in self._ledgers:
            ledger.latencies.clear()
        delays = self._generator.play(self.pace.schedule(seconds))
        self.settle()
        return delays

    def settle(self) -> None:
        self._generator.waitForNone(lambda: sum(ledger.missing for ledger in self._ledgers), "deliveries")

    def latencies(self) -> list[float]:
        """Of each delivery in the last `run`."""
        return [latency for ledger in self._ledgers for latency in ledger.latencies]

    def finish(self) -> None:
        """Makes sure that no surplus delivery was still on its way."""
        for client, heard in self._brush.roundTrip(self._generator, self._clients).items():
            if len(heard) > 1:
                raise BenchmarkError(f"Wrong delivery: client {client.number} got {heard[0]} after the last one.")


def _paint(frames: list[tuple[Pixel, bytes]], client: Client, seat: int, ledger: Ledger) -> None:
    pixel, frame = frames[ledger.sent % len(frames)]
    ledger.expect(seat, pixel)
    client.send(frame)

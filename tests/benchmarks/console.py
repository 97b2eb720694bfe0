"""What an open admin console adds to the server's CPU, with 5,000 clients connected."""

import http.client
import itertools
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext

from support.http import Admin

from .benchmark import BenchmarkError, Figure, Options, quotient
from .generator import loadGenerator
from .painting import NativeBrush, Painting
from .pixelboard import fillRooms, pixelConfig
from .server import runningServer
from .usage import CpuUse

_ROOM_SIZE = 4


@contextmanager
def _openConsole(admin: Admin) -> Iterator[None]:
    """Asks what the page asks, as often, and over one connection as a browser would."""
    closed = threading.Event()

    def poll() -> None:
        connection, since = http.client.HTTPConnection("127.0.0.1", admin.server.port), time.time() - 1
        for second in itertools.count():
            others = ("zones", "users?search=painter1&limit=50") if second % 3 == 0 else ()
            for path in (f"status?since={since + second}", *others):
                connection.request("GET", f"/admin/api/{path}", headers={"authorization": f"Bearer {admin.token}"})
                response = connection.getresponse()
                if not response.read() or response.status != 200:
                    raise BenchmarkError(f"The console's request for {path} got status {response.status}.")
            if closed.wait(1):
                break
        connection.close()

    with ThreadPoolExecutor(1) as pool:
        polling = pool.submit(poll)
        try:
            yield
        finally:
            closed.set()
        polling.result()


def _compare(admin: Admin, period: Callable[[], object]) -> tuple[float, float]:
    """Percent of a core without the console and with it. The order cancels a steady drift."""
    shares = {False: 0.0, True: 0.0}
    for isOpen in (False, True, True, False):
        before = CpuUse.soFar(admin.server.process.pid)
        with _openConsole(admin) if isOpen else nullcontext():
            period()
        used = CpuUse.soFar(admin.server.process.pid) - before
        shares[isOpen] += 50 * used.server / used.elapsed
    return shares[False], shares[True]


def run(options: Options) -> list[Figure]:
    clients = options.clients or 5000
    with runningServer(pixelConfig(_ROOM_SIZE)) as server, loadGenerator(server.port) as generator:
        admin = Admin(server).setUp()
        rooms = fillRooms(generator, clients, _ROOM_SIZE)
        # An idle server's work is heartbeats, which come in a burst every 10 s. Each period should hold as many.
        idle = _compare(admin, lambda: generator.readFor(2 * options.seconds))
        painting = Painting(generator, rooms, 0.5, NativeBrush())
        painting.run(options.seconds / 5)
        before = CpuUse.soFar(server.process.pid)
        busy = _compare(admin, lambda: painting.run(options.seconds))
        used = CpuUse.soFar(server.process.pid) - before
        painting.finish()
    figures = []
    for label, (closed, opened) in (("Idle", idle), ("Painting", busy)):
        figures += [
            Figure(f"{label}: server CPU without the console", closed, "% of a core"),
            Figure(f"{label}: server CPU with it", opened, "% of a core"),
            Figure(f"{label}: with to without", quotient(opened, closed), "times"),
        ]
    return [*figures, Figure("Clients", clients, ""), *used.shares()[1:]]

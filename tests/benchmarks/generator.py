"""The load generator: many WebSocket clients on non-blocking loopback sockets. It knows no game."""

import gc
import resource
import select
import socket
import struct
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from time import perf_counter

from . import frames
from .benchmark import BenchmarkError

PATIENCE = 20
"""The longest wait for the server, in seconds."""


def reset(connection: socket.socket) -> None:
    """Closes without a goodbye. That also frees the port at once, and loopback has only some 28,000."""
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    connection.close()


class Client:
    __slots__ = ("_unread", "isOpen", "number", "onMessage", "seen", "socket")

    def __init__(self, number: int, port: int) -> None:
        self.number = number
        self.isOpen = False
        self.onMessage: Callable[[bytes], None] = self._refuse
        self.seen = 0
        """Messages so far, which a resume must give."""
        self._unread = b""
        self.socket = socket.create_connection(("127.0.0.1", port), PATIENCE)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.socket.setblocking(False)

    def send(self, data: bytes) -> None:
        # Waiting for room would lower the load just when the server is behind.
        if self.socket.send(data) < len(data):
            raise BenchmarkError(f"The server stopped reading from client {self.number}.")

    def read(self) -> None:
        data = self.socket.recv(65536)
        if not data:
            raise BenchmarkError(f"The server dropped client {self.number}.")
        data = self._unread + data
        if not self.isOpen:
            head, blankLine, rest = data.partition(b"\r\n\r\n")
            if not blankLine:
                self._unread = data
                return
            if not head.startswith(b"HTTP/1.1 101"):
                raise BenchmarkError(f"The server refused the handshake of client {self.number}: {head!r}")
            self.isOpen, data = True, rest
        whole, self._unread = frames.splitFrames(data)
        for kind, payload in whole:
            if kind in (frames.TEXT, frames.BINARY):
                self.seen += 1
                self.onMessage(payload)
            elif kind == frames.PING:
                self.send(frames.frame(frames.PONG, payload))
            else:
                raise BenchmarkError(f"Client {self.number} got a frame of kind {kind:#x}: {payload!r}")

    def _refuse(self, payload: bytes) -> None:
        raise BenchmarkError(f"Client {self.number} got a message that nobody expected: {payload!r}")


class Generator:
    def __init__(self, port: int, patience: float) -> None:
        self._port = port
        self._patience = patience
        self._poller = select.epoll()
        self._clients: dict[int, Client] = {}
        self._connected = 0

    def connect(self, count: int, path: str = "/ws") -> list[Client]:
        """Returns once they have all shaken hands."""
        clients = []
        for _ in range(count):
            client = Client(self._connected, self._port)
            self._connected += 1
            self._clients[client.socket.fileno()] = client
            self._poller.register(client.socket, select.EPOLLIN)
            client.send(frames.handshake(self._port, path))
            clients.append(client)
        self.waitForNone(lambda: sum(not client.isOpen for client in clients), "handshakes")
        return clients

    def drop(self, clients: Iterable[Client]) -> None:
        for client in clients:
            self._poller.unregister(client.socket)
            del self._clients[client.socket.fileno()]
            reset(client.socket)

    def play(self, schedule: Iterable[tuple[float, Callable[[], None]]]) -> list[float]:
        """Does each action that many seconds from now, whatever the server does. Returns how late each was."""
        start, delays = perf_counter(), []
        for offset, action in schedule:
            self.readFor(start + offset - perf_counter())
            delays.append(perf_counter() - start - offset)
            action()
        return delays

    def readFor(self, seconds: float) -> None:
        deadline = perf_counter() + seconds
        self._read(seconds)
        while (remaining := deadline - perf_counter()) > 0:
            self._read(remaining)

    def waitForNone(self, countMissing: Callable[[], int], what: str) -> None:
        deadline = perf_counter() + self._patience
        while missing := countMissing():
            if (remaining := deadline - perf_counter()) <= 0:
                raise BenchmarkError(f"Missing {what} after {self._patience:g} s: {missing}.")
            self._read(remaining)

    def _read(self, timeout: float) -> None:
        # epoll rounds a wait up to whole milliseconds, which would bunch the sends and flatter the server.
        if select.select([self._poller], [], [], max(timeout, 0))[0]:
            for descriptor, _ in self._poller.poll(0):
                self._clients[descriptor].read()

    def close(self) -> None:
        self._poller.close()
        for client in self._clients.values():
            client.socket.close()


@contextmanager
def loadGenerator(port: int, patience: float = PATIENCE) -> Iterator[Generator]:
    hardLimit = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (hardLimit, hardLimit))
    generator = Generator(port, patience)
    # A collection here would be counted as the server's latency.
    gc.disable()
    try:
        yield generator
    except OSError as error:
        raise BenchmarkError(f"A client's socket failed: {error}") from None
    finally:
        gc.enable()
        generator.close()

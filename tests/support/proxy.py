"""A loopback TCP proxy that breaks connections on demand. It runs in threads, so any kind of test can use it."""

import socket
import threading
from contextlib import suppress


class Proxy:
    """Stands before a `ServerProcess`, across its restarts. Clients connect to `url`."""

    def __init__(self, server):
        self._target = ("127.0.0.1", server.port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._lock = threading.Lock()
        self._links = set()
        self._isBlocked = False
        self._tripwire = None
        self._swallowed = self._lost = ()
        self.port = self._listener.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self._acceptor = _spawn(self._accept)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._acceptor.join()
        self._listener.close()
        self.cut()

    def cut(self):
        """Ends every open connection, at both ends."""
        with self._lock:
            self._lost = ()
            for link in self._links:
                link.cut()

    def cutAt(self, text):
        """The next time that the server sends `text`, ends that connection instead of passing it on."""
        self._tripwire = text.encode()

    def blackHole(self, *directions):
        """On the open connections, discards what goes `toServer`, `toClient` or, by default, both ways. Closes too."""
        assert set(directions) <= {"toServer", "toClient"}
        with self._lock:
            for link in self._links:
                link.holes.update(directions or ("toServer", "toClient"))

    def lose(self, *directions):
        """As `blackHole`, and on new connections too, until the next `cut` or `block`."""
        self._lost = directions
        self.blackHole(*directions)

    def swallowFrames(self, *directions):
        """From now on, lets each WebSocket's upgrade through, and then discards what goes those ways."""
        self._swallowed = directions

    def block(self):
        """Cuts, and turns new connections away until `unblock`."""
        self._isBlocked = True
        self.cut()

    def unblock(self):
        self._isBlocked = False

    def _accept(self):
        with suppress(OSError):
            while True:
                _spawn(self._serve, self._listener.accept()[0])

    def _serve(self, client):
        with client, suppress(OSError), socket.create_connection(self._target) as server:
            link = _Link(client, server)
            with self._lock:
                if self._isBlocked:
                    return
                link.holes.update(self._lost)
                self._links.add(link)
            upstream = _spawn(self._pump, link, "toServer", client, server)
            self._pump(link, "toClient", server, client)
            upstream.join()
            with self._lock:
                self._links.remove(link)

    def _pump(self, link, direction, source, sink):
        with suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := source.recv(65536):
                if direction == "toClient" and self._tripwire and self._tripwire in data:
                    self._tripwire = None
                    link.cut()
                elif direction not in link.holes:
                    if data.startswith(b"HTTP/1.1 101"):
                        link.holes.update(self._swallowed)
                    sink.sendall(data)
        if direction not in link.holes:
            with suppress(OSError):
                sink.shutdown(socket.SHUT_WR)


class _Link:
    def __init__(self, *ends):
        self.holes = set()
        self._ends = ends

    def cut(self):
        for end in self._ends:
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)


def _spawn(function, *arguments):
    thread = threading.Thread(target=function, args=arguments, daemon=True)
    thread.start()
    return thread

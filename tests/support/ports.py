"""Keeps a port for a server that is about to start, since tests that run side by side could be given the same."""

import socket
import sys


class HeldPort:
    """Linux refuses connections to it, and lets a server listen there. On other systems it is not held."""

    def __init__(self, number=0):
        self._holder = socket.socket()
        self._holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            self._holder.bind(("127.0.0.1", number))
        except OSError:
            self.close()
            raise
        self.number = self._holder.getsockname()[1]
        if sys.platform != "linux":
            self.close()

    def close(self):
        self._holder.close()

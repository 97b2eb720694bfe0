"""Starts `reynard` by forking a process that has imported it already, which saves most of a second each time.

Each command is still a process of its own, which runs the real command line and can be signalled and killed.
"""

import atexit
import contextlib
import functools
import json
import os
import select
import signal
import socket
import subprocess
import sys
import threading

_asking = threading.Lock()
# What a server imports only once it needs it. No game is here, since a server must load those by itself.
_IMPORTED_LATE = (
    "argon2",
    "mahjong.hand_calculating.hand",
    "psycopg",
    "reynard.app.public",
    "reynard.cluster.directory.redis",
    "reynard.cluster.server",
    "reynard.store.postgresql",
    "reynard.store.sqlite",
    "sqlalchemy.dialects.postgresql.psycopg",
    "uvloop",
)


@functools.cache
def _template():
    ours, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    with theirs:
        process = subprocess.Popen([sys.executable, "-P", __file__], stdin=theirs)
    # It ends when this socket does.
    atexit.register(lambda: (ours.close(), process.wait()))
    return ours


class ForkedProcess:
    """As much of `subprocess.Popen` as the tests use. `stdout` has standard error too."""

    def __init__(self, arguments, cwd, files=None):
        """`files` are the command's standard input, output and error, in place of `stdout`."""
        (output, outputEnd), (news, newsEnd) = os.pipe(), os.pipe()
        ends = [outputEnd, newsEnd, *(file.fileno() for file in files or ())]
        order = {"arguments": arguments, "cwd": os.fspath(cwd), "environment": dict(os.environ)}
        with _asking:
            socket.send_fds(_template(), [json.dumps(order).encode()], ends)
        os.close(outputEnd)
        os.close(newsEnd)
        self.stdout = os.fdopen(output, encoding="utf-8")
        self.returncode = None
        self._news = os.fdopen(news, "rb", buffering=0)
        self.pid = int(self._news.readline())

    def wait(self, timeout=None):
        if self.returncode is None:
            if not select.select([self._news], [], [], timeout)[0]:
                raise subprocess.TimeoutExpired("reynard", timeout)
            with self._news:
                self.returncode = int(self._news.readline())
        return self.returncode

    def send_signal(self, number):
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.wait(0)
        if self.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def _serveOrders():
    """Returns only in a process that is to run a command."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    with socket.socket(fileno=os.dup(0)) as orders:
        while True:
            message, ends, _, _ = socket.recv_fds(orders, 1 << 20, 5)
            if not message:
                sys.exit()
            if not os.fork():
                break
            for end in ends:
                os.close(end)
    # This one stays as the command's parent, to report its id and its status.
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    output, news, *files = ends
    if pid := os.fork():
        try:
            os.close(output)
            os.write(news, b"%d\n" % pid)
            os.write(news, b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
        finally:
            os._exit(0)
    for target, source in enumerate(files or (os.open(os.devnull, os.O_RDONLY), output, output)):
        os.dup2(source, target)
    os.close(output)
    os.close(news)
    # The old objects remember whether they could seek.
    sys.stdin = os.fdopen(0, encoding="utf-8", closefd=False)
    sys.stdout, sys.stderr = (os.fdopen(end, "w", buffering=1, encoding="utf-8", closefd=False) for end in (1, 2))
    return json.loads(message)


if __name__ == "__main__":
    import gc
    import importlib

    from reynard.cli.main import main
    from reynard.config import configFromDict

    for name in _IMPORTED_LATE:
        importlib.import_module(name)
    # This finds the installed protocols and features.
    configFromDict({"zones": {"any": {}}})
    gc.freeze()
    order = _serveOrders()
    os.chdir(order["cwd"])
    os.environ.clear()
    os.environ.update(order["environment"])
    sys.argv[1:] = order["arguments"]
    main(order["arguments"], prog_name="reynard")

"""Runs `reynard serve` as a real process on a free loopback port."""

import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
import weakref
from contextlib import ExitStack, suppress
from pathlib import Path

from .forking import ForkedProcess
from .ports import HeldPort

REYNARD = str(Path(sys.executable).with_name("reynard"))
ROOT = Path(__file__).parents[2]


def runReynard(*arguments, cwd=".", input=""):
    """Runs a command to its end, as `subprocess.run` would with its output captured."""
    arguments = list(map(str, arguments))
    with ExitStack() as stack:
        typed, *printed = (stack.enter_context(tempfile.TemporaryFile()) for _ in range(3))
        os.pwrite(typed.fileno(), input.encode(), 0)
        process = ForkedProcess(arguments, Path(cwd).absolute(), [typed, *printed])
        stack.enter_context(process.stdout)
        stack.callback(process.kill)
        status = process.wait(60)
        texts = [os.pread(file.fileno(), file.tell(), 0).decode() for file in printed]
    return subprocess.CompletedProcess(arguments, status, *texts)


def addAdmin(name, data):
    """Their password is `password`."""
    runReynard("user", "add", name, "--role", "admin", "--data", data, input="password\n").check_returncode()


class ServerProcess:
    def __init__(self, *arguments, cwd, program=None, port=0):
        """Without `program`, the server is forked from one that has been imported already."""
        self._program = program
        self._command = ["serve", *map(str, arguments)]
        if "--data" not in self._command:
            self._command += ["--data", tempfile.mkdtemp(prefix="data-", dir=cwd)]
        self.arguments, self.folder = self._command[1:], cwd
        self._changed = threading.Condition()
        self.port = port
        self.tcpPort = self.tcpUrl = self.smartfoxPort = self.smartfox2Port = None
        self.output = ""
        self._heldPorts = ExitStack()
        weakref.finalize(self, self._heldPorts.close)
        self.start()

    def start(self):
        """Starts the server; after `stop` or `kill`, on the same HTTP and TCP ports."""
        mark = len(self.output)
        self._ended = False
        arguments = [
            *self._command,
            "--port",
            str(self.port),
            *(["--tcp-port", str(self.tcpPort)] if self.tcpPort else []),
            *(["--smartfox-port", "0"] if self.smartfoxPort else []),
            *(["--smartfox2-port", "0"] if self.smartfox2Port else []),
        ]
        if self._program is None:
            self.process = ForkedProcess(arguments, self.folder)
        else:
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
            self.process = subprocess.Popen([self._program, *arguments], cwd=self.folder, **pipes)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        self.port = int(self.waitFor(r"https?://127\.0\.0\.1:(\d+)/", since=mark)[1])
        self.url = f"http://127.0.0.1:{self.port}"
        if tcp := re.search(r"TCP clients connect to (\w+://127\.0\.0\.1:(\d+))", self.output[mark:]):
            self.tcpUrl, self.tcpPort = tcp[1], int(tcp[2])
        if smartfox := re.search(r"1\.x clients connect to \w+://127\.0\.0\.1:(\d+)", self.output[mark:]):
            self.smartfoxPort = int(smartfox[1])
        if smartfox2 := re.search(r"2X clients connect to \w+://127\.0\.0\.1:(\d+)", self.output[mark:]):
            self.smartfox2Port = int(smartfox2[1])
        self.wsUrl = f"ws://127.0.0.1:{self.port}/ws"
        self._heldPorts.close()

    def _holdPorts(self):
        self._heldPorts.close()
        with suppress(OSError):
            self._heldPorts.callback(HeldPort(self.port).close)
        if self.tcpPort:
            try:
                held = HeldPort(self.tcpPort)
            except OSError:
                # One that nobody has used is free for others as soon as the server stops listening.
                held = HeldPort()
            self.tcpPort = held.number
            self._heldPorts.callback(held.close)

    def _read(self):
        with self.process.stdout as lines:
            for line in lines:
                with self._changed:
                    self.output += line
                    self._changed.notify_all()
        with self._changed:
            self._ended = True
            self._changed.notify_all()

    def waitFor(self, pattern, since=0, timeout=60):
        """The first match of `pattern` in the output from position `since`, once it has been printed."""
        with self._changed:
            self._changed.wait_for(lambda: self._ended or re.search(pattern, self.output[since:]), timeout)
            match = re.search(pattern, self.output[since:])
        assert match, f"The server never printed {pattern!r}:\n{self.output}"
        return match

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        try:
            return self.process.wait(60)
        finally:
            self.process.kill()
            self._reader.join()
            self._holdPorts()

    def reload(self):
        """Sends SIGHUP, and gives the line that reports the outcome."""
        mark = len(self.output)
        self.process.send_signal(signal.SIGHUP)
        return self.waitFor(r"(Reloaded|Not reloaded|The reload failed).*", since=mark)[0]

    def kill(self):
        self.stop(signal.SIGKILL)

import os
import re
import socket
import subprocess
import sys
from contextlib import closing
from importlib import import_module

import pytest

from reynard.testing.contracts import ProtocolContract


class TestLines(ProtocolContract):
    listener = "lines"

    @pytest.fixture
    def plugin(self, installedExample, monkeypatch):
        monkeypatch.syspath_prepend(installedExample)
        return import_module("reynard_example.lines").plugin

    def enter(self, zone, nick):
        return [f"login {zone} {nick}\n".encode(), b"join\n"]

    def say(self, text):
        return f"say {text}\n".encode()


@pytest.fixture
def port(installedExample, tmp_path):
    """The port for lines of a real server, which finds the protocol by its entry point."""
    (tmp_path / "server.yaml").write_text(
        "zones: {pixel: {extensions: {pixel: {use: pixelBoard, settings: {width: 3, height: 2}}}}}"
    )
    command = [sys.executable, "-m", "reynard", "serve", "server.yaml", "--port=0", "--lines-port=0"]
    environment = {**os.environ, "PYTHONPATH": str(installedExample)}
    with subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield int(re.fullmatch(r"Line clients connect to lines://127.0.0.1:(\d+)\n", server.stdout.readline())[1])
        finally:
            server.terminate()


class Terminal:
    def __init__(self, port):
        with socket.create_connection(("127.0.0.1", port), timeout=30) as connection:
            self.file = connection.makefile("rw")
        self.close = self.file.close

    def type(self, line, answers=1):
        print(line, file=self.file, flush=True)
        return self.read(answers)

    def read(self, count):
        return [self.file.readline().rstrip() for _ in range(count)]


def test_two_terminals_draw_on_one_board(port):
    with closing(Terminal(port)) as ada, closing(Terminal(port)) as bob, closing(Terminal(port)) as browser:
        assert ada.type("help")[0].startswith("Commands:")
        for terminal, nick in ((ada, "Ada"), (bob, "Bob")):
            assert terminal.type(f"login pixel {nick}") == ["ok"]
            assert terminal.type("join", 2) == ["joined AutoRoom_1", "ok"]
        assert ada.type("on 1 0", 2) == ["on 1 0", "ok"]
        assert ada.type("on 9 9")[0].startswith("error badRequest")
        assert bob.type("grid", 4) == ["on 1 0", ".#.", "...", "ok"]
        assert ada.type("quit") == browser.type("POST / HTTP/1.1") == [""]

"""Starts a fresh server of any of the four kinds, on a core of its own."""

import json
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import attrs

from ..benchmark import BenchmarkError
from ..machine import pinnedApart
from ..pixelboard import pixelConfig
from ..server import runningServer
from .arena import Settings
from .programs import PEERS, certificate, compiled, findNode

TITLES = {"reynard": "Reynard", "colyseus": "Colyseus", "socketio": "Socket.IO", "relay": "C relay"}
ON_NODE = ("colyseus", "socketio")
_START_TIMEOUT = 60


@attrs.frozen
class Scene:
    game: Literal["pixels", "moves", "arena"]
    clients: int
    roomSize: int
    wire: Literal["plain", "split", "tls"] = "plain"
    arena: Settings | None = None

    @property
    def settings(self) -> dict[str, int]:
        return attrs.asdict(self.arena) if self.arena else {}


@attrs.frozen
class Server:
    name: str
    pid: int
    port: int


def reynardConfig(scene: Scene, games: Path = Path(__file__).parent) -> dict:
    """The generator logs in to the zone that is named for the game. So are its file in `games`, and its class."""
    if scene.game == "pixels":
        return {"zones": {"pixels": pixelConfig(scene.roomSize)["zones"]["pixel"]}}
    extension = {"use": f"{games / scene.game}.py:{scene.game.title()}", "settings": scene.settings}
    room = {"autoJoin": True, "maxUsers": scene.roomSize, "extension": extension}
    return {"zones": {scene.game: {"rooms": {f"Room{n}": room for n in range(0, scene.clients, scene.roomSize)}}}}


@contextmanager
def serving(name: str, scene: Scene, buildFolder: Path) -> Iterator[Server]:
    pem = [str(certificate(buildFolder))] if scene.wire == "tls" else []
    if name == "reynard":
        with runningServer(reynardConfig(scene) | ({"tls": {"certificate": pem[0]}} if pem else {})) as server:
            yield Server(name, server.process.pid, server.port)
        return
    command = [findNode(), PEERS / f"{name}.js"] if name in ON_NODE else [compiled(name, buildFolder)]
    with tempfile.TemporaryDirectory(prefix="reynard-bench-") as folder:
        log = Path(folder, "log")
        with log.open("w") as output:
            process = subprocess.Popen(
                [*command, str(scene.roomSize), *pem],
                env={**os.environ, "NODE_ENV": "production", "ARENA": json.dumps(scene.settings)},
                stdout=output,
                stderr=output,
            )
        try:
            port = _announcedPort(process, log)
            with pinnedApart(process.pid):
                yield Server(name, process.pid, port)
        except BenchmarkError as error:
            raise BenchmarkError(f"{error}\nThe server's log ends:\n{log.read_text()[-4000:]}") from None
        finally:
            process.kill()
            process.wait()


def _announcedPort(process: subprocess.Popen, log: Path) -> int:
    deadline = time.monotonic() + _START_TIMEOUT
    while not (address := re.search(r"http://127\.0\.0\.1:(\d+)/", log.read_text())):
        if process.poll() is not None or time.monotonic() > deadline:
            raise BenchmarkError("The server did not start.")
        time.sleep(0.02)
    return int(address[1])

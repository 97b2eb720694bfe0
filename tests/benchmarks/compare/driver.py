"""Runs the C generator, a step at a time."""

import json
import resource
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import attrs

from ..benchmark import BenchmarkError
from ..usage import CpuUse
from .programs import compiled
from .servers import Scene, Server


@attrs.frozen
class Step:
    """What the generator saw. Times are in seconds."""

    used: CpuUse
    deliveries: int
    bytes: int
    rooms: int
    p50: float
    """Of the latency of deliveries. In the arena, of the time between one client's updates."""
    p99: float
    lateness: float


@attrs.frozen
class Driver:
    process: subprocess.Popen
    folder: Path

    def join(self, clients: int, atOnce: int = 1) -> Step:
        """One at a time, they leave no room part empty on any server."""
        return self._take("join", clients, atOnce)

    def paced(self, rate: float, seconds: float) -> Step:
        return self._take("paced", rate, seconds)

    def saturate(self, window: int, seconds: float) -> Step:
        return self._take("saturate", window, seconds)

    def idle(self, seconds: float) -> Step:
        return self._take("idle", 0, seconds)

    def finish(self) -> Step:
        """Ends the game, for the last checks."""
        return self._take("finish", 0, 0)

    def _take(self, *words: object) -> Step:
        print(*words, file=self.process.stdin, flush=True)
        if not (line := self.process.stdout.readline()):
            raise BenchmarkError(self.process.stderr.read() or f"The generator ended with {self.process.wait()}.")
        seen = json.loads(line)
        return Step(CpuUse(*(seen.pop(field.name) for field in attrs.fields(CpuUse))), **seen)


def allowManySockets() -> None:
    """For this process, and so for those that it starts."""
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))


@contextmanager
def driving(
    server: Server, scene: Scene, buildFolder: Path, patience: float = 10, idleLoopPid: int = 0
) -> Iterator[Driver]:
    """`patience` is how long the generator waits for something that it is owed. An idle loop's time counts as idle."""
    arguments = map(str, (server.name, scene.game, server.port, server.pid, scene.roomSize, patience, scene.wire))
    command = [compiled("generator", buildFolder), *arguments, str(idleLoopPid)]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with (
        tempfile.TemporaryDirectory(prefix="reynard-bench-") as folder,
        subprocess.Popen(command, cwd=folder, text=True, **pipes) as process,
    ):
        try:
            yield Driver(process, Path(folder))
        finally:
            process.kill()

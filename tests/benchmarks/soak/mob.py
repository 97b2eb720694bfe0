"""Makes the trouble from a process of its own, so that its work is not timed as the server's latency."""

import asyncio
import multiprocessing
import os
import random
import traceback
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection

from ..benchmark import BenchmarkError
from ..generator import PATIENCE
from ..usage import cpuSeconds
from .deeds import DEEDS, Deed
from .peer import Peer
from .setting import Setting


class Mob:
    def __init__(self, pid: int, pipe: Connection, patience: float) -> None:
        self._pid = pid
        self._pipe = pipe
        self._patience = patience
        self._report: dict[str, int] | None = None
        self._cpuAtRelease = 0.0

    def release(self) -> None:
        self._cpuAtRelease = cpuSeconds(self._pid)
        self._pipe.send(None)

    def cpuSeconds(self) -> float:
        return cpuSeconds(self._pid) - self._cpuAtRelease

    def check(self, timeout: float = 0) -> None:
        """Raises as soon as a deed has gone wrong."""
        if self._report is None and self._pipe.poll(timeout):
            if isinstance(report := self._pipe.recv(), str):
                raise BenchmarkError(report)
            self._report = report

    def finish(self) -> dict[str, int]:
        """Waits for the deeds under way. Gives the number of each kind."""
        self.check(self._patience)
        if self._report is None:
            raise BenchmarkError("The troublemakers never finished.")
        return self._report


@contextmanager
def runningMob(port: int, setting: Setting) -> Iterator[Mob]:
    """Enter this before any client connects, since a fork would keep their sockets open."""
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(theirs, port, setting), daemon=True)
    process.start()
    theirs.close()
    try:
        yield Mob(process.pid, ours, setting.longestWait + 2 * PATIENCE)
    finally:
        process.kill()
        process.join()
        ours.close()


def _serve(pipe: Connection, port: int, setting: Setting) -> None:
    # It shares a core with the well-behaved clients, who must read first.
    os.nice(5)
    pipe.recv()
    try:
        pipe.send(asyncio.run(_riot(port, setting)))
    except ExceptionGroup as errors:
        pipe.send("".join(traceback.format_exception(errors.exceptions[0])))
    # Its CPU clock can be read only while it lives.
    pipe.recv()


async def _riot(port: int, setting: Setting) -> dict[str, int]:
    done = Counter(dict.fromkeys((deed.label for deed in DEEDS), 0))
    clock, dice = asyncio.get_running_loop().time, random.Random(0)
    start = clock()

    async def commit(deed: Deed, number: int) -> None:
        try:
            async with asyncio.timeout(setting.longestWait + PATIENCE):
                with await Peer.connect(port) as peer:
                    await deed.act(peer, number)
        except Exception as error:
            raise BenchmarkError(f"{deed.label}, number {number}: {error!r}") from error
        done[deed.label] += 1

    async def repeat(deed: Deed) -> None:
        number = 0
        while (due := number / deed.rate) < setting.seconds:
            # Kinds that kept step would always meet, or never.
            jitter = dice.uniform(0, min(1 / deed.rate, (setting.seconds - due) / 4))
            await asyncio.sleep(start + due + jitter - clock())
            group.create_task(commit(deed, number))
            number += 1

    async with asyncio.TaskGroup() as group:
        for deed in DEEDS:
            group.create_task(repeat(deed))
    return dict(done)

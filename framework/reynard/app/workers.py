"""Keeps several nodes running on one host: the supervisor, and each worker's end of the socket between them.

A worker writes lines to it. An empty one is a sign of life. The supervisor only ever closes it, or dies.
"""

import asyncio
import logging
import os
import select
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from urllib.parse import urlsplit

import msgspec

from ..config import Config
from ..config.operations import LogOptions
from .logs import Logs
from .signals import holdSignals, releaseSignals

log = logging.getLogger("reynard.app.workers")

OPTION = "--as-worker"

_BEAT = 0.2
# Until it serves, a worker may be importing, and has not said what its lease is.
_STARTING_SILENCE = 60
_FIRST_DELAY, _LONGEST_DELAY = 0.25, 30
_ORPHAN_DEADLINE = 30


class WorkerError(Exception):
    pass


class WorkerSlot(msgspec.Struct):
    """A worker's number, socket and ports. They are on its command line, so they survive its `exec`."""

    index: int
    channel: int
    ports: dict[str, int]
    """The ports that it had before, by their key under `listen`."""

    def __str__(self) -> str:
        return msgspec.json.encode(self).decode()


class _Starting(msgspec.Struct, tag=True):
    pass


class _Ready(msgspec.Struct, tag=True):
    urls: dict[str, str]
    setupCode: str | None
    lease: float
    log: LogOptions

    @property
    def ports(self) -> dict[str, int]:
        return {key: urlsplit(url).port or 0 for key, url in self.urls.items()}


class _Failed(msgspec.Struct, tag=True):
    cause: str


_Report = _Starting | _Ready | _Failed


class SupervisorLink:
    """A worker's end of its socket to the supervisor."""

    def __init__(self, slot: str) -> None:
        self.slot = msgspec.json.decode(slot, type=WorkerSlot)
        self._socket = socket.socket(fileno=self.slot.channel)
        self._isReady = self._isStopping = self._isHurried = False
        self._report(_Starting())
        threading.Thread(target=self._listen, name="reynard-supervised", daemon=True).start()

    def adopt(self, config: Config) -> None:
        self._keys = config.keys

    def ready(self, urls: dict[str, str], setupCode: str | None) -> None:
        """On the loop, once the server has its configuration and its signal handlers."""
        assert self._keys.cluster is not None
        report = _Ready(urls, setupCode, self._keys.cluster.lease, self._keys.log)
        sys.argv[sys.argv.index(OPTION) + 1] = str(msgspec.structs.replace(self.slot, ports=report.ports))
        self._countSignalsOnce()
        self._isReady = True
        self._report(report)
        self._keepBeating()

    def failed(self, cause: str) -> None:
        self._report(_Failed(cause))

    def _countSignalsOnce(self) -> None:
        """systemd signals every process, and the supervisor's signal on top of that must not cut the drain short."""
        stop = signal.getsignal(signal.SIGTERM)
        assert callable(stop)

        def signalled(number: int, frame: object) -> None:
            if self._isHurried or not self._isStopping:
                self._isStopping = True
                stop(number, None)

        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signalled)

    def _listen(self) -> None:
        closing = select.poll()
        closing.register(self._socket, select.POLLIN)
        while not closing.poll(_BEAT * 1000):
            if not self._isReady:
                self._beat()
        self._isHurried = True
        deadline = time.monotonic() + _ORPHAN_DEADLINE
        # Again and again, since only a signal that comes during the drain ends it.
        while time.monotonic() < deadline:
            os.kill(os.getpid(), signal.SIGTERM)
            time.sleep(_BEAT)
        os._exit(1)

    def _keepBeating(self) -> None:
        self._beat()
        asyncio.get_running_loop().call_later(_BEAT, self._keepBeating)

    def _beat(self) -> None:
        # A supervisor that does not read must not stall the games.
        with suppress(OSError):
            self._socket.send(b"\n", socket.MSG_DONTWAIT)

    def _report(self, report: _Report) -> None:
        with suppress(OSError):
            self._socket.sendall(msgspec.json.encode(report) + b"\n")


class _Worker:
    """The supervisor's side of one slot, across all the processes that fill it in turn."""

    def __init__(self, index: int, arguments: Sequence[str], changed: Callable[[], None]) -> None:
        self.name = f"Worker {index + 1}"
        self.ready: _Ready | None = None
        self.isLeaving = False
        self.cause: str | None = None
        self._index = index
        self._arguments = arguments
        self._changed = changed
        self._ports: dict[str, int] = {}
        self._process: asyncio.subprocess.Process | None = None
        self._channel: asyncio.StreamWriter | None = None
        self._silence = 0.0
        self._owesReload = False

    async def start(self) -> None:
        self.cause, self.isLeaving, self._owesReload, self._silence = None, False, False, 0
        ours, theirs = socket.socketpair()
        self._lines, self._channel = await asyncio.open_connection(sock=ours, limit=2**24)
        with theirs:
            slot = WorkerSlot(self._index, theirs.fileno(), self._ports)
            command = [sys.executable, "-P", "-m", "reynard", "serve", OPTION, str(slot), *self._arguments]
            try:
                # In a session of its own, so that the terminal's signals reach only the supervisor.
                self._process = await asyncio.create_subprocess_exec(
                    *command, stdin=asyncio.subprocess.DEVNULL, pass_fds=[slot.channel], start_new_session=True
                )
            except OSError as error:
                self._channel.close()
                raise WorkerError(f"Cannot start a process: {error}") from None

    async def watch(self) -> int:
        """Until the process has ended. Gives its status."""
        assert self._process is not None and self._channel is not None
        reading, ending = asyncio.create_task(self._read()), asyncio.create_task(self._process.wait())
        while not (await asyncio.wait([ending], timeout=_BEAT))[0]:
            # Counted and not measured, so that time in which the supervisor stood still is held against nobody.
            self._silence += _BEAT
            if self._silence > (limit := self.ready.lease if self.ready else _STARTING_SILENCE):
                self.cause = f"{self.name} was frozen for more than {limit:g} seconds, and has been killed."
                self._signal(signal.SIGKILL)
        self.ready = self._process = None
        # A child of the worker may keep the socket open.
        with suppress(TimeoutError):
            await asyncio.wait_for(reading, 1)
        self._channel.close()
        self.ready = self._channel = None
        return ending.result()

    def stop(self) -> None:
        if not self.isLeaving:
            self.isLeaving = True
            self._signal(signal.SIGTERM)

    def hurry(self) -> None:
        if self._channel is not None:
            with suppress(OSError):
                self._channel.write_eof()

    def reload(self) -> None:
        # SIGHUP would kill one that has only just been started, and yet it may have read the old files.
        self._owesReload = self.ready is None
        if self.ready is not None:
            self._signal(signal.SIGHUP)

    def _signal(self, number: int) -> None:
        if self._process is not None and self._process.returncode is None:
            with suppress(ProcessLookupError):
                os.kill(self._process.pid, number)

    async def _read(self) -> None:
        with suppress(ConnectionError):
            # A line without its end is from a worker that was killed while it wrote.
            while (line := await self._lines.readline()).endswith(b"\n"):
                self._silence = 0
                if line.strip():
                    self._heard(msgspec.json.decode(line, type=_Report))

    def _heard(self, report: _Report) -> None:
        self.ready = report if isinstance(report, _Ready) else None
        if isinstance(report, _Failed):
            self.cause = report.cause
        elif self.ready is not None and self._process is not None:
            self._ports = self.ready.ports
            self._changed()
            log.info("%s is process %d, on port %d", self.name, self._process.pid, self._ports["http"])
            if self._owesReload:
                self.reload()
        if self.isLeaving and isinstance(report, _Starting):
            # It has executed itself, and forgotten that it was to stop.
            self._signal(signal.SIGTERM)


class Supervisor:
    def __init__(
        self,
        count: int,
        arguments: Sequence[str],
        announce: Callable[[dict[str, str], str | None], None],
        offerSetup: Callable[[dict[str, str], str], None],
    ) -> None:
        """`arguments` are those of `reynard serve`. Both functions take the first worker's URLs and set-up code."""
        self._workers = [_Worker(index, arguments, self._workerIsReady) for index in range(count)]
        self._announce = announce
        self._offerSetup = offerSetup
        self._logs = Logs()
        self._announced: _Ready | None = None
        self._failure: str | None = None
        self._isHurried = False
        self._stopping, self._changed, self._mustRoll = asyncio.Event(), asyncio.Event(), asyncio.Event()

    async def run(self) -> bool:
        """Until SIGINT or SIGTERM. Gives whether all workers stopped cleanly."""
        handlers = {
            signal.SIGINT: self._stop,
            signal.SIGTERM: self._stop,
            signal.SIGHUP: self._reload,
            signal.SIGUSR2: self._mustRoll.set,
        }
        for number, handler in handlers.items():
            asyncio.get_running_loop().add_signal_handler(number, handler)
        releaseSignals()
        rolling = asyncio.create_task(self._keepRolling())
        outcomes = await asyncio.gather(*map(self._keepRunning, self._workers))
        rolling.cancel()
        # The handlers go with the loop.
        holdSignals()
        if self._failure is not None:
            raise WorkerError(self._failure)
        return all(outcomes)

    async def _keepRunning(self, worker: _Worker) -> bool:
        delay = _FIRST_DELAY
        while not self._stopping.is_set():
            began = time.monotonic()
            status, cause = await self._runOnce(worker)
            # SIGTERM kills only a worker that has not begun to serve.
            isClean = status in (0, -signal.SIGTERM)
            if self._stopping.is_set() or worker.isLeaving:
                if not isClean and self._failure is None:
                    log.error("%s", cause)
                if self._stopping.is_set():
                    return isClean
            elif self._announced is None:
                self._failure = cause
                self._stop(isHurried=True)
            else:
                delay = _FIRST_DELAY if time.monotonic() - began > _LONGEST_DELAY else delay
                log.error("%s starts again in %g seconds: %s", worker.name, delay, cause)
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._stopping.wait(), delay)
                delay = min(2 * delay, _LONGEST_DELAY)
        return True

    async def _runOnce(self, worker: _Worker) -> tuple[int, str]:
        try:
            await worker.start()
        except WorkerError as error:
            return 1, str(error)
        if self._stopping.is_set():
            worker.isLeaving = False
            self._stop(self._isHurried)
        status = await worker.watch()
        how = f"was ended by signal {-status}" if status < 0 else f"exited with status {status}"
        return status, worker.cause or f"{worker.name} {how}."

    def _workerIsReady(self) -> None:
        self._changed.set()
        if (first := self._workers[0].ready) is None or first is self._announced or self._stopping.is_set():
            return
        self._logs.adjust(first.log)
        if self._announced is None:
            if not self._areAllReady():
                return
            self._announce(first.urls, first.setupCode)
        elif first.setupCode is not None:
            # The earlier link has ended with its process.
            self._offerSetup(first.urls, first.setupCode)
        self._announced = first

    def _areAllReady(self) -> bool:
        return all(worker.ready is not None and not worker.isLeaving for worker in self._workers)

    async def _keepRolling(self) -> None:
        while await self._mustRoll.wait():
            await self._untilAllAreReady()
            self._mustRoll.clear()
            log.info("Restarting the workers, one at a time")
            for worker in self._workers:
                worker.stop()
                await self._untilAllAreReady()
            log.info("All workers have been restarted")

    async def _untilAllAreReady(self) -> None:
        while not self._areAllReady():
            self._changed.clear()
            await self._changed.wait()

    def _reload(self) -> None:
        for worker in self._workers:
            worker.reload()

    def _stop(self, isHurried: bool | None = None) -> None:
        """By default, the second time hurries."""
        self._isHurried = self._stopping.is_set() if isHurried is None else isHurried
        self._stopping.set()
        for worker in self._workers:
            worker.stop()
            if self._isHurried:
                worker.hurry()

"""The folder of recordings: written in a thread, and kept within its size limit."""

import asyncio
import contextlib
import itertools
import logging
import os
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from ..core.world import World
from ..store.permissions import makePrivate
from .format import SUFFIX

log = logging.getLogger("reynard.server")

_FLUSH_SECONDS = 1
_MAX_UNWRITTEN_BYTES = 32 * 1024 * 1024


class Recording:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.size = 0
        self.isEnded = False
        """Whether it takes no more, since it is full, has been deleted, or could not be written."""


def _create(recording: Recording) -> BinaryIO:
    """A server that ran in the same second may have used the name. On the test kit's clock, every one has."""
    stem, numbers = recording.path.stem, itertools.count(2)
    while True:
        try:
            return open(recording.path, "xb", opener=partial(os.open, mode=0o600))
        except FileExistsError:
            recording.path = recording.path.with_stem(f"{stem}_{next(numbers)}")


class RecordingFolder:
    def __init__(self, folder: Path, world: World, inThread: Callable[[Callable[[], Any]], Awaitable[Any]]) -> None:
        self.folder = folder
        self.recordingsMade = 0
        self._world = world
        self._inThread = inThread
        self._unwritten: dict[Recording, bytearray] = {}
        self._unwrittenBytes = 0
        self._isFlushDue = False
        self._flushing = asyncio.Lock()
        self._task: asyncio.Task[None] | None = None
        # Each file's size, the longest unchanged first. Only the thread that writes touches these.
        self._sizes: dict[Path, int] | None = None
        self._total = 0
        # The files of earlier runs are made private too, even if recording is now off.
        with contextlib.suppress(OSError):
            makePrivate([folder, *folder.glob(f"*{SUFFIX}")])

    def append(self, recording: Recording, entry: bytes) -> None:
        if recording.size + len(entry) > self._world.limits.maxRecordingBytes:
            log.info("The recording %s ends here, at maxRecordingBytes", recording.path.name)
        elif self._unwrittenBytes + len(entry) > _MAX_UNWRITTEN_BYTES:
            log.warning("The recording %s ends here, since the disk is not keeping up", recording.path.name)
        else:
            recording.size += len(entry)
            self._unwrittenBytes += len(entry)
            self._unwritten.setdefault(recording, bytearray()).extend(entry)
            if not self._isFlushDue:
                self._isFlushDue = True
                self._world.clock.callLater(_FLUSH_SECONDS, self._flushDue)
            return
        recording.isEnded = True

    def _flushDue(self) -> None:
        self._task = asyncio.ensure_future(self.flush())

    async def flush(self) -> None:
        async with self._flushing:
            batch, self._unwritten, self._unwrittenBytes, self._isFlushDue = self._unwritten, {}, 0, False
            if batch:
                starts = {recording for recording, data in batch.items() if len(data) == recording.size}
                await self._inThread(partial(self._write, batch, starts, self._world.limits.maxRecordingsBytes))

    def _write(self, batch: dict[Recording, bytearray], starts: set[Recording], limit: int) -> None:
        sizes = self._fileSizes()
        failure = None
        for recording, data in batch.items():
            if recording not in starts and recording.path not in sizes:
                recording.isEnded = True
                continue
            size = 0 if recording in starts else sizes.pop(recording.path)
            try:
                self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                with _create(recording) if recording in starts else open(recording.path, "r+b") as file:
                    file.seek(size)
                    file.write(data)
            except OSError as error:
                recording.isEnded, failure = True, error
                self._total -= size
            else:
                sizes[recording.path] = size + len(data)
                self._total += len(data)
        if failure is not None:
            log.warning("A recording ends here, since it cannot be written: %s", failure)
        while self._total > limit and sizes:
            oldest = next(iter(sizes))
            self._total -= sizes.pop(oldest)
            with contextlib.suppress(OSError):
                oldest.unlink()

    def _fileSizes(self) -> dict[Path, int]:
        if self._sizes is None:
            files = []
            with contextlib.suppress(OSError):
                files = [(path.stat(), path) for path in self.folder.glob(f"*{SUFFIX}")]
            self._sizes = {path: stat.st_size for stat, path in sorted(files, key=lambda file: file[0].st_mtime)}
            self._total = sum(self._sizes.values())
        return self._sizes

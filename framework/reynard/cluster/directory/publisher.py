"""Keeps the directory's copy of this node's rooms and users up to date, many changes at a time."""

import asyncio
from collections.abc import Callable
from itertools import islice
from typing import NamedTuple, Protocol

from ..errors import DirectoryDown
from ..membership.waiting import waitAtMost
from .redis import DirectoryEntry, RedisDirectory

PAUSE = 0.025
"""The least time between two writes that nobody waits for."""
_BATCH = 250
_NO_KEY = ""
# Whatever is dropped is written again after the outage.
_MAX_UNWRITTEN = 500_000


class Source(Protocol):
    def entryFor(self, key: str) -> DirectoryEntry | None:
        """The entry as it should be now. None leaves the directory as it is."""

    def refused(self, key: str) -> None:
        """Another node has that entry."""


class _Change(NamedTuple):
    source: Source | None
    takesOver: bool


class Publisher:
    def __init__(self, directory: RedisDirectory, broke: Callable[[DirectoryDown], None]) -> None:
        self._directory = directory
        self._broke = broke
        self._changes: dict[str, _Change] = {}
        self._waiting: dict[str, list[asyncio.Future[bool]]] = {}
        self._isPaused = True
        self._due, self._hurry = asyncio.Event(), asyncio.Event()

    def changed(self, key: str, source: Source, takesOver: bool = False) -> None:
        """`takesOver`: the same room or user may still be listed under the node that it comes from."""
        earlier = self._changes.get(key)
        self._changes[key] = _Change(source, takesOver or (earlier is not None and earlier.takesOver))
        self._due.set()

    async def write(self, key: str, source: Source) -> bool:
        """Like `changed`, but at once. Gives False if another node has the entry."""
        self.changed(key, source)
        return await self._writeSoon(key)

    async def untilWritten(self) -> None:
        """Returns once the directory has all that has changed so far."""
        for _ in range(1 + len(self._changes) // _BATCH):
            await self._writeSoon(_NO_KEY)

    async def _writeSoon(self, key: str) -> bool:
        if self._isPaused:
            raise DirectoryDown("it is down")
        written: asyncio.Future[bool] = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(key, []).append(written)
        self._due.set()
        self._hurry.set()
        return await written

    def pause(self) -> None:
        self._isPaused = True
        self._fail(self._waiting, DirectoryDown("it is down"))
        self._waiting = {}
        if len(self._changes) > _MAX_UNWRITTEN:
            self._changes.clear()

    def resume(self, listed: list[str]) -> None:
        """Of the keys that the directory lists for this node, those that have not just changed are out of date."""
        for key in listed:
            self._changes.setdefault(key, _Change(None, False))
        self._isPaused = False
        self._due.set()

    async def keepWriting(self) -> None:
        while await self._due.wait():
            self._due.clear()
            self._hurry.clear()
            if (self._changes or self._waiting) and not self._isPaused:
                await self._writeSome()
                if len(self._changes) < _BATCH and not self._waiting:
                    await waitAtMost(PAUSE, self._hurry.wait())
                self._due.set()

    async def _writeSome(self) -> None:
        keys = dict.fromkeys([*islice(self._waiting, _BATCH), *islice(self._changes, _BATCH)])
        changes = {key: self._changes.pop(key) for key in keys if key in self._changes}
        waiting = {key: self._waiting.pop(key) for key in keys if key in self._waiting}
        try:
            refused = set(await self._directory.write(list(filter(None, map(_entryFor, changes.items())))))
        except DirectoryDown as error:
            for key, change in changes.items():
                self._changes[key] = change if change.takesOver else self._changes.get(key, change)
            self._fail(waiting, error)
            self._broke(error)
            return
        for key in refused:
            # A change since then may be what gives this node the right to it.
            if (source := changes[key].source) is not None and key not in self._changes:
                source.refused(key)
        for key, futures in waiting.items():
            for future in futures:
                if not future.done():
                    future.set_result(key not in refused)

    def _fail(self, waiting: dict[str, list["asyncio.Future[bool]"]], error: DirectoryDown) -> None:
        for future in (future for futures in waiting.values() for future in futures if not future.done()):
            future.set_exception(DirectoryDown(error.cause))


def _entryFor(item: tuple[str, _Change]) -> DirectoryEntry | None:
    key, (source, takesOver) = item
    entry = DirectoryEntry("remove", key) if source is None else source.entryFor(key)
    return entry._replace(mode="takeOver") if entry and takesOver and entry.mode == "put" else entry

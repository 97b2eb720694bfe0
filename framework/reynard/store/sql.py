"""What the SQL stores share. The database is only ever touched from the store's own thread."""

import asyncio
import contextlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from zope.interface import implementer

from ..core.refusal import Refusal
from ..interfaces import Changes, Expiring, IClusterStore
from .backend import Backend
from .batcher import Batcher, Step, log
from .database import Database
from .errors import StoreError, unavailable
from .keys import NODES, checkKeys, encodeKey
from .nodes import NodeDatabase
from .statements import Commit, Place, Scan

# Long, because it includes upgrading a large store.
_OPEN_DEADLINE = 600
# The rows of expired keys are looked for every so many seconds, and removed so many at a time.
SWEEP_INTERVAL = 5.0
SWEEP_ROWS = 250


@implementer(IClusterStore)
class SqlStore:
    """A subclass for each kind of database writes `makeBackend`."""

    def __init__(
        self,
        location: Path | str,
        loop: asyncio.AbstractEventLoop,
        node: str | None = None,
        *,
        patience: float = 5,
        deadline: float = 20,
        isVisitor: bool = False,
    ) -> None:
        """A Path is the data folder, and a str is a URL.

        With `node`, an id that is never used again, the store is shared with other nodes.
        `patience` scales the waits for a connection, a lock or a statement. `deadline` bounds a batch as a whole.
        A visitor, such as `reynard user`, makes a few changes beside a server that may be running. It takes no claim,
        which is the lock that keeps a second server from the store.
        """
        self._loop = loop
        self._deadline = deadline
        self._makeDatabase: Callable[[], Database] = lambda: (
            Database(self.makeBackend(location, patience), patience, isVisitor)
            if node is None
            else NodeDatabase(self.makeBackend(location, patience, node), patience, node)
        )
        # A bad URL or a missing driver shows now.
        self._database = self._makeDatabase()
        self._batcher: Batcher | None = None
        self._isVisitor = isVisitor
        self._sweeper: asyncio.Task[None] | None = None

    @staticmethod
    def makeBackend(location: Any, patience: float, node: str | None = None) -> Backend:
        """Does not connect. Raises `StoreError`."""
        raise NotImplementedError

    @property
    def isEvicted(self) -> bool:
        return self._database.isEvicted

    async def open(self) -> None:
        if self._batcher is not None:
            raise RuntimeError("The store is open already")
        # A new one, since the thread of an earlier opening may still be using its own.
        database = self._database = self._makeDatabase()
        batcher = Batcher(self._loop, database, self._deadline)
        try:
            await batcher.worker.call(database.open, _OPEN_DEADLINE)
        except BaseException as error:
            database.abandon()
            batcher.worker.stop(database.close)
            if isinstance(error, StoreError) or not isinstance(error, Exception):
                raise
            backend = database.backend
            raise StoreError(f"Cannot open the store {backend.name}: {backend.explain(error)}") from None
        self._batcher = batcher
        if not self._isVisitor:
            self._sweeper = self._loop.create_task(self._sweepForever())

    async def close(self) -> None:
        batcher, self._batcher, database = self._batcher, None, self._database
        if batcher is None:
            return
        if self._sweeper is not None:
            self._sweeper.cancel()
        try:
            await batcher.isIdle.wait()
            await batcher.worker.call(database.close, self._deadline)
        except TimeoutError:
            log.error("The store did not close within %g seconds", self._deadline)
        finally:
            batcher.worker.stop(database.close)

    def read(self, namespace: str, key: str) -> "asyncio.Future[tuple[bytes, int] | None]":
        return self._submit(self._database.read, _placeOf(namespace, key))

    def scan(
        self, namespace: str, prefix: str, after: str | None, limit: int
    ) -> "asyncio.Future[list[tuple[str, bytes, int]]]":
        first = encodeKey(prefix)
        # The least key after another is that key and a NUL. No key holds the byte FF.
        start = first if after is None else max(first, encodeKey(after) + b"\0")
        scan = Scan(encodeKey(namespace), start, first + b"\xff", min(max(limit, 0), 2**31 - 1))
        return self._submit(self._database.scan, scan)

    def commit(
        self,
        namespace: str,
        expected: Mapping[str, int],
        writes: Mapping[str, bytes | None],
        also: Changes | None = None,
        isOwn: bool = False,
    ) -> "asyncio.Future[int]":
        # Checked and copied on the caller's thread, so that one caller's mistake cannot fail the batch of the others.
        space, commit = encodeKey(namespace), Commit({}, {}, {}, isOwn)
        for key, version in expected.items():
            commit.expected[space, encodeKey(key)] = version
        for key, value in writes.items():
            commit.writes[space, encodeKey(key)] = value if value is None or type(value) is Expiring else bytes(value)
        if also is not None:
            commit.expected.update({_placeOf(*place): version for place, version in also.expected.items()})
            commit.writes.update({_placeOf(*place): value for place, (value, _) in also.writes.items()})
            commit.versions.update({_placeOf(*place): version for place, (_, version) in also.writes.items()})
        size = 0
        for place, value in commit.writes.items():
            size += len(place[0]) + len(place[1]) + len(value or b"")
        for place in commit.expected:
            size += len(place[0]) + len(place[1])
        return self._submit(self._database.commit, commit, size)

    def commitOwn(self, namespace: str, writes: Mapping[str, bytes | None]) -> "asyncio.Future[int]":
        return self.commit(namespace, {}, writes, isOwn=True)

    async def roll(self) -> dict[str, int]:
        return {node: version for node, _, version in await self.scan(NODES, "", None, 2**31)}

    def evict(self, node: str, version: int | None) -> "asyncio.Future[bool]":
        """After a refusal the outcome is unknown, and `roll` shows it."""
        checkKeys(node)
        return self._submit(self._database.evict, (node, version))

    async def _sweepForever(self) -> None:
        while not self.isEvicted:
            await asyncio.sleep(SWEEP_INTERVAL)
            # The batcher has logged the cause.
            with contextlib.suppress(Refusal):
                while await self._sweep() == SWEEP_ROWS:
                    await asyncio.sleep(0.01)

    async def _sweep(self) -> int:
        """Gives how many keys it has dealt with."""
        places = await self._submit(self._database.expired, SWEEP_ROWS)
        # Each expects its key to be absent, so one that has been written again meanwhile stays.
        commits = [self._submit(self._database.commit, Commit({each: 0}, {each: None}, {}, False)) for each in places]
        outcomes = await asyncio.gather(*commits, return_exceptions=True)
        return sum(not isinstance(each, Refusal) or each.code == "conflict" for each in outcomes)

    def _submit(self, step: Step, operation: Any, size: int = 0) -> "asyncio.Future[Any]":
        future: asyncio.Future[Any] = self._loop.create_future()
        if self._batcher is None:
            future.set_exception(unavailable())
        else:
            self._batcher.submit(step, operation, size, future)
        return future


def _placeOf(namespace: str, key: str) -> Place:
    return encodeKey(namespace), encodeKey(key)

"""What the SQL stores share. The database is only ever touched from the store's own thread."""

import asyncio
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from zope.interface import implementer

from ..interfaces import Changes, IClusterStore
from .backend import Backend
from .batcher import Batcher
from .database import Database
from .errors import StoreError, unavailable
from .futures import settle
from .keys import NODES, checkKeys, encodeKey
from .nodes import NodeDatabase
from .outages import log
from .statements import Commit, Evict, Operation, Place, Read, Scan
from .worker import Worker

# Long, because it includes upgrading a large store.
_OPEN_DEADLINE = 600


class _Parts(NamedTuple):
    worker: Worker
    database: Database
    batcher: Batcher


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
        A visitor makes a few changes beside a server that may be running, and does not claim the store.
        """
        self._node = node
        self._database: Database | None = None
        self._location = location
        self._loop = loop
        self._patience = patience
        self._deadline = deadline
        self._isVisitor = isVisitor
        self._parts: _Parts | None = None
        # A bad URL or a missing driver shows now.
        self.makeBackend(location, patience, node)

    @staticmethod
    def makeBackend(location: Any, patience: float, node: str | None = None) -> Backend:
        """Does not connect. Raises `StoreError`."""
        raise NotImplementedError

    @property
    def isEvicted(self) -> bool:
        return self._database is not None and self._database.isEvicted

    async def open(self) -> None:
        if self._parts is not None:
            raise RuntimeError("The store is open already")
        backend = self.makeBackend(self._location, self._patience, self._node)
        if self._node is None:
            database = self._database = Database(backend, self._patience, self._isVisitor)
        else:
            database = self._database = NodeDatabase(backend, self._patience, self._node)
        worker = Worker(self._loop)
        try:
            await self._inThread(worker, database.open, _OPEN_DEADLINE)
        except BaseException as error:
            database.abandon()
            worker.stop(database.close)
            if isinstance(error, StoreError) or not isinstance(error, Exception):
                raise
            raise StoreError(f"Cannot open the store {backend.name}: {backend.explain(error)}") from None
        self._parts = _Parts(worker, database, Batcher(self._loop, worker, backend, database, self._deadline))

    async def close(self) -> None:
        parts, self._parts = self._parts, None
        if parts is None:
            return
        try:
            await parts.batcher.drain()
            await self._inThread(parts.worker, parts.database.close, self._deadline)
        except TimeoutError:
            log.error("The store did not close within %g seconds", self._deadline)
        finally:
            parts.worker.stop(parts.database.close)

    def read(self, namespace: str, key: str) -> "asyncio.Future[tuple[bytes, int] | None]":
        return self._submit(Read(_placeOf(namespace, key)))

    def scan(
        self, namespace: str, prefix: str, after: str | None, limit: int
    ) -> "asyncio.Future[list[tuple[str, bytes, int]]]":
        first = encodeKey(prefix)
        # The least key after another is that key and a NUL. No key holds the byte FF.
        start = first if after is None else max(first, encodeKey(after) + b"\0")
        return self._submit(Scan(encodeKey(namespace), start, first + b"\xff", min(max(limit, 0), 2**31 - 1)))

    def commit(
        self,
        namespace: str,
        expected: Mapping[str, int],
        writes: Mapping[str, bytes | None],
        also: Changes | None = None,
    ) -> "asyncio.Future[int]":
        commit = _encoded(namespace, expected, writes, isOwn=False)
        if also is not None:
            commit = commit._replace(
                versions={_placeOf(*place): version for place, (_, version) in also.writes.items()}
            )
            commit.expected.update({_placeOf(*place): version for place, version in also.expected.items()})
            commit.writes.update({_placeOf(*place): value for place, (value, _) in also.writes.items()})
        return self._commit(commit)

    def commitOwn(self, namespace: str, writes: Mapping[str, bytes | None]) -> "asyncio.Future[int]":
        return self._commit(_encoded(namespace, {}, writes, isOwn=True))

    async def roll(self) -> dict[str, int]:
        return {node: version for node, _, version in await self.scan(NODES, "", None, 2**31)}

    def evict(self, node: str, version: int | None) -> "asyncio.Future[bool]":
        """After a refusal the outcome is unknown, and `roll` shows it."""
        checkKeys(node)
        return self._submit(Evict(node, version))

    def _commit(self, commit: Commit) -> "asyncio.Future[int]":
        size = sum(len(space) + len(key) + len(value or b"") for (space, key), value in commit.writes.items())
        return self._submit(commit, size + sum(len(space) + len(key) for space, key in commit.expected))

    def _submit(self, operation: Operation, size: int = 0) -> "asyncio.Future[Any]":
        future: asyncio.Future[Any] = self._loop.create_future()
        if self._parts is None:
            settle(future, unavailable())
        else:
            self._parts.batcher.submit(operation, size, future)
        return future

    def _inThread(self, worker: Worker, work: Callable[[], None], seconds: float) -> "asyncio.Future[None]":
        future: asyncio.Future[None] = self._loop.create_future()
        late = TimeoutError(f"no answer within {seconds:g} seconds")
        worker.run(work, lambda outcome: settle(future, outcome), seconds, lambda: settle(future, late))
        return future


def _placeOf(namespace: str, key: str) -> Place:
    return encodeKey(namespace), encodeKey(key)


def _encoded(namespace: str, expected: Mapping[str, int], writes: Mapping[str, bytes | None], isOwn: bool) -> Commit:
    """Checked and copied on the caller's thread, so that one caller's mistake cannot fail the batch of the others."""
    space = encodeKey(namespace)
    return Commit(
        {(space, encodeKey(key)): version for key, version in expected.items()},
        {(space, encodeKey(key)): None if value is None else bytes(value) for key, value in writes.items()},
        isOwn,
    )

"""The blocking half of the SQL store: one connection, its transactions, and what to do when it breaks."""

import contextlib
import secrets
import threading
import time
from collections.abc import Callable
from typing import TypeVar

from sqlalchemy import Connection, select
from sqlalchemy.exc import SQLAlchemyError

from .backend import Backend
from .errors import StoreError
from .keys import NODES, encodeKey
from .schema import entries, makeCurrent, state
from .statements import Commit, Place, Scan, Statements

T = TypeVar("T")

# Between two tries for a lock. SQLite itself does not wait at all where that could deadlock.
_PAUSE = 0.0002


class OutcomeUnknown(Exception):
    """The connection broke during COMMIT, and the database could not be asked in time what became of it."""


class Database:
    """Belongs to the store's thread. Only `abandon` and `resume` are called from another."""

    def __init__(self, backend: Backend, patience: float, isVisitor: bool) -> None:
        self.isEvicted = False
        self._isVisitor = isVisitor
        self.backend = backend
        self._patience = patience
        self._statements = Statements(backend)
        self._connection: Connection | None = None
        self._owner = secrets.token_hex(16)
        self._lastVersion = 0
        self._isSuperseded = False
        self._isAbandoned = threading.Event()

    def open(self) -> None:
        self._whenFree(self._open)

    def _open(self) -> None:
        try:
            connection = self._connection = self.backend.connect(claim=not self._isVisitor)
            self.backend.beginOpening(connection)
            makeCurrent(connection, self.backend.name, mayUpgrade=not self._isVisitor)
            self._register(connection)
            connection.exec_driver_sql("COMMIT")
        except BaseException:
            self.close()
            raise

    def _register(self, connection: Connection) -> None:
        """Writes down who has opened the store, within the transaction that opens it."""
        if self._isVisitor:
            # The server counts versions in its memory, so these come from a range that it will never reach.
            self._lastVersion = 2**62 + secrets.randbits(61)
            return
        connection.execute(state.update().values(owner=self._owner))
        # Nodes that are only cut off must never write again.
        connection.execute(entries.delete().where(entries.c.namespace == encodeKey(NODES)))
        self._lastVersion = self._storedVersion(connection)

    def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection is not None:
            with contextlib.suppress(SQLAlchemyError):
                connection.close()
        self.backend.release()

    def abandon(self) -> None:
        """Nobody waits for the work in hand any more, so no further step of it may start."""
        self._isAbandoned.set()
        self.backend.interrupt()

    def resume(self) -> None:
        self._isAbandoned.clear()

    def read(self, places: list[Place]) -> list[tuple[bytes, int] | None]:
        return self._attempt(lambda connection: self._statements.read(connection, places))

    def scan(self, scans: list[Scan]) -> list[list[tuple[str, bytes, int]]]:
        return self._attempt(lambda connection: [self._statements.scan(connection, scan) for scan in scans])

    def expired(self, limits: list[int]) -> list[list[Place]]:
        return self._attempt(lambda connection: [self._statements.expired(connection, limit) for limit in limits])

    def commit(self, commits: list[Commit]) -> list[int | None]:
        """In one transaction. Gives each commit's version, or None for a conflict."""

        def write(connection: Connection) -> tuple[Connection, list[int | None]]:
            connection.exec_driver_sql(self.backend.begin)
            outcomes = self._statements.apply(connection, commits, self._takeVersions(connection, commits))
            self._checkWanted()
            return connection, outcomes

        connection, outcomes = self._attempt(write)
        try:
            connection.exec_driver_sql("COMMIT")
        except Exception:
            if self._recover() or not self._hasCommitted():
                raise
        else:
            self.backend.committed(connection)
        return outcomes

    def evict(self, evictions: list[tuple[str, int | None]]) -> list[bool]:
        raise StoreError("only a node can evict one")

    def _takeVersions(self, connection: Connection, commits: list[Commit]) -> int:
        """Gives the first of the commits' versions, and locks out the writers that could conflict with them."""
        # A failed batch uses up its versions too, so the stored count shows which batch committed last.
        self._lastVersion += len(commits)
        self._statements.lock(connection, None if self._isVisitor else self._lastVersion)
        return self._lastVersion - len(commits) + 1

    def _attempt(self, work: Callable[[Connection], T]) -> T:
        return self._whenFree(lambda: self._onConnection(work))

    def _whenFree(self, work: Callable[[], T]) -> T:
        deadline = time.monotonic() + self._patience
        while True:
            try:
                return work()
            except Exception as error:
                if not self.backend.isBusy(error) or time.monotonic() > deadline or self._isAbandoned.wait(_PAUSE):
                    raise

    def _onConnection(self, work: Callable[[Connection], T]) -> T:
        """A connection that broke while it was idle costs nobody a refusal: the work runs again on a new one."""
        mayRetry = self._connection is not None
        while True:
            self._checkWanted()
            connection = self._connection or self._reconnect()
            try:
                return work(connection)
            except Exception:
                if self._recover() or not mayRetry:
                    raise
                mayRetry = False

    def _recover(self) -> bool:
        """Rolls back after an error. Gives whether the connection has survived."""
        if (connection := self._connection) is not None:
            if not connection.invalidated:
                # SQLite objects if the error has ended the transaction already.
                with contextlib.suppress(SQLAlchemyError):
                    connection.exec_driver_sql("ROLLBACK")
            if not connection.invalidated:
                return True
        self.close()
        return False

    def _reconnect(self) -> Connection:
        if self._isVisitor:
            raise StoreError("the connection broke")
        if not self._isSuperseded:
            try:
                self._connection = self.backend.connect(claim=True)
                if self._isStillOurs(self._connection):
                    return self._connection
            except BaseException:
                self.close()
                raise
            # What this server holds in memory may be out of date now, so it must never write again.
            self._isSuperseded = True
            self.close()
        raise StoreError("Another server opened the store while this one was cut off from it. Restart this server.")

    def _isStillOurs(self, connection: Connection) -> bool:
        return bool(connection.scalar(select(state.c.owner)) == self._owner)

    def _storedVersion(self, connection: Connection) -> int:
        """The last version of the last batch that was committed."""
        return int(connection.execute(select(state.c.version)).scalar_one())

    def _hasCommitted(self) -> bool:
        deadline = time.monotonic() + 2 * self._patience
        while True:
            try:
                return self._attempt(self._storedVersion) == self._lastVersion
            except Exception as error:
                isHopeless = self._isSuperseded or self.isEvicted
                if isHopeless or time.monotonic() > deadline or self._isAbandoned.wait(self._patience / 50):
                    cause = self.backend.explain(error)
                    raise OutcomeUnknown(f"the connection broke during a commit of unknown outcome: {cause}") from None

    def _checkWanted(self) -> None:
        if self._isAbandoned.is_set():
            raise TimeoutError("the database did not answer in time")

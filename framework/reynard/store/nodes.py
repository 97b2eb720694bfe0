"""The blocking half of a store that several nodes share. A node may write only while it has a row in `NODES`.

Locks are taken in one order: the state's row, then a node's row, then other entries.
"""

from collections.abc import Sequence

from sqlalchemy import Connection, and_, bindparam, select

from .backend import Backend
from .database import Database, OutcomeUnknown
from .errors import StoreError
from .keys import NODES, encodeKey
from .schema import entries, state
from .statements import Commit, Evict

# How many versions a node takes for its own keys. At a thousand blocks a second, 2**53 is 28 years away.
BLOCK = 10_000

_ROW = and_(entries.c.namespace == encodeKey(NODES), entries.c.key == bindparam("node"))
_VERSION = select(entries.c.version).where(_ROW)
_RENEW = entries.update().where(_ROW).values(version=bindparam("last"))
_TAKE = state.update().values(version=state.c.version + bindparam("count"))
_TAKE_AND_TELL = _TAKE.returning(state.c.version)


class NodeDatabase(Database):
    def __init__(self, backend: Backend, patience: float, node: str) -> None:
        super().__init__(backend, patience, isVisitor=False)
        self._node = node
        self._key = encodeKey(node)
        self._spare = range(0)

    def commit(self, commits: Sequence[Commit]) -> list[int | None]:
        count = len(commits)
        # Versions from a new block are above all others, so those of a key that nodes share still rise.
        needsBlock = count > len(self._spare) or not all(commit.isOwn for commit in commits)
        spare, self._spare = self._spare, self._spare[count:]

        def write(connection: Connection) -> tuple[Connection, range, list[int | None]]:
            connection.exec_driver_sql(self._backend.begin)
            block = self._takeBlock(connection, count + BLOCK) if needsBlock else spare
            self._lastVersion = block[count - 1]
            if not connection.execute(_RENEW, {"node": self._key, "last": self._lastVersion}).rowcount:
                self.isEvicted = True
            self._checkEnrolled()
            outcomes = self._statements.apply(connection, commits, block[0])
            self._checkWanted()
            return connection, block, outcomes

        self._checkEnrolled()
        connection, block, outcomes = self._attempt(write)
        try:
            self._finish(connection)
        except OutcomeUnknown:
            if needsBlock:
                self._spare = range(0)
            raise
        # Only now: another node gets the same block after a rollback.
        self._spare = block[count:]
        return outcomes

    def evict(self, eviction: Evict) -> bool:
        victim = {"node": encodeKey(eviction.node)}
        delete = entries.delete().where(_ROW)
        if eviction.version is not None:
            delete = delete.where(entries.c.version == eviction.version)

        def write(connection: Connection) -> tuple[Connection, bool]:
            self._backend.endStuckTransaction(connection, eviction.node)
            connection.exec_driver_sql(self._backend.begin)
            # Evictions take turns, so of two nodes that evict each other, one stays.
            self._statements.lock(connection, None)
            if connection.scalar(_VERSION, {"node": self._key}) is None:
                self.isEvicted = True
            self._checkEnrolled()
            isDeleted = bool(connection.execute(delete, victim).rowcount)
            self._checkWanted()
            return connection, isDeleted

        self._checkEnrolled()
        connection, isDeleted = self._attempt(write)
        try:
            connection.exec_driver_sql("COMMIT")
        except Exception:
            self._recover()
            raise
        self.isEvicted = isDeleted and eviction.node == self._node
        return isDeleted

    def _enter(self, connection: Connection) -> None:
        block = self._takeBlock(connection, 1 + BLOCK)
        if connection.scalar(_VERSION, {"node": self._key}) is not None:
            raise StoreError(f"The store {self._backend.name} has a node {self._node} already. An id is used once.")
        # A single server that was cut off learns from this that it is out of date.
        connection.execute(state.update().values(owner=self._owner))
        row = {"namespace": encodeKey(NODES), "key": self._key, "version": block[0], "value": b""}
        connection.execute(entries.insert().values(row))
        self._spare = block[1:]

    def _isStillOurs(self, connection: Connection) -> bool:
        """Each commit finds that out for itself."""
        return True

    def _storedVersion(self, connection: Connection) -> int:
        # The broken connection's transaction holds the row until it has ended, one way or the other.
        version: int | None = connection.scalar(_VERSION.with_for_update(), {"node": self._key})
        if version is None:
            self.isEvicted = True
            raise self._evicted()
        return version

    def _takeBlock(self, connection: Connection, count: int) -> range:
        """Makes every other `commit` wait for the end of the transaction."""
        if connection.dialect.update_returning:
            last = connection.execute(_TAKE_AND_TELL, {"count": count}).scalar_one()
        else:
            # SQLite before 3.35.
            connection.execute(_TAKE, {"count": count})
            last = connection.execute(select(state.c.version)).scalar_one()
        return range(last - count + 1, last + 1)

    def _checkEnrolled(self) -> None:
        if self.isEvicted:
            raise self._evicted()

    def _evicted(self) -> StoreError:
        return StoreError(f"the node {self._node} has been evicted, and may write no more")

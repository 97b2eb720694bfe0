"""The blocking half of a store that several nodes share. A node may write only while it has a row in `NODES`.

Locks are taken in one order: the state's row, then a node's row, then other entries.
"""

from sqlalchemy import Connection, and_, bindparam, select

from .backend import Backend
from .database import Database, OutcomeUnknown
from .errors import StoreError
from .keys import NODES, encodeKey
from .schema import entries, state
from .statements import Commit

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
        # The versions that this node has left, and those from which the current batch takes its own.
        self._spare = self._block = range(0)
        self._needsBlock = False

    def commit(self, commits: list[Commit]) -> list[int | None]:
        self._checkEnrolled()
        # Versions from a new block are above all others, so those of a key that nodes share still rise.
        self._needsBlock = len(commits) > len(self._spare) or not all(commit.isOwn for commit in commits)
        self._block, self._spare = self._spare, self._spare[len(commits) :]
        try:
            outcomes = super().commit(commits)
        except OutcomeUnknown:
            if self._needsBlock:
                self._spare = range(0)
            raise
        # Only now: another node gets the same block after a rollback.
        self._spare = self._block[len(commits) :]
        return outcomes

    def _takeVersions(self, connection: Connection, commits: list[Commit]) -> int:
        if self._needsBlock:
            self._block = self._takeBlock(connection, len(commits) + BLOCK)
        self._lastVersion = self._block[len(commits) - 1]
        self._checkEnrolled(connection.execute(_RENEW, {"node": self._key, "last": self._lastVersion}).rowcount > 0)
        return self._block[0]

    def evict(self, evictions: list[tuple[str, int | None]]) -> list[bool]:
        return [self._evict(node, version) for node, version in evictions]

    def _evict(self, node: str, version: int | None) -> bool:
        delete = entries.delete().where(_ROW)
        if version is not None:
            delete = delete.where(entries.c.version == version)

        def write(connection: Connection) -> tuple[Connection, bool]:
            self.backend.endStuckTransaction(connection, node)
            connection.exec_driver_sql(self.backend.begin)
            # Evictions take turns, so of two nodes that evict each other, one stays.
            self._statements.lock(connection, None)
            self._checkEnrolled(connection.scalar(_VERSION, {"node": self._key}) is not None)
            isDeleted = bool(connection.execute(delete, {"node": encodeKey(node)}).rowcount)
            self._checkWanted()
            return connection, isDeleted

        self._checkEnrolled()
        connection, isDeleted = self._attempt(write)
        try:
            connection.exec_driver_sql("COMMIT")
        except Exception:
            self._recover()
            raise
        self.isEvicted = isDeleted and node == self._node
        return isDeleted

    def _register(self, connection: Connection) -> None:
        block = self._takeBlock(connection, 1 + BLOCK)
        if connection.scalar(_VERSION, {"node": self._key}) is not None:
            raise StoreError(f"The store {self.backend.name} has a node {self._node} already. An id is used once.")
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
        version = connection.scalar(_VERSION.with_for_update(), {"node": self._key})
        self._checkEnrolled(version is not None)
        return version or 0

    def _takeBlock(self, connection: Connection, count: int) -> range:
        """Makes every other `commit` wait for the end of the transaction."""
        if connection.dialect.update_returning:
            last = connection.execute(_TAKE_AND_TELL, {"count": count}).scalar_one()
        else:
            # SQLite before 3.35.
            connection.execute(_TAKE, {"count": count})
            last = connection.execute(select(state.c.version)).scalar_one()
        return range(last - count + 1, last + 1)

    def _checkEnrolled(self, hasRow: bool = True) -> None:
        """Raises if this node's row is gone, or has been found gone before."""
        self.isEvicted |= not hasRow
        if self.isEvicted:
            raise StoreError(f"the node {self._node} has been evicted, and may write no more")

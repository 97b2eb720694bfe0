"""What differs between the kinds of database."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

from sqlalchemy import Connection, Subquery, Table
from sqlalchemy.exc import DBAPIError

from .errors import StoreError

Row = tuple[bytes, bytes, int, bytes]
"""A namespace, a key, a number and a value."""


class Backend(ABC):
    """Blocks, and belongs to the store's thread. Only `interrupt` is called from another."""

    name: str
    """Where the store is, without credentials."""

    node: str | None
    """The id of a cluster's node, or None for a single server."""

    begin: str
    """The SQL that starts a writing transaction."""

    insert: Callable[[Table], Any]
    """The dialect's INSERT, which has ON CONFLICT."""

    rows: Subquery
    """What `pack` was given, as the columns `namespace`, `key`, `number` and `value`.

    So one fixed statement serves a batch of any size. `executemany` would have to win the GIL back after every row,
    which takes up to 5 ms while the server's main thread is busy.
    """

    @abstractmethod
    def pack(self, rows: Sequence[Row]) -> dict[str, Any]:
        """The parameters for a statement that uses `rows`."""

    @abstractmethod
    def connect(self, claim: bool) -> Connection:
        """Gives a connection in autocommit mode.

        With `claim`, it takes the lock that keeps other servers from the store, and that nodes share. Once a single
        server has that, its earlier connections have ended.
        """

    @abstractmethod
    def release(self) -> None:
        """Gives up what `connect` took, even if it failed. The connection has been closed."""

    def interrupt(self) -> None:  # noqa: B027
        """Ends the running statement's wait. SQLite's for a lock ends by itself, and nothing ends one for the disk."""

    def beginOpening(self, connection: Connection) -> None:
        """Starts a transaction that excludes any other opening, even while there are no tables to lock."""
        connection.exec_driver_sql(self.begin)

    def endStuckTransaction(self, connection: Connection, node: str) -> None:  # noqa: B027
        """Frees the locks of a node that has stopped in mid-transaction. In SQLite, only its process's end does."""

    def committed(self, connection: Connection) -> None:  # noqa: B027
        """Housekeeping after a commit. It must not raise."""

    def isBusy(self, error: BaseException) -> bool:
        """Whether the statement did not wait for a lock, and is to be tried again."""
        return False

    def explain(self, error: BaseException) -> str:
        """The driver's words on one line. SQLAlchemy's own would quote the statement."""
        cause = error.orig if isinstance(error, DBAPIError) else error
        return " ".join(str(cause).split()) or type(cause).__name__

    def inUse(self) -> StoreError:
        if self.node is None:
            user = "another server, or by the nodes of a cluster"
        else:
            user = "a server that is no node of a cluster, or is being restored"
        return StoreError(f"The store {self.name} is in use by {user}. Stop that first, or use another store.")

"""Fills an empty PostgreSQL store with the entries of another store."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import Any

from sqlalchemy import Connection, func, select

from .backend import Backend
from .errors import StoreError
from .schema import entries, makeCurrent, state

StoredEntry = tuple[bytes, bytes, int, bytes, int | None]
"""The columns of `entries`, in their order."""

_COPY = f"COPY {entries.name} ({', '.join(entries.c.keys())}) FROM STDIN (FORMAT BINARY)"
_TYPES = ("bytea", "bytea", "bigint", "bytea", "bigint")
# In one long COPY, libpq would buffer all that the database has not taken yet.
_BATCH_BYTES = 2**21
_ROW_OVERHEAD = 250


def fill(backend: Backend, rows: Iterable[StoredEntry], lastVersion: int) -> None:
    """In one transaction, which closing the connection rolls back. No server can open the store meanwhile."""
    try:
        with closing(backend.connect(claim=True)) as connection:
            backend.beginOpening(connection)
            connection.exec_driver_sql("SET LOCAL statement_timeout = 0")
            makeCurrent(connection, backend.name, mayUpgrade=True)
            # The lock keeps `reynard user` out, and a server that was only cut off finds that it is not the owner.
            connection.execute(state.update().values(owner="", version=func.greatest(state.c.version, lastVersion)))
            if connection.scalar(select(entries.c.version).limit(1)) is not None:
                raise StoreError(f"The store {backend.name} is not empty. Use a new database. Nothing was changed.")
            for batch in _batches(rows):
                _copy(connection, batch)
            # So that the first queries are not planned for an empty table.
            connection.exec_driver_sql(f"ANALYZE {entries.name}")
            connection.exec_driver_sql("COMMIT")
    finally:
        backend.release()


def _batches(rows: Iterable[StoredEntry]) -> Iterator[list[StoredEntry]]:
    batch, size = [], 0
    for row in rows:
        batch.append(row)
        size += _ROW_OVERHEAD + len(row[0]) + len(row[1]) + len(row[3])
        if size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    yield batch


def _copy(connection: Connection, batch: list[StoredEntry]) -> None:
    driver: Any = connection.connection.driver_connection
    with driver.cursor() as cursor, cursor.copy(_COPY) as copy:
        copy.set_types(_TYPES)
        for row in batch:
            copy.write_row(row)

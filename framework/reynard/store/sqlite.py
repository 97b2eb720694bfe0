"""The embedded store: one SQLite file."""

import os
import sqlite3
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import msgspec
from sqlalchemy import Connection, LargeBinary, NullPool, String, bindparam, create_engine, func, inspect, select
from sqlalchemy.dialects import sqlite
from sqlalchemy.exc import DatabaseError

from .backend import Backend, Row
from .errors import StoreError
from .permissions import createPrivate, makePrivate
from .schema import checkFormat, formats
from .sql import SqlStore
from .urls import BAD_URL, embeddedFile

_PRAGMAS = (
    # With NORMAL, a power cut could take back commits that were acknowledged. FULL syncs the log at each one.
    "synchronous = FULL",
    # On macOS, a plain fsync leaves the data in the drive's cache.
    "fullfsync = ON",
    # SQLite copies each page that a statement changes, in case it fails. A large batch's copies would go to a file.
    "temp_store = MEMORY",
)
# Upserts came with this one.
_OLDEST_VERSION = (3, 24)
_LOG_BYTES = 16 * 1024 * 1024
# A log that starts again is cut back to its limit, so a longer one is due for a checkpoint. SQLite's own come as often.
_NODES_LOG_BYTES = 4 * 1024 * 1024
_CHECKPOINT_BUSY_TIMEOUT = 0.02
# SQLite sleeps ever longer between its tries for a lock, so a node that has waited longest would have the least chance.
_NODES_BUSY_TIMEOUT = 0.001


class SqliteStore(SqlStore):
    @staticmethod
    def makeBackend(location: Path | str, patience: float, node: str | None = None) -> Backend:
        if (file := embeddedFile(location)) is None:
            raise StoreError(BAD_URL)
        return SqliteBackend(file, patience, node)


class SqliteBackend(Backend):
    def __init__(self, file: Path, patience: float, node: str | None = None) -> None:
        self.node = node
        self._file = file.resolve()
        self._patience = patience
        self._claim: sqlite3.Connection | None = None
        self.name = str(self._file)
        self.begin = "BEGIN IMMEDIATE"
        self.insert = sqlite.insert

        # SQLite has no arrays, and its JSON has no bytes. So the rows are one blob, and JSON says where to cut it.
        each = func.json_each(bindparam("layout", type_=String)).table_valued("value")
        blob = bindparam("blob", type_=LargeBinary)
        fields = [func.json_extract(each.c.value, f"$[{index}]") for index in range(7)]
        self.rows = select(
            func.substr(blob, fields[0], fields[1]).label("namespace"),
            func.substr(blob, fields[2], fields[3]).label("key"),
            func.substr(blob, fields[4], fields[5]).label("value"),
            fields[6].label("number"),
        ).subquery()

    def pack(self, rows: Sequence[Row]) -> dict[str, Any]:
        # The blob is never empty, since any part of an empty one is NULL.
        blob = bytearray(1)
        layout = []
        for namespace, key, number, value in rows:
            keyAt = len(blob) + 1 + len(namespace)
            layout.append((len(blob) + 1, len(namespace), keyAt, len(key), keyAt + len(key), len(value), number))
            blob += namespace + key + value
        return {"blob": blob, "layout": msgspec.json.encode(layout).decode()}

    def connect(self, claim: bool) -> Connection:
        _checkLibrary()
        folder = self._file.parent
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for path in (folder, self._file):
            if path.exists() and not os.access(path, os.W_OK):
                raise StoreError(f"Cannot open the store: this user may not write to {path}.")
        if claim:
            self.takeClaim()
        if self._file.exists():
            self._checkFile()
        # SQLite gives the files that it makes beside this one the same mode.
        createPrivate(self._file)
        makePrivate(Path(f"{self._file}{suffix}") for suffix in ("", "-wal", "-shm", ".lock"))
        pragmas = [*_PRAGMAS, f"journal_size_limit = {_LOG_BYTES if self.node is None else _NODES_LOG_BYTES}"]
        if self.node is not None or not claim:
            # See `committed`. A single server's own are safe, as long as no visitor makes any.
            pragmas.append("wal_autocheckpoint = 0")
        connection = self._open("rw")
        try:
            if connection.exec_driver_sql("PRAGMA journal_mode = WAL").scalar() != "wal":
                raise StoreError(f"The store {self.name} is on a file system where SQLite cannot keep its log.")
            for pragma in pragmas:
                connection.exec_driver_sql(f"PRAGMA {pragma}").close()
        except BaseException:
            connection.close()
            raise
        return connection

    def committed(self, connection: Connection) -> None:
        """A node's checkpoint, made while nobody can write.

        Before SQLite 3.51.3, one that begins just as another process starts the log again marks pages as copied that
        are not, which corrupts the file. The mode FULL is no help: if it cannot get the lock, it goes on without.
        """
        if self.node is None:
            return
        # The commit stands in any case, and the next one tries again.
        with suppress(OSError, sqlite3.Error, DatabaseError):
            if os.path.getsize(f"{self._file}-wal") > _NODES_LOG_BYTES:
                with closing(self._connect("rw", _CHECKPOINT_BUSY_TIMEOUT)) as guard:
                    guard.execute(self.begin)
                    connection.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)").close()

    def release(self) -> None:
        if self._claim is not None:
            self._claim.close()
        self._claim = None

    def isBusy(self, error: BaseException) -> bool:
        code = getattr(getattr(error, "orig", None), "sqlite_errorcode", 0)
        return self.node is not None and code & 0xFF == sqlite3.SQLITE_BUSY

    def takeClaim(self) -> None:
        # Whoever can read it can lock it.
        createPrivate(Path(f"{self._file}.lock"))
        # SQLite's own file lock is portable and dies with the process. On a file of its own, it lets backups read.
        self._claim = sqlite3.connect(f"{self._file}.lock", timeout=self._patience / 2, isolation_level=None)
        lock = "BEGIN EXCLUSIVE" if self.node is None else "BEGIN; SELECT count(*) FROM sqlite_master"
        try:
            self._claim.executescript(f"PRAGMA journal_mode = OFF; {lock}")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise self.inUse() from None
            raise

    def _checkFile(self) -> None:
        # On closing, a writable connection would fold the log of a crashed server into the file. A read-only one
        # would leave a new, empty log behind.
        try:
            with self._open("ro" if Path(f"{self._file}-wal").exists() else "rw") as connection:
                tables = inspect(connection).get_table_names()
                if formats.name in tables:
                    checkFormat(connection, self.name)
                elif tables:
                    raise StoreError(f"{self.name} is not a Reynard store: it is another program's database.")
        except DatabaseError as error:
            if getattr(error.orig, "sqlite_errorcode", None) == sqlite3.SQLITE_NOTADB:
                raise StoreError(f"{self.name} is not a Reynard store: it is not an SQLite file.") from None
            raise

    def _connect(self, mode: str, timeout: float) -> sqlite3.Connection:
        return sqlite3.connect(f"{self._file.as_uri()}?mode={mode}", uri=True, timeout=timeout)

    def _open(self, mode: str) -> Connection:
        def create() -> sqlite3.Connection:
            return self._connect(mode, self._patience if self.node is None else _NODES_BUSY_TIMEOUT)

        return create_engine(
            "sqlite://", creator=create, poolclass=NullPool, isolation_level="AUTOCOMMIT", hide_parameters=True
        ).connect()


def _checkLibrary() -> None:
    with suppress(sqlite3.OperationalError), closing(sqlite3.connect(":memory:")) as connection:
        connection.execute("SELECT * FROM json_each('[]')")
        if sqlite3.sqlite_version_info >= _OLDEST_VERSION:
            return
    raise StoreError(
        f"The embedded store needs SQLite 3.24 or later, with its JSON functions. This Python has "
        f"{sqlite3.sqlite_version}. Use another Python, or PostgreSQL."
    )

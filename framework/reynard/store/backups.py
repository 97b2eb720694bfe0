"""Copies the embedded store to a file, and such a file back, or into PostgreSQL."""

import os
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from .errors import StoreError
from .filling import fill
from .location import schemeOf
from .postgresql import PostgresqlStore
from .schema import FORMATS, entries, formats, state
from .sqlite import SqliteBackend
from .urls import embeddedFile

_PATIENCE = 5
_LOG, _INDEX, _LOCK = "-wal", "-shm", ".lock"
# Bytes 18 and 19 of a backup. A store, which keeps a log, has twos.
_WITHOUT_LOG = b"\1\1"


class Copied(NamedTuple):
    store: Path | str
    entries: int
    kept: Path | None = None
    """The folder that holds the store that was replaced."""


def backUp(location: Path | str, target: Path, mayReplace: bool = False) -> Copied:
    if _isPostgresql(location):
        raise StoreError("This server's store is in PostgreSQL, and this command is for the embedded one. Use pg_dump.")
    store = _fileOf(location)
    with _explained(f"Cannot back up {store} to {target}"):
        if not store.is_file():
            raise StoreError(f"There is no store at {store}. Check --config and --data.")
        if target.is_dir():
            raise StoreError(f"{target} is a folder. Name a file.")
        if not target.parent.is_dir():
            raise StoreError(f"There is no folder {target.parent}.")
        _refuseOwnFiles(store, target)
        if _beside(target, _LOG).exists():
            raise StoreError(f"{target} has an SQLite log beside it, so it may be in use. Choose another name.")
        if os.path.lexists(target):
            if not _isReplaceable(target):
                raise StoreError(f"{target} exists already, and is not a backup. Choose another name.")
            if not mayReplace:
                raise StoreError(f"{target} exists already. Choose another name, or replace it with --force.")
        # As in opening the store: neither fold a crashed server's log into the file, nor leave a new one behind.
        mode = "mode=ro" if _beside(store, _LOG).exists() else "mode=rw"
        with _checkedCopy(store, mode, target.parent) as (copy, count):
            if not mayReplace:
                # Another backup may have taken the name meanwhile.
                target.touch(0o600, exist_ok=False)
            copy.replace(target)
        _sync(target.parent)
    return Copied(store, count)


def restoreFrom(location: Path | str, source: Path) -> Copied:
    if _isPostgresql(location):
        return _restoreToPostgresql(str(location), source)
    store = _fileOf(location)
    with _explained(f"Cannot restore {store} from {source}"):
        mode = _modeToRead(source)
        _refuseOwnFiles(store, source)
        # On the store's disk, but its folder is made only for a file that has passed the check.
        nearest = next(folder for folder in store.parents if folder.exists())
        with _checkedCopy(source, mode, nearest) as (copy, count):
            store.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with _claimed(store):
                _giveAway(store, copy)
                kept = _keep(store)
                # The old log must never meet the new file.
                for suffix in (_LOG, _INDEX):
                    _beside(store, suffix).unlink(missing_ok=True)
                _sync(store.parent)
                copy.replace(store)
                _sync(store.parent)
    return Copied(store, count, kept)


def _restoreToPostgresql(url: str, source: Path) -> Copied:
    backend = PostgresqlStore.makeBackend(url, _PATIENCE)
    try:
        with _diagnosed(source), closing(_connect(source, _modeToRead(source))) as reader:
            # One snapshot for the check, the last version and the entries.
            reader.execute("BEGIN")
            count = _check(reader, source)
            [lastVersion] = reader.execute(f"SELECT version FROM {state.name}").fetchone()
            # A column that an older format lacks is empty, as after an upgrade.
            present = {column[1] for column in reader.execute(f"PRAGMA table_info({entries.name})")}
            columns = ", ".join(column.name if column.name in present else "NULL" for column in entries.c)
            fill(backend, reader.execute(f"SELECT {columns} FROM {entries.name}"), lastVersion)
    except StoreError:
        raise
    except Exception as error:
        raise StoreError(f"Cannot restore {backend.name} from {source}: {backend.explain(error)}") from None
    return Copied(backend.name, count)


def _isPostgresql(location: Path | str) -> bool:
    return schemeOf(location) in ("postgres", "postgresql")


def _modeToRead(source: Path) -> str:
    if not source.is_file():
        raise StoreError(f"There is no file at {source}.")
    # A store that was kept, or copied from a crashed server, has its last commits in its log.
    return "mode=ro" if _beside(source.resolve(), _LOG).exists() else "immutable=1"


def _fileOf(location: Path | str) -> Path:
    if (file := embeddedFile(location)) is None:
        raise StoreError("This command is for the embedded store, and this server uses another kind.")
    return file.resolve()


def _refuseOwnFiles(store: Path, other: Path) -> None:
    if other.resolve() in [_beside(store, suffix) for suffix in ("", _LOG, _INDEX, _LOCK)]:
        raise StoreError(f"{other} is a file of the store itself.")


def _isReplaceable(file: Path) -> bool:
    """An earlier backup, or an empty file such as `mktemp` makes. Another server's store is neither."""
    if not file.is_file() or _beside(file, _LOCK).exists():
        return False
    with file.open("rb") as opened:
        header = opened.read(20)
    if header.startswith(b"SQLite format 3\0") and header.endswith(_WITHOUT_LOG):
        with suppress(sqlite3.DatabaseError), closing(_connect(file, "immutable=1")) as connection:
            return _count(connection, formats.name) > 0
    return not header


@contextmanager
def _checkedCopy(source: Path, mode: str, folder: Path) -> Iterator[tuple[Path, int]]:
    """A private, synced copy in `folder`, and its number of entries. It is deleted unless the caller moves it."""
    with tempfile.TemporaryDirectory(prefix=".reynard-copy-", dir=folder) as scratch:
        copy = Path(scratch, "copy")
        copy.touch(0o600)
        with _diagnosed(source), closing(_connect(source, mode)) as reader, closing(sqlite3.connect(copy)) as writer:
            # In one step, which reads one snapshot and holds up no writer. In several, each write would restart it.
            reader.backup(writer, progress=_giveUpIfLocked)
            # So that the copy is one file, and reading it makes no others.
            writer.execute("PRAGMA journal_mode = DELETE").close()
            count = _check(writer, source)
        _sync(copy)
        yield copy, count


@contextmanager
def _diagnosed(source: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_NOTADB:
            raise StoreError(f"{source} is not a Reynard store: it is not an SQLite file.") from None
        if code == sqlite3.SQLITE_CORRUPT:
            raise StoreError(f"{source} is damaged: {error}.") from None
        raise


def _giveUpIfLocked(status: int, remaining: int, total: int) -> None:
    """Python would try again for ever."""
    if status in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
        raise sqlite3.OperationalError("another program keeps it locked")


def _check(copy: sqlite3.Connection, source: Path) -> int:
    [verdict] = copy.execute("PRAGMA integrity_check(1)").fetchone()
    if verdict != "ok":
        raise StoreError(f"{source} is damaged: {verdict.splitlines()[-1]}.")
    tables = {name for (name,) in copy.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
    if formats.name not in tables:
        cause = "it is another program's database" if tables else "it is empty"
        raise StoreError(f"{source} is not a Reynard store: {cause}.")
    [found] = copy.execute(f"SELECT max(version_num) FROM {formats.name}").fetchone()
    if found is not None and found not in FORMATS:
        raise StoreError(
            f"{source} has format {found}, from a newer release of Reynard. This one reads formats up to {FORMATS[-1]}."
        )
    if found is None or not {entries.name, state.name} <= tables or _count(copy, state.name) != 1:
        raise StoreError(f"{source} is damaged: some of its tables are missing or empty.")
    return _count(copy, entries.name)


def _count(connection: sqlite3.Connection, table: str) -> int:
    return int(connection.execute(f"SELECT count(*) FROM {table}").fetchone()[0])


@contextmanager
def _claimed(store: Path) -> Iterator[None]:
    """No server runs on the store, and none can start."""
    backend = SqliteBackend(store, patience=1)
    try:
        try:
            backend.takeClaim()
        except StoreError:
            raise StoreError(f"A server is using the store {store}. Stop it first. Nothing was changed.") from None
        yield
    finally:
        backend.release()


def _giveAway(store: Path, copy: Path) -> None:
    """After a restore by root, the server's own user must still be able to open the store."""
    owner = (store if store.exists() else store.parent).stat()
    for file in (copy, _beside(store, _LOCK)):
        if file.stat().st_uid != owner.st_uid:
            with suppress(PermissionError):
                os.chown(file, owner.st_uid, owner.st_gid)


def _keep(store: Path) -> Path | None:
    """Byte for byte, since the store may be too damaged for SQLite to copy."""
    files = [file for file in (store, _beside(store, _LOG)) if file.exists()]
    if not files:
        return None
    folder = Path(tempfile.mkdtemp(prefix=time.strftime("replaced-%Y%m%dT%H%M%SZ-", time.gmtime()), dir=store.parent))
    try:
        for file in files:
            # It holds password hashes, and may be moved out of its private folder.
            (folder / file.name).touch(0o600)
            _sync(shutil.copyfile(file, folder / file.name))
        _sync(folder)
        _sync(store.parent)
        _refuseVisitors(store)
    except BaseException:
        shutil.rmtree(folder)
        raise
    return folder


def _refuseVisitors(store: Path) -> None:
    """`reynard user` takes no claim, and would go on writing to the old file."""
    try:
        # Closing also folds the log into the file, so a crash before the swap leaves the old store whole.
        with closing(_connect(store, "mode=rw", patience=0.5)) as connection:
            connection.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; ROLLBACK")
    except sqlite3.DatabaseError as error:
        # Any other error is the damage that the restore is for.
        if error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY:
            raise StoreError(f"Another program has the store {store} open. Nothing was changed.") from None


def _connect(file: Path, mode: str, patience: float = _PATIENCE) -> sqlite3.Connection:
    return sqlite3.connect(f"{file.resolve().as_uri()}?{mode}", uri=True, timeout=patience, isolation_level=None)


def _beside(file: Path, suffix: str) -> Path:
    return Path(f"{file}{suffix}")


def _sync(path: Path) -> None:
    # Windows cannot open a folder.
    if os.name == "posix" or path.is_file():
        descriptor = os.open(path, os.O_RDWR if path.is_file() else os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def _explained(what: str) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        raise StoreError(f"{what}: {getattr(error, 'strerror', None) or error}.") from None

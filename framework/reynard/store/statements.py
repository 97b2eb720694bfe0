"""The store's operations as SQL. A batch takes the same few statements, whatever its size."""

import math
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import ClauseElement, Connection, String, and_, bindparam, cast, func, null, or_, select, true, tuple_

from ..interfaces import Expiring
from .backend import Backend
from .schema import entries, state

Place = tuple[bytes, bytes]
"""A namespace and a key."""


class Commit(msgspec.Struct, gc=False):
    expected: dict[Place, int]
    writes: dict[Place, bytes | None]
    versions: dict[Place, int]
    """What these keys get in place of the commit's version, unless they have a later one."""
    isOwn: bool
    """No other node writes these keys."""


class Scan(NamedTuple):
    namespace: bytes
    start: bytes
    end: bytes
    limit: int


def _nowInMilliseconds() -> int:
    return int(time.time() * 1000)


class Statements:
    def __init__(self, backend: Backend) -> None:
        self._pack = backend.pack
        self._compiled: dict[ClauseElement, tuple[str, Any, dict[str, Any]]] = {}
        rows = backend.rows
        isLive = or_(entries.c.expires_at.is_(None), entries.c.expires_at > bindparam("now"))
        isSame = and_(entries.c.namespace == rows.c.namespace, entries.c.key == rows.c.key)
        # An outer join keeps SQLite from making the table its outer loop.
        joined = rows.outerjoin(entries, and_(isSame, isLive))
        # One row for all, since sqlite3 gives up the GIL for each row that it fetches.
        pair = cast(rows.c.number, String) + ":" + cast(entries.c.version, String)
        self._versions = select(func.aggregate_strings(pair, ",")).select_from(joined)
        self._read = select(rows.c.number, entries.c.value, entries.c.version).select_from(joined)
        # Without a WHERE, SQLite would take ON CONFLICT for a join's condition.
        source = select(rows.c.namespace, rows.c.key, rows.c.number, rows.c.value).where(true())
        insert = backend.insert(entries).from_select(["namespace", "key", "version", "value"], source)
        self._put = insert.on_conflict_do_update(
            index_elements=["namespace", "key"],
            set_={"version": insert.excluded.version, "value": insert.excluded.value, "expires_at": null()},
        )
        # For rows that `_put` has just written. SQLite before 3.33 has no UPDATE FROM.
        source = select(rows.c.namespace, rows.c.key, rows.c.number, rows.c.value, rows.c.number.label("at"))
        insert = backend.insert(entries).from_select(list(entries.c), source.where(true()))
        self._expire = insert.on_conflict_do_update(
            index_elements=["namespace", "key"], set_={"expires_at": insert.excluded.expires_at}
        )
        self._expired = (
            select(entries.c.namespace, entries.c.key)
            .where(entries.c.expires_at <= bindparam("now"))
            .order_by(entries.c.expires_at)
            .limit(bindparam("limit"))
        )
        places = select(rows.c.namespace, rows.c.key)
        self._delete = entries.delete().where(tuple_(entries.c.namespace, entries.c.key).in_(places))
        self._advance = state.update().values(version=bindparam("last"))
        self._scan = (
            select(entries.c.key, entries.c.value, entries.c.version)
            .where(entries.c.namespace == bindparam("namespace"))
            .where(entries.c.key >= bindparam("start"), entries.c.key < bindparam("end"), isLive)
            .order_by(entries.c.key)
            .limit(bindparam("limit"))
        )

    def lock(self, connection: Connection, lastVersion: int | None) -> None:
        """Makes any other writer wait for the end of the transaction, and counts the versions that it will use."""
        if lastVersion is None:
            connection.execute(state.update().values(version=state.c.version))
        else:
            self._executeCompiled(connection, self._advance, {"last": lastVersion})

    def apply(self, connection: Connection, commits: Sequence[Commit], first: int) -> list[int | None]:
        """Within the caller's transaction. Gives each commit's version, counting from `first`; None is a conflict."""
        places: set[Place] = set()
        for commit in commits:
            places.update(commit.expected, commit.versions)
        versions = self._versionsOf(connection, list(places))
        values: dict[Place, bytes | None] = {}
        outcomes: list[int | None] = []
        for version, commit in enumerate(commits, first):
            if commit.expected and any(versions.get(place, 0) != was for place, was in commit.expected.items()):
                outcomes.append(None)
                continue
            outcomes.append(version)
            for place, value in commit.writes.items():
                values[place], wanted = value, commit.versions.get(place, 0)
                versions[place] = 0 if value is None else wanted if wanted > versions.get(place, 0) else version
        if deleted := [(*place, 0, b"") for place, value in values.items() if value is None]:
            connection.execute(self._delete, self._pack(deleted))
        if written := [(*place, versions[place], value) for place, value in values.items() if value is not None]:
            self._executeCompiled(connection, self._put, self._pack(written))
        if lives := [(place, value.seconds) for place, value in values.items() if type(value) is Expiring]:
            now = _nowInMilliseconds()
            ends = [(*place, now + math.ceil(seconds * 1000), b"") for place, seconds in lives]
            self._executeCompiled(connection, self._expire, self._pack(ends))
        return outcomes

    def read(self, connection: Connection, wanted: Sequence[Place]) -> list[tuple[bytes, int] | None]:
        places = list(set(wanted))
        rows = connection.execute(self._read, self._lookingUp(places))
        found = {places[at]: (value, version) for at, value, version in rows if version is not None}
        return list(map(found.get, wanted))

    def scan(self, connection: Connection, scan: Scan) -> list[tuple[str, bytes, int]]:
        rows = connection.execute(self._scan, scan._asdict() | {"now": _nowInMilliseconds()})
        return [(key.decode("utf-8", "surrogatepass"), value, version) for key, value, version in rows]

    def expired(self, connection: Connection, limit: int) -> list[Place]:
        rows = connection.execute(self._expired, {"now": _nowInMilliseconds(), "limit": limit})
        return [(namespace, key) for namespace, key in rows]

    def _lookingUp(self, places: list[Place]) -> dict[str, Any]:
        return self._pack([(*place, at, b"") for at, place in enumerate(places)]) | {"now": _nowInMilliseconds()}

    def _executeCompiled(self, connection: Connection, statement: ClauseElement, given: dict[str, Any]) -> None:
        """For the statements of every commit, where SQLAlchemy's own cache and binding took a fifth of the CPU."""
        if statement not in self._compiled:
            compiled: Any = statement.compile(dialect=connection.dialect)
            self._compiled[statement] = str(compiled), compiled.positiontup, compiled.params
        sql, order, constants = self._compiled[statement]
        parameters = constants | given
        connection.exec_driver_sql(sql, parameters if order is None else tuple(map(parameters.get, order)))

    def _versionsOf(self, connection: Connection, places: list[Place]) -> dict[Place, int]:
        if not places:
            return {}
        pairs = connection.scalar(self._versions, self._lookingUp(places))
        return {places[int(at)]: int(version) for at, version in (p.split(":") for p in (pairs or "").split(",") if p)}

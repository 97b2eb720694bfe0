"""The files' modes, checkpoints among several processes, and old versions of SQLite."""

import os
import sqlite3
import stat
from contextlib import closing

import pytest
from sqlalchemy import Engine, event

from reynard.store.errors import StoreError

MEGABYTE = 1024 * 1024
PRIVATE = {f"store.sqlite{suffix}": 0o600 for suffix in ("", "-wal", "-shm", ".lock")}


def modes(folder):
    return {file.name: stat.S_IMODE(file.stat().st_mode) for file in folder.iterdir()}


async def test_the_files_are_private_in_an_open_folder_and_are_made_so_again(tmp_path, openStore):
    tmp_path.chmod(0o755)
    umask = os.umask(0)
    try:
        await openStore(tmp_path, node="one")
    finally:
        os.umask(umask)
    assert modes(tmp_path) == PRIVATE
    for file in tmp_path.iterdir():
        file.chmod(0o644)
    await openStore(tmp_path, node="two")
    assert modes(tmp_path) == PRIVATE
    assert stat.S_IMODE(tmp_path.stat().st_mode) == 0o755


async def test_nodes_checkpoint_only_while_nobody_can_write_and_keep_the_log_short(tmp_path, openStore):
    nodes, couldWrite = [await openStore(tmp_path, node=name) for name in "ab"], []

    def tryToWrite(connection, cursor, statement, *rest):
        if "wal_checkpoint" in statement:
            with closing(sqlite3.connect(tmp_path / "store.sqlite", timeout=0)) as other:
                try:
                    couldWrite.append(bool(other.execute("BEGIN IMMEDIATE")))
                except sqlite3.OperationalError:
                    couldWrite.append(False)

    event.listen(Engine, "before_cursor_execute", tryToWrite)
    try:
        for number in range(16):
            await nodes[number % 2].commit("n", {}, {str(number): bytes(MEGABYTE)})
            assert (tmp_path / "store.sqlite-wal").stat().st_size < 6 * MEGABYTE
    finally:
        event.remove(Engine, "before_cursor_execute", tryToWrite)
    assert couldWrite == [False] * 4


@pytest.mark.parametrize("options", [{"node": "one"}, {"isVisitor": True}])
async def test_sqlite_makes_no_checkpoints_of_its_own_for_a_process_that_shares_the_file(tmp_path, openStore, options):
    store = await openStore(tmp_path, **options)
    pragma = store._database._connection.exec_driver_sql
    found = []
    await store._batcher.worker.call(lambda: found.append(pragma("PRAGMA wal_autocheckpoint").scalar()), 30)
    assert found == [0]


async def test_nodes_need_no_returning_clause(tmp_path, openStore, monkeypatch, statements):
    monkeypatch.setattr(sqlite3.dbapi2, "sqlite_version_info", (3, 34, 1))
    one, two = [await openStore(tmp_path, node=name) for name in "ab"]
    first = await one.commit("n", {}, {"k": b"1"})
    assert await two.commit("n", {"k": first}, {"k": b"2"}) > first
    assert not any("RETURNING" in statement for statement, _ in statements)


async def test_a_library_that_is_too_old_is_named(tmp_path, openStore, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 22, 0))
    with pytest.raises(StoreError, match=r"needs SQLite 3\.24"):
        await openStore(tmp_path)

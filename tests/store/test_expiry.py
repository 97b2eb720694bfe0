"""Keys that expire. What every store must do about them is in `StoreContract`."""

import asyncio
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import NullPool, create_engine, text

from reynard.store import sql
from reynard.store.keyvalue import KeyValueStore


def connect(location):
    isFolder = isinstance(location, Path)
    url = f"sqlite:///{location}/store.sqlite" if isFolder else location.replace("postgresql:", "postgresql+psycopg:")
    return create_engine(url, poolclass=NullPool).connect()


def rowsIn(location):
    with connect(location) as connection:
        rows = connection.exec_driver_sql("SELECT namespace, key FROM reynard_entries")
        return sorted(key.decode() for namespace, key in rows if namespace == b"n")


@pytest.mark.parametrize("node", [None, "node"])
async def test_rows_that_expired_during_downtime_go_in_bounded_steps(location, openStore, monkeypatch, node):
    first = await openStore(location)
    store = KeyValueStore(first, "n", 100)
    await asyncio.gather(*[store.put(f"old/{number}", 1, expiresAfter=0.001) for number in range(25)])
    await asyncio.gather(store.put("later", 1, expiresAfter=3600), store.put("never", 1))
    await first.close()
    assert len(rowsIn(location)) == 27

    steps, sweep, done = [], sql.SqlStore._sweep, asyncio.Event()

    async def counted(self):
        steps.append(await sweep(self))
        if len(steps) == 3:
            done.set()
        return steps[-1]

    monkeypatch.setattr(sql, "SWEEP_INTERVAL", 0.01)
    monkeypatch.setattr(sql, "SWEEP_ROWS", 10)
    monkeypatch.setattr(sql.SqlStore, "_sweep", counted)
    await openStore(location, node=node)
    await asyncio.wait_for(done.wait(), 20)
    assert steps[:3] == [10, 10, 5]
    assert rowsIn(location) == ["later", "never"]


async def test_a_key_that_is_written_while_its_row_is_being_removed_stays(location, openStore):
    raw = await openStore(location)
    store = KeyValueStore(raw, "n", 100)
    await store.put("k", "old", expiresAfter=0.001)
    await asyncio.sleep(0.01)
    submit = raw._submit

    def writeFirst(step, operation, size=0):
        if step == raw._database.commit:
            del raw._submit
            raw.commit("n", {}, {"k": b"\x07"})
        return submit(step, operation, size)

    raw._submit = writeFirst
    assert await raw._sweep() == 1
    assert await store.get("k") == 7


async def test_a_store_of_format_1_keeps_its_keys_and_takes_expiring_ones(location, openStore):
    config = Config()
    config.set_main_option("script_location", str(Path(sql.__file__).with_name("migrations")))
    if isinstance(location, Path):
        location.mkdir()
    with connect(location) as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "1")
        connection.execute(
            text("INSERT INTO reynard_entries VALUES (:n, :k, 7, :v)"), {"n": b"n", "k": b"k", "v": b"*"}
        )
        connection.execute(text("UPDATE reynard_state SET version = 7"))
        connection.commit()
    store = KeyValueStore(await openStore(location), "n", 100)
    assert await store.put("brief", 1, expiresAfter=0.001) == 8
    await asyncio.sleep(0.01)
    assert await store.list() == [("k", 42, 7)]


async def test_a_file_of_format_2_keeps_the_times_of_its_keys(tmp_path, openStore):
    shutil.copy(Path(__file__).with_name("formats") / "2.sqlite", file := tmp_path / "old.db")
    with closing(sqlite3.connect(file)) as connection:
        assert connection.execute("SELECT count(expires_at) FROM reynard_entries").fetchone() == (2,)
    store = KeyValueStore(await openStore(f"sqlite:///{file}"), "dice/bonus", 100)
    assert [entry.key for entry in await store.list()] == ["inThreeCenturies"]


@pytest.mark.parametrize("seconds", [0, -1, float("nan"), float("inf"), 10**11, "60", True])
async def test_a_bad_time_writes_nothing(tmp_path, openStore, seconds):
    store = KeyValueStore(await openStore(tmp_path), "n", 100)
    with pytest.raises((TypeError, ValueError), match="expiresAfter must be"):
        await store.put("k", 1, expiresAfter=seconds)
    assert await store.list() == []

"""Full disks, locks, lost connections and overload."""

import asyncio
import contextlib
import logging
import sqlite3
import subprocess
import sys

import psycopg
import pytest

from reynard import Refusal
from reynard.store.batcher import MAX_QUEUED, MAX_QUEUED_BYTES
from reynard.store.errors import StoreError
from reynard.store.sqlite import SqliteBackend

FULL_DISK = """
import asyncio, logging, resource, sys
from pathlib import Path
from reynard.store.location import makeStore

async def main():
    logging.basicConfig(level="INFO", stream=sys.stdout, format="%(levelname)s")
    store = makeStore(Path(sys.argv[1]), asyncio.get_running_loop())
    await store.open()
    version = await store.commit("n", {}, {"k": b"kept"})
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, limits[1]))
    # The small value fails at COMMIT. The large one overflows the cache, and fails before that.
    for size in (300_000, 5_000_000):
        [refusal] = await asyncio.gather(store.commit("n", {}, {"k": bytes(size)}), return_exceptions=True)
        print(refusal.code, (await store.read("n", "k"))[0].decode())
    resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    await store.commit("n", {"k": version}, {"k": bytes(300_000)})
    await store.close()

asyncio.run(main())
"""


@contextlib.contextmanager
def locked(location):
    if isinstance(location, str):
        with psycopg.connect(location) as connection:
            connection.execute("LOCK reynard_entries IN EXCLUSIVE MODE")
            yield
    else:
        with contextlib.closing(sqlite3.connect(location / "store.sqlite")) as connection:
            connection.execute("BEGIN IMMEDIATE")
            yield


async def readOnceBack(store):
    while True:
        with contextlib.suppress(Refusal):
            return await store.read("n", "k")
        # A refusal can come without a turn of the loop.
        await asyncio.to_thread(int)


async def test_commits_that_wait_together_share_one_transaction(location, openStore, statements):
    store = await openStore(location)
    statements.clear()
    await asyncio.gather(*(store.commit("n", {str(room): 0}, {str(room): b"1"}) for room in range(500)))
    assert [statement.split()[0] for statement, _ in statements] == ["BEGIN", "UPDATE", "SELECT", "INSERT", "COMMIT"]


async def test_only_commits_that_overlap_wait_for_others_and_a_read_ends_the_wait(
    tmp_path, openStore, statements, monkeypatch
):
    monkeypatch.setattr("reynard.store.batcher._BUSY_INTERVAL", 3600)
    store = await openStore(tmp_path)
    for _ in range(2):
        await store.commit("n", {}, {"k": b"alone"})
    statements.clear()
    first = store.commit("n", {}, {"k": b"first"})
    await asyncio.sleep(0)
    second = store.commit("n", {}, {"k": b"second"})
    await first
    third = store.commit("n", {}, {"k": b"third"})
    assert await store.read("n", "k") == (b"third", await third)
    assert await first < await second < await third
    assert [statement for statement, _ in statements].count("COMMIT") == 2


async def test_sqlite_finds_every_key_through_the_whole_index(tmp_path, openStore, statements):
    store = await openStore(tmp_path)
    statements.clear()
    await store.commit("n", {"a": 0}, {"a": b"", "b": None})
    await store.read("n", "a")
    await store.scan("n", "a", None, 1)
    with contextlib.closing(sqlite3.connect(tmp_path / "store.sqlite")) as connection:
        plans = [row[3] for sql, given in statements for row in connection.execute(f"EXPLAIN QUERY PLAN {sql}", given)]
    steps = [step for step in plans if "reynard_entries" in step]
    assert len(steps) == 4
    assert [step for step in steps if "namespace=? AND key" not in step] == []


def test_sqlite_syncs_its_log_at_each_commit(tmp_path):
    backend = SqliteBackend(tmp_path / "file", 1)
    with backend.connect(claim=True) as connection:
        settings = [connection.exec_driver_sql(f"PRAGMA {name}").scalar() for name in ("journal_mode", "synchronous")]
    backend.release()
    assert settings == ["wal", 2]


def test_a_full_disk_refuses_writes_serves_reads_and_is_recovered_from(tmp_path):
    result = subprocess.run([sys.executable, "-c", FULL_DISK, tmp_path], capture_output=True, text=True)
    assert result.stderr == ""
    assert result.stdout.splitlines() == ["ERROR", "storeUnavailable kept", "storeUnavailable kept", "INFO"]


async def test_a_lock_is_waited_for_only_so_long_and_logged_once(location, openStore, caplog):
    caplog.set_level(logging.INFO, "reynard.store")
    store = await openStore(location, patience=0.4)
    with locked(location):
        for _ in range(2):
            with pytest.raises(Refusal, match="storeUnavailable"):
                await store.commit("n", {}, {"k": b"1"})
    await store.commit("n", {"k": 0}, {"k": b"2"})
    failure, recovery = caplog.messages
    assert "locked" in failure or "lock timeout" in failure
    assert "works again (2 refused)" in recovery


async def test_a_batch_that_was_given_up_is_not_committed_later(tmp_path, openStore):
    store = await openStore(tmp_path, patience=60, deadline=0.5)
    with locked(tmp_path):
        for _ in range(2):
            with pytest.raises(Refusal, match="storeUnavailable"):
                await store.commit("n", {}, {"k": b"1"})
    assert await readOnceBack(store) is None


@pytest.mark.parametrize(("count", "size"), [(MAX_QUEUED, 0), (1, MAX_QUEUED_BYTES - 2)])
async def test_a_full_queue_refuses_only_what_does_not_fit(tmp_path, openStore, count, size):
    store = await openStore(tmp_path)
    accepted = [store.commit("n", {"k": 1}, {"k": bytes(max(size - 2, 0))}) for _ in range(count)]
    with pytest.raises(Refusal, match="storeUnavailable"):
        await store.commit("n", {}, {"k": b"1"})
    assert {each.code for each in await asyncio.gather(*accepted, return_exceptions=True)} == {"conflict"}
    await store.commit("n", {"k": 0}, {"k": b"1"})


async def test_the_store_outlives_restarts_of_postgresql(postgres, url, openStore):
    store = await openStore(url)
    version = await store.commit("n", {}, {"k": b"1"})
    postgres.stop()
    postgres.start()
    version = await store.commit("n", {"k": version}, {"k": b"2"})
    postgres.stop()
    for operation in (store.commit("n", {}, {"k": b"3"}), store.read("n", "k"), store.scan("n", "", None, 1)):
        with pytest.raises(Refusal, match="storeUnavailable"):
            await operation
    postgres.start()
    assert await store.read("n", "k") == (b"2", version)
    with pytest.raises(StoreError, match="in use by another server"):
        await openStore(url, patience=0.2)


async def test_a_server_that_was_replaced_while_cut_off_never_writes_again(postgres, url, openStore, caplog):
    old = await openStore(url)
    postgres.stop()
    postgres.start()
    await (await openStore(url)).close()
    for _ in range(2):
        with pytest.raises(Refusal, match="storeUnavailable"):
            await old.commit("n", {}, {"k": b"1"})
    assert "Another server opened the store" in caplog.text


async def test_a_commit_whose_answer_was_lost_is_found_to_have_succeeded(link, openStore):
    store = await openStore(link.url)
    link.fault = "answerLost"
    version = await store.commit("n", {"k": 0}, {"k": b"1"})
    assert link.fault is None
    assert await store.read("n", "k") == (b"1", version)


async def test_a_commit_that_never_arrived_is_found_to_have_failed(link, openStore):
    store = await openStore(link.url)
    link.fault = "requestLost"
    with pytest.raises(Refusal, match=r"storeUnavailable: The store is unavailable\.$"):
        await store.commit("n", {}, {"k": b"1"})
    assert await store.read("n", "k") is None


async def test_a_commit_that_cannot_be_looked_into_says_so(link, openStore):
    store = await openStore(link.url, patience=0.5)
    link.fault = "down"
    with pytest.raises(Refusal, match="may or may not have been saved"):
        await store.commit("n", {}, {"k": b"1"})
    link.isDown = False
    assert (await store.read("n", "k"))[0] == b"1"


async def test_a_database_that_falls_silent_is_given_up_and_reconnected(link, openStore):
    store = await openStore(link.url, deadline=1)
    link.fault = "silent"
    with pytest.raises(Refusal, match="may or may not have been saved"):
        await store.commit("n", {}, {"k": b"1"})
    assert await readOnceBack(store) is None

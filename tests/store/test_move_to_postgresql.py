"""`reynard restore` with a PostgreSQL store as its target."""

import asyncio
import json
import shutil
import sqlite3
import time
import tracemalloc
from contextlib import closing

import psycopg
import pytest

from durability.formats.make import FOLDER, PASSWORD
from durability.player import Player
from reynard.interfaces import Expiring
from reynard.store import backups, filling
from support.pages import writeFiles

from .test_backups import put, reynard, snapshot, sql


@pytest.fixture
def restore(tmp_path, url):
    (config := tmp_path / "target.yaml").write_text(json.dumps({"store": url}))
    return lambda file: reynard("restore", file, "--config", config)


@pytest.fixture
def source(tmp_path):
    put(tmp_path / "data", b"value")
    return tmp_path / "data" / "store.sqlite"


def query(url, statement):
    with psycopg.connect(url) as connection:
        return connection.execute(statement).fetchall()


def test_a_crashed_servers_account_guest_and_match_go_on(serve, tmp_path, url):
    writeFiles("docs/reference/matches.md", tmp_path)
    zone = {"accounts": True, "rooms": {"Table": {"isGame": True, "extension": {"use": "sticks.py:Sticks"}}}}
    (config := tmp_path / "server.yaml").write_text(json.dumps({"zones": {"test": zone}}))
    server = serve(config, "--data", tmp_path / "data")
    ada, bob = Player(server).logIn("Ada", "register", password=PASSWORD).sit("Table"), Player(server)
    guest = bob.ask("login", zone="test", nick="Bob")
    for player in (ada, bob.sit("Table")):
        player.ask("setReady")
    ada.call("take", count=3)
    server.kill()

    assert reynard("backup", tmp_path / "move.sqlite", "--config", config, "--data", tmp_path / "data")[0] == 0
    config.write_text(json.dumps({"zones": {"test": zone}, "store": url}))
    assert reynard("restore", tmp_path / "move.sqlite", "--config", config)[0] == 0

    server = serve(config)
    ada, bob = Player(server).logIn("Ada", password=PASSWORD), Player(server)
    assert bob.ask("login", zone="test", guestToken=guest["guestToken"])["user"]["key"] == guest["user"]["key"]
    assert bob.untilView(bool) == {"sticks": 7, "isMyTurn": True}
    for player, count in ((bob, 3), (ada, 3), (bob, 1)):
        player.call("take", count=count)
    assert bob.heard("matchChanged")[-1]["result"]["standings"][0]["name"] == "Bob"


async def test_keys_keep_their_versions_and_expiry_and_later_versions_are_higher(
    tmp_path, url, restore, openStore, monkeypatch
):
    old = await openStore(tmp_path / "data")
    first = await old.commit("space", {}, {"\0\ud800": bytes(range(256)), "": b"", "brief": Expiring.after(60, b"x")})
    last = await old.commit("space", {}, {"deleted": None})
    before = await old.scan("space", "", None, 10)
    # Straight from the store, whose commits are still in its log.
    assert restore(tmp_path / "data" / "store.sqlite")[0] == 0

    new = await openStore(url)
    assert await new.scan("space", "", None, 10) == before and len(before) == 3
    assert await new.commit("space", {"": first}, {"": b"changed"}) > last
    later = time.time() + 61
    monkeypatch.setattr("reynard.store.statements._nowInMilliseconds", lambda: int(later * 1000))
    assert [key for key, _, _ in await new.scan("space", "", None, 10)] == ["", "\0\ud800"]


def test_a_store_of_format_1_is_copied_whole_and_left_as_it_was(tmp_path, url, restore):
    (folder := tmp_path / "old").mkdir()
    file = shutil.copyfile(FOLDER / "1.sqlite", folder / "1.sqlite")
    before = snapshot(folder)
    status, output = restore(file)
    assert snapshot(folder) == before
    entries = sql(file, "SELECT *, NULL FROM reynard_entries ORDER BY 1, 2")
    assert (status, f"Entries: {len(entries)}." in output) == (0, True)
    assert query(url, "SELECT * FROM reynard_entries ORDER BY 1, 2") == entries != []
    assert query(url, "SELECT version FROM reynard_state") == sql(file, "SELECT version FROM reynard_state")


async def test_a_target_that_is_in_use_or_not_empty_is_refused(tmp_path, url, restore, openStore, monkeypatch):
    monkeypatch.setattr(backups, "_PATIENCE", 0.5)
    await asyncio.to_thread(put, tmp_path / "data", b"value")
    source = tmp_path / "data" / "store.sqlite"
    for node in (None, "node"):
        target = await openStore(url, node=node)
        status, output = restore(source)
        assert (status, "is in use" in output) == (1, True)
        await target.commit("space", {}, {"key": b"mine"})
        await target.close()
    before = [query(url, f"SELECT * FROM reynard_{table}") for table in ("entries", "state")]
    status, output = restore(source)
    assert (status, "is not empty" in output) == (1, True)
    assert [query(url, f"SELECT * FROM reynard_{table}") for table in ("entries", "state")] == before


def test_a_failure_halfway_leaves_nothing(source, url, restore, monkeypatch):
    monkeypatch.setattr(filling, "_BATCH_BYTES", 1)
    sql(source, "INSERT INTO reynard_entries VALUES (x'00', randomblob(9000), 1, x'', NULL)")
    status, output = restore(source)
    assert (status, "index row" in output, output.count("\n")) == (1, True, 1)
    assert query(url, "SELECT * FROM pg_tables WHERE schemaname = 'public'") == []
    sql(source, "DELETE FROM reynard_entries WHERE namespace = x'00'")
    assert restore(source)[0] == 0


def test_a_bad_file_or_a_missing_database_is_explained(source, tmp_path, url, restore):
    (cut := tmp_path / "cut").write_bytes(source.read_bytes()[:-8192])
    for file, words in ((cut, "is damaged"), (tmp_path / "target.yaml", "not an SQLite"), (tmp_path / "x", "no file")):
        status, output = restore(file)
        assert (status, words in output) == (1, True)
    assert query(url, "SELECT * FROM pg_tables WHERE schemaname = 'public'") == []
    (tmp_path / "target.yaml").write_text(f"store: postgresql://me:hunter2@/game?host={tmp_path}")
    status, output = restore(source)
    assert (status, output.startswith("Cannot restore postgresql://"), "hunter2" in output) == (1, True, False)


def test_a_large_store_is_never_all_in_memory(source, url, restore):
    with closing(sqlite3.connect(source)) as connection, connection:
        keys = [(b"%d" % number,) for number in range(400)]
        connection.executemany("INSERT INTO reynard_entries VALUES (x'00', ?, 1, zeroblob(100000), NULL)", keys)
    tracemalloc.start()
    try:
        assert restore(source)[0] == 0
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 20_000_000
    assert query(url, r"SELECT sum(length(value)) FROM reynard_entries WHERE namespace = '\x00'") == [(40_000_000,)]

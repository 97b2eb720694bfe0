import asyncio
import os
import sqlite3
import stat
from contextlib import closing

import msgspec
import pytest
from click.testing import CliRunner

from reynard.cli.main import main
from reynard.client import connect
from reynard.store.location import makeStore

BANK = """\
from reynard import User, ZoneExtension, command

class Bank(ZoneExtension):
    @command
    async def pay(self, user: User) -> int:
        async def change(transaction):
            count = await transaction.get("count", 0) + 1
            transaction.put("count", count)
            transaction.put(f"receipt/{count}", "x" * 3000)
            return count

        return await self.api.store.transaction(change)
"""


def reynard(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    return result.exit_code, result.output


def sql(file, statement):
    with closing(sqlite3.connect(file, isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


def contents(file):
    return dict(sql(file, "SELECT key, value FROM reynard_entries"))


def snapshot(folder):
    return {file.name: file.is_file() and file.read_bytes() for file in folder.iterdir()}


def put(data, value):
    async def write():
        store = makeStore(data, asyncio.get_running_loop())
        await store.open()
        await store.commit("space", {}, {"key": value, "filler": bytes(50_000)})
        await store.close()

    asyncio.run(write())


@pytest.fixture
def data(tmp_path):
    """A store that holds `new`, beside `old.sqlite`, a backup from when it held `old`."""
    put(tmp_path / "data", b"old")
    assert reynard("backup", tmp_path / "old.sqlite", "--data", tmp_path / "data")[0] == 0
    put(tmp_path / "data", b"new")
    return tmp_path / "data"


def test_a_busy_server_is_backed_up_and_after_a_crash_restored_with_nothing_lost(serve, tmp_path):
    (tmp_path / "bank.py").write_text(BANK)
    (tmp_path / "server.yaml").write_text("zones: {bank: {extensions: {bank: {use: bank.py:Bank}}}}")
    data = tmp_path / "data"
    server = serve(tmp_path / "server.yaml", "--data", data)
    place = ("--config", tmp_path / "server.yaml", "--data", data)

    async def pay(backups):
        """Pays without a pause while each backup is made. Gives the count before each, and the last."""
        async with connect(server.url) as client:
            await client.login("bank")
            counts = [await client.call("pay")]
            for file in backups:
                copying = asyncio.create_task(asyncio.to_thread(reynard, "backup", file, *place))
                while not copying.done():
                    count = await client.call("pay")
                assert copying.result()[0] == 0
                counts.append(await client.call("pay"))
                assert counts[-1] == count + 1
            return counts

    def paidIn(file):
        entries = contents(file)
        count = msgspec.msgpack.decode(entries[b"count"])
        assert {key for key in entries if key.startswith(b"r")} == {b"receipt/%d" % (n + 1) for n in range(count)}
        return count

    backups = [tmp_path / f"{number}.backup" for number in range(8)]
    counts = asyncio.run(pay(backups))
    for file, before, after in zip(backups, counts, counts[1:], strict=False):
        assert before <= paidIn(file) < after
        assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert [file.name for file in tmp_path.iterdir() if "backup-" in file.name or file.name.startswith(".")] == []

    status, output = reynard("restore", backups[0], *place)
    assert (status, "A server is using the store" in output) == (1, True)
    [last] = asyncio.run(pay([]))
    assert last == counts[-1] + 1

    server.kill()
    assert (data / "store.sqlite-wal").stat().st_size > 0
    status, output = reynard("restore", backups[0], *place)
    [kept] = data.glob("replaced-*")
    assert (status, str(kept) in output) == (0, True)
    server.start()
    assert asyncio.run(pay([])) == [paidIn(backups[0]) + 1]
    server.stop()
    assert reynard("restore", kept / "store.sqlite", *place)[0] == 0
    assert paidIn(data / "store.sqlite") == last


def test_a_backup_replaces_a_file_only_when_told_to(data, tmp_path):
    status, output = reynard("backup", tmp_path / "old.sqlite", "--data", data)
    assert (status, "--force" in output, contents(tmp_path / "old.sqlite")[b"key"]) == (1, True, b"old")
    assert reynard("backup", tmp_path / "old.sqlite", "--data", data, "--force")[0] == 0
    assert contents(tmp_path / "old.sqlite")[b"key"] == b"new"


@pytest.mark.parametrize("file", ["game.py", "recipes.sqlite", "other/store.sqlite", "moved.sqlite", "pipe"])
def test_force_replaces_nothing_but_a_backup(data, tmp_path, file):
    (tmp_path / "game.py").write_text(BANK)
    sql(tmp_path / "recipes.sqlite", "CREATE TABLE recipes (name)")
    put(tmp_path / "other", b"other")
    (tmp_path / "moved.sqlite").write_bytes((tmp_path / "other/store.sqlite").read_bytes())
    os.mkfifo(tmp_path / "pipe")
    before = snapshot(tmp_path), snapshot(tmp_path / "other")
    for flags in ([], ["--force"]):
        status, output = reynard("backup", tmp_path / file, "--data", data, *flags)
        assert (status, "is not a backup" in output, "--force" in output) == (1, True, False)
    assert (snapshot(tmp_path), snapshot(tmp_path / "other")) == before


def test_force_fills_an_empty_file(data, tmp_path):
    (tmp_path / "empty").touch()
    assert reynard("backup", tmp_path / "empty", "--data", data, "--force")[0] == 0
    assert contents(tmp_path / "empty")[b"key"] == b"new"


@pytest.mark.parametrize(
    ("command", "file", "cause"),
    [
        ("backup", "data/store.sqlite", "a file of the store itself"),
        ("backup", "data/store.sqlite-wal", "a file of the store itself"),
        ("backup", "data", "is a folder"),
        ("backup", "nowhere/b", "There is no folder"),
        ("restore", "data/store.sqlite", "a file of the store itself"),
        ("restore", "gone", "There is no file"),
    ],
)
def test_a_wrong_name_changes_nothing(data, tmp_path, command, file, cause):
    before = snapshot(data)
    status, output = reynard(command, tmp_path / file, "--data", data, *(["--force"] if command == "backup" else []))
    assert (status, cause in output, snapshot(data)) == (1, True, before), output


def test_a_backup_of_no_store_makes_neither(tmp_path):
    status, output = reynard("backup", tmp_path / "b", "--data", tmp_path / "data")
    assert (status, "There is no store at" in output, snapshot(tmp_path)) == (1, True, {})


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda file: file.write_text("hello " * 100), "not an SQLite file"),
        (lambda file: file.write_text(""), "it is empty"),
        (lambda file: file.write_bytes(file.read_bytes()[:-9000]), "is damaged"),
        (lambda file: file.write_bytes(file.read_bytes()[:-9000] + b"\xff" * 9000), "is damaged"),
        (lambda file: sql(file, "DROP TABLE reynard_state"), "is damaged"),
        (lambda file: sql(file, "DROP TABLE reynard_format"), "another program's database"),
        (lambda file: sql(file, "UPDATE reynard_format SET version_num = '99'"), "format 99, from a newer release"),
    ],
)
def test_a_bad_backup_is_refused_and_changes_nothing(data, tmp_path, spoil, cause):
    spoil(tmp_path / "old.sqlite")
    before = snapshot(data)
    status, output = reynard("restore", tmp_path / "old.sqlite", "--data", data)
    assert (status, cause in output, snapshot(data)) == (1, True, before), output


def test_a_damaged_store_is_not_backed_up_but_is_replaced_and_kept(data, tmp_path):
    remains = {"store.sqlite": b"ruined" * 1000, "store.sqlite-wal": b"log" * 1000}
    (data / "store.sqlite").write_bytes(remains["store.sqlite"])
    assert reynard("backup", tmp_path / "old.sqlite", "--data", data, "--force")[0] == 1
    (data / "store.sqlite-wal").write_bytes(remains["store.sqlite-wal"])
    assert reynard("restore", tmp_path / "old.sqlite", "--data", data)[0] == 0
    assert [snapshot(kept) for kept in data.glob("replaced-*")] == [remains]
    assert {stat.S_IMODE(file.stat().st_mode) for file in data.glob("replaced-*/*")} == {0o600}
    assert contents(data / "store.sqlite")[b"key"] == b"old"


def test_a_store_that_another_program_has_open_is_not_replaced(data, tmp_path):
    with closing(sqlite3.connect(data / "store.sqlite")) as visitor:
        visitor.execute("SELECT * FROM reynard_state").fetchall()
        status, output = reynard("restore", tmp_path / "old.sqlite", "--data", data)
    assert (status, "Another program has the store" in output, list(data.glob("replaced-*"))) == (1, True, [])
    assert contents(data / "store.sqlite")[b"key"] == b"new"


def test_only_the_store_key_of_the_yaml_is_needed(data, tmp_path):
    config = tmp_path / "server.yaml"
    config.write_text(f"store: sqlite:///{tmp_path}/new/game.db\nzones: {{a: gone.yaml, b: {{title: ${{NO_SUCH}}}}}}")
    assert reynard("restore", tmp_path / "old.sqlite", "--config", config)[0] == 0
    assert contents(tmp_path / "new/game.db")[b"key"] == b"old"


def test_a_backup_of_postgresql_is_left_to_its_own_tool(tmp_path):
    (tmp_path / "server.yaml").write_text(f"store: postgresql://me:hunter2@/game?host={tmp_path}")
    status, output = reynard("backup", tmp_path / "b", "--config", tmp_path / "server.yaml")
    assert (status, "pg_dump" in output, "hunter2" in output) == (1, True, False)

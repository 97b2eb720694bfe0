"""Claims, formats, and stores that cannot be opened."""

import contextlib
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import NullPool, create_engine, inspect

from reynard.store import schema
from reynard.store.errors import StoreError
from reynard.store.keyvalue import KeyValueStore

CHILD = """
import asyncio, os, sys
from pathlib import Path
from reynard.store.location import makeStore
loop = asyncio.new_event_loop()
run = loop.run_until_complete
store = makeStore(sys.argv[1] if "://" in sys.argv[1] else Path(sys.argv[1]), loop)
"""


def runChild(code, location):
    result = subprocess.run([sys.executable, "-c", CHILD + code, location], capture_output=True, text=True)
    return result.stdout + result.stderr


def connect(location):
    isFolder = isinstance(location, Path)
    url = f"sqlite:///{location}/store.sqlite" if isFolder else location.replace("postgresql:", "postgresql+psycopg:")
    return create_engine(url, poolclass=NullPool, isolation_level="AUTOCOMMIT").connect()


def makeFormatZero(location, *statements):
    if isinstance(location, Path):
        location.mkdir()
    with connect(location) as connection:
        schema.formats.create(connection)
        for statement in statements:
            connection.exec_driver_sql(statement)


async def test_a_second_server_is_refused_until_the_first_lets_go(location, openStore):
    first = await openStore(location)
    with pytest.raises(StoreError, match="in use by another server"):
        await openStore(location, patience=0.2)
    version = await first.commit("n", {}, {"k": b"1"})
    await first.close()
    assert await (await openStore(location)).read("n", "k") == (b"1", version)


async def test_a_killed_server_keeps_its_commits_and_loses_its_claim(location, openStore):
    code = "run(store.open())\nwhile True: print(run(store.commit('n', {}, {'a': b'', 'b': b''})), flush=True)"
    with subprocess.Popen([sys.executable, "-c", CHILD + code, location], stdout=subprocess.PIPE) as child:
        try:
            acknowledged = [int(child.stdout.readline()) for _ in range(20)]
            with pytest.raises(StoreError, match="in use by another server"):
                await openStore(location, patience=0.2)
        finally:
            child.kill()
        acknowledged += map(int, child.stdout.read().split())
    [(_, _, a), (_, _, b)] = await (await openStore(location)).scan("n", "", None, 5)
    assert a == b >= acknowledged[-1]


@pytest.mark.parametrize("ending", ["connection.close()", "os._exit(0)"], ids=["stopped", "crashed"])
async def test_a_newer_file_is_refused_with_its_bytes_unchanged(tmp_path, openStore, ending):
    await (await openStore(tmp_path)).close()
    code = (
        "import sqlite3\nconnection = sqlite3.connect(sys.argv[1] + '/store.sqlite', isolation_level=None)\n"
        f"connection.execute('UPDATE reynard_format SET version_num = 999')\n{ending}"
    )
    assert runChild(code, tmp_path) == ""

    def contents():
        # The -shm file is shared memory, which any reader rebuilds.
        return {path.name: path.read_bytes() for path in tmp_path.iterdir() if not path.name.endswith("-shm")}

    before = contents()
    with pytest.raises(StoreError, match="format 999, from a newer release"):
        await openStore(tmp_path)
    assert contents() == before


async def test_a_newer_database_is_refused_with_its_rows_unchanged(url, openStore):
    await (await openStore(url)).close()
    with connect(url) as connection:
        connection.execute(schema.formats.update().values(version_num="999"))
        before = connection.execute(schema.state.select()).all()
        with pytest.raises(StoreError, match="format 999, from a newer release"):
            await openStore(url)
        assert connection.execute(schema.state.select()).all() == before


@pytest.mark.parametrize("format", schema.FORMATS)
async def test_a_file_of_each_format_opens(tmp_path, openStore, format):
    shutil.copy(Path(__file__).with_name("formats") / f"{format}.sqlite", tmp_path / "old.db")
    store = KeyValueStore(await openStore(f"sqlite:///{tmp_path}/old.db"), "dice/lobby", 100)
    assert await store.list() == [("best/Ada", {"roll": 20}, 1), ("best/Zoë", {"roll": 7}, 2)]
    assert await store.put("deleted", 1, version=0) == 5


def test_the_list_of_formats_is_that_of_the_migrations():
    scripts = ScriptDirectory(Path(schema.__file__).with_name("migrations"))
    assert tuple(script.revision for script in scripts.walk_revisions())[::-1] == schema.FORMATS


async def test_the_migrations_lead_to_the_tables_of_a_new_store(location, openStore):
    makeFormatZero(location)
    assert await (await openStore(location)).commit("n", {}, {"k": b""}) == 1
    with connect(location) as connection:
        context = MigrationContext.configure(connection, opts={"version_table": schema.formats.name})
        assert context.get_current_revision() == schema.FORMATS[-1]
        assert compare_metadata(context, schema.metadata) == []


async def test_an_upgrade_that_fails_halfway_is_undone(location, openStore):
    makeFormatZero(location, "CREATE TABLE reynard_state (obstacle INTEGER)")
    with pytest.raises(StoreError, match="already exists"):
        await openStore(location)
    with connect(location) as connection:
        assert sorted(inspect(connection).get_table_names()) == ["reynard_format", "reynard_state"]


async def test_a_file_that_is_no_store_is_left_alone(tmp_path, openStore):
    (tmp_path / "text").write_text("Dear diary, " * 100)
    with contextlib.closing(sqlite3.connect(tmp_path / "other")) as connection:
        connection.execute("CREATE TABLE recipes (name)")
    for file in (tmp_path / "text", tmp_path / "other"):
        before = file.read_bytes()
        with pytest.raises(StoreError, match=f"{file.name} is not a Reynard store"):
            await openStore(f"sqlite:///{file}")
        assert file.read_bytes() == before


async def test_a_data_folder_that_cannot_be_made_is_named(tmp_path, openStore):
    (tmp_path / "file").touch()
    with pytest.raises(StoreError, match=r"Not a directory: .*file/data"):
        await openStore(tmp_path / "file/data")


def test_a_data_folder_that_cannot_be_written_is_named():
    # Root may write anywhere, and another user may be unable to read the code.
    code = "import reynard.store.sqlite\nif os.getuid() == 0: os.setuid(65534)\nrun(store.open())"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o555)
        assert f"this user may not write to {Path(folder).resolve()}" in runChild(code, folder)


@pytest.mark.parametrize(
    ("pattern", "words"),
    [
        ("postgresql://ada:hunter2@/games?host={}", "No such file"),
        ("postgresql:///games?host={}&password=hunter2", "No such file"),
        ("postgresql://ada:x@hunter2@/games?host={}", "%40"),
        ("postgresql://:1/games?host={}&password=x@hunter2", "%40"),
        ("postgresql://ada:hunter2/games?host={}", "must look like"),
        ("mysql://ada:hunter2@/games", "must look like"),
        ("password=hunter2", "must look like"),
        ("sqlite://", "must look like"),
    ],
)
async def test_a_bad_url_is_explained_without_its_password(tmp_path_factory, openStore, pattern, words):
    with pytest.raises(StoreError, match=words) as caught:
        await openStore(pattern.format(tmp_path_factory.mktemp("no")))
    assert "hunter2" not in "".join(traceback.format_exception(caught.value))


def test_a_missing_driver_is_explained(tmp_path):
    output = runChild("sys.modules['psycopg'] = None\nrun(store.open())", f"postgresql:///games?host={tmp_path}")
    assert "pip install 'reynard[postgresql]'" in output


def test_a_new_or_current_file_needs_neither_alembic_nor_psycopg(tmp_path):
    code = "for _ in 'ab': run(store.open()), run(store.close())\nprint({'alembic', 'psycopg'} & set(sys.modules))"
    assert runChild(code, tmp_path) == "set()\n"


def test_the_test_kits_store_needs_no_sqlalchemy():
    code = "import sys, reynard.store.keyvalue, reynard.store.memory; sys.exit('sqlalchemy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0

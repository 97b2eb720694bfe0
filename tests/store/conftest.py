import asyncio
import inspect
import shutil
import tempfile

import pytest
from sqlalchemy import Engine, event

from reynard.store.location import makeStore


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    """Runs an `async def` test on the `loop` fixture."""
    test = pyfuncitem.obj
    if not inspect.iscoroutinefunction(test):
        return None
    arguments = {name: pyfuncitem.funcargs[name] for name in inspect.signature(test).parameters}
    pyfuncitem.funcargs["loop"].run_until_complete(test(**arguments))
    return True


@pytest.fixture(autouse=True)
def loop():
    loop = asyncio.new_event_loop()
    yield loop
    loop.close()


@pytest.fixture
def url(postgres):
    postgres.start()
    return postgres.newDatabase()


@pytest.fixture(params=["sqlite", "postgresql"])
def location(request, tmp_path):
    return tmp_path / "data" if request.param == "sqlite" else request.getfixturevalue("url")


@pytest.fixture
def openStore(loop):
    stores = []

    async def start(location, **options):
        stores.append(store := makeStore(location, loop, **options))
        await store.open()
        return store

    yield start
    for store in stores:
        loop.run_until_complete(store.close())


class Link:
    """A network between the store and PostgreSQL, which fails as `fault` says, mostly at the next COMMIT."""

    def __init__(self, postgres, url):
        self.fault = None
        self.isDown = False
        self.isStuck = asyncio.Event()
        self.folder = tempfile.mkdtemp(prefix="reynard-link-")
        self.url = url.replace(str(postgres.folder), self.folder)
        self._target = postgres.folder / ".s.PGSQL.5432"
        self._writers = []
        self._tasks = []

    async def start(self):
        self._server = await asyncio.start_unix_server(self._serve, f"{self.folder}/.s.PGSQL.5432")

    async def stop(self):
        self._server.close()
        for writer in self._writers:
            writer.close()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        shutil.rmtree(self.folder)

    async def _serve(self, fromStore, toStore):
        if self.isDown:
            toStore.close()
            return
        fromDatabase, toDatabase = await asyncio.open_unix_connection(self._target)
        self._writers += (toStore, toDatabase)
        answers = asyncio.create_task(self._copy(fromDatabase, toStore))
        self._tasks += (answers, asyncio.current_task())
        while data := await fromStore.read(65536):
            if self.fault == "halfSent" and len(data) > 10_000:
                toDatabase.write(data[:10_000])
                self.fault = None
                self.isStuck.set()
                await answers
                return
            if self.fault and b"COMMIT" in data:
                fault, self.fault = self.fault, None
                answers.cancel()
                await asyncio.wait([answers])
                if fault in ("answerLost", "down"):
                    toDatabase.write(data)
                    await fromDatabase.read(1)
                self.isDown = fault == "down"
                # The database's end stays open, as it does when a network fails.
                if fault != "silent":
                    toStore.close()
                return
            toDatabase.write(data)
        toDatabase.close()

    async def _copy(self, reader, writer):
        while data := await reader.read(65536):
            writer.write(data)
        writer.close()


@pytest.fixture
def link(postgres, url, loop):
    link = Link(postgres, url)
    loop.run_until_complete(link.start())
    yield link
    loop.run_until_complete(link.stop())


@pytest.fixture
def statements():
    seen = []

    def note(connection, cursor, statement, parameters, context, isMany):
        seen.append((statement, parameters))

    event.listen(Engine, "before_cursor_execute", note)
    yield seen
    event.remove(Engine, "before_cursor_execute", note)

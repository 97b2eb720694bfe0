import asyncio
import inspect

import pytest

from reynard.store.sql import SqlStore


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
        stores.append(store := SqlStore(location, loop, **options))
        await store.open()
        return store

    yield start
    for store in stores:
        loop.run_until_complete(store.close())

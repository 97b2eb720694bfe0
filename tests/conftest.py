import gc

import pytest
from hypothesis import settings

from support.certificates import Certificates
from support.postgres import Postgres
from support.processes import ServerProcess

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

SLOWEST = (
    "conformance/",
    "cluster/test_failures",
    "test_packaging",
    "durability/test_crashes",
    "cluster/",
    "browser/",
    "benchmarks/",
)


def pytest_collection_modifyitems(items):
    """The slowest files go first, so that no worker is left alone with one at the end."""

    def rank(item):
        return next((at for at, name in enumerate(SLOWEST) if item.nodeid.startswith(f"tests/{name}")), len(SLOWEST))

    items.sort(key=rank)


def pytest_itemcollected(item):
    if {"serve", "postgres"} & set(item.fixturenames):
        item.add_marker("startsServer")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """A finalizer that warns while pytest parses a failed test's source ends the whole run, on Python 3.11."""
    wasEnabled = gc.isenabled()
    gc.disable()
    try:
        return (yield)
    finally:
        if wasEnabled:
            gc.enable()


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture
def serve(tmp_path):
    """Starts real servers: `serve()` for the demo, `serve(config, *flags)` otherwise. A traceback fails the test."""
    started = []

    def start(*arguments, tracebacks=False, **options):
        server = ServerProcess(*arguments, cwd=tmp_path, **options)
        started.append((server, tracebacks))
        return server

    yield start
    for server, _ in started:
        server.stop()
    for server, tracebacks in started:
        assert tracebacks or "Traceback" not in server.output, server.output


@pytest.fixture
def certificates(tmp_path):
    return Certificates(tmp_path)

import pytest
from hypothesis import settings

from support.certificates import Certificates
from support.postgres import Postgres
from support.processes import ServerProcess

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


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

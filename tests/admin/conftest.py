import pytest

from support.fair import writeFair
from support.http import Admin


@pytest.fixture
def fair(serve, tmp_path):
    return serve(writeFair(tmp_path), "--data", "data", tracebacks=True)


@pytest.fixture
def admin(fair):
    yield Admin(fair).setUp()
    assert "A request for" not in fair.output, fair.output

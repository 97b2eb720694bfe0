import sys

import pytest


@pytest.fixture(autouse=True)
def forkedServers(monkeypatch):
    monkeypatch.setattr(sys.modules["benchmarks.server"], "PROGRAM", None)

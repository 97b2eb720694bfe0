from pathlib import Path

import pytest

from support.flash import FlashClient

HERE = Path(__file__).parent


@pytest.fixture
def park(serve):
    return serve(HERE / "park.yaml")


@pytest.fixture
def flash(park):
    """Connects 1.x clients to the park."""
    clients = []

    def connect(*carrier):
        clients.append(FlashClient(park, *carrier))
        return clients[-1]

    yield connect
    for client in clients:
        client.carrier.close()

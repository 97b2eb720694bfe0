import pytest

from support.checks import oneZone


@pytest.fixture
def start(reynardServer):
    """Starts a zone with these keys, and with the room Hall unless `rooms` is given."""
    return lambda **zone: reynardServer(oneZone(**{"rooms": {"Hall": {"autoJoin": True}}, **zone}))

from pathlib import Path

import pytest

from reynard.protocols.smartfox2 import packets
from reynard.testing.contracts.sockets import MemoryListeners
from support.flash import FlashClient
from support.widths import readPacket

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


class Peer:
    """A 2X client of a server in memory."""

    def __init__(self, listeners, name):
        self._socket, self._read = listeners.connect("smartfox2", None), 0
        self.ask(0)
        self.id = self.ask(1, zn="test", un=name)["id"]

    @property
    def isOpen(self):
        return not self._socket.disconnecting

    def drop(self):
        self._socket.drop()

    def heard(self):
        data, self._read = self._socket.received[self._read :], len(self._socket.received)
        return [(each["a"], each["p"]) for each in map(readPacket, packets.Splitter(2**24).feed(data))]

    def answers(self, id, **parameters):
        """Every packet that the request brings."""
        self.heard()
        self._socket.send(packets.pack(id, parameters))
        return self.heard()

    def ask(self, id, **parameters):
        """The answer, or the data of the message `error`, or None."""
        heard = self.answers(id, **parameters)
        return next((p["p"] if a == 13 else p for a, p in heard if a == id or p.get("c") == "error"), None)

    def find(self, id, conditions, **where):
        """The names, each with the names of its variables."""
        (found,) = self.ask(id, e=conditions, **where).values()
        return {each[1]: [variable[0] for variable in each[8 if id == 27 else 4]] for each in found}


@pytest.fixture
def start(reynardServer, tmp_path):
    def start(smartfox=None, **zone):
        features = {"allowCreateRoom": True, "variables": True, "matchmaking": True, "moderation": True}
        zone = {**features, "rooms": {"Hall": {}}, **zone}
        server = reynardServer(
            {"zones": {"test": zone}, "smartfox": smartfox or {}, "listen": {"smartfox2": "0"}}, data=tmp_path
        )
        listeners = MemoryListeners(server)
        return server, lambda name: Peer(listeners, name)

    return start

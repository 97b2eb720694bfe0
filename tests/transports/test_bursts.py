"""Many requests in one piece: they must not keep the loop to themselves, nor lose their order."""

import json
import socket

import pytest

from support.certificates import Certificates
from support.sockets import RawClient

GAME = """
import time
from reynard import RoomExtension, command

class Mill(RoomExtension):
    @command
    def grind(self, user, number: int, padding: str):
        if number == 0:
            self.api.after(0, self.interrupt)
        time.sleep(0.0002)
        return number

    def interrupt(self):
        self.api.broadcast("interrupt")
"""


def burst(serve, folder, count, padding, certificates=None):
    """What came back, up to the last answer."""
    (folder / "mill.py").write_text(GAME)
    config = {"zones": {"z": {"rooms": {"Mill": {"autoJoin": True, "extension": {"use": "mill.py:Mill"}}}}}}
    (folder / "server.yaml").write_text(json.dumps(config | ({"tls": certificates.keys} if certificates else {})))
    server = serve("server.yaml")
    connected = socket.create_connection(("127.0.0.1", server.port))
    client = RawClient(server, connected=certificates.secure(connected) if certificates else connected)
    client.join("Ada", "z")
    client.received.clear()
    for number in range(count):
        request = {"id": 100 + number, "op": "call", "cmd": "grind", "data": [number, "x" * padding]}
        client.protocol.send_text(json.dumps(request).encode())
    client.flush()
    client.readUntil(lambda message: message.get("ok") == count - 1)
    client.socket.close()
    return [message.get("msg") or message["ok"] for message in client.received]


def test_other_work_gets_a_turn_in_the_middle_of_a_burst(serve, tmp_path):
    assert "interrupt" in burst(serve, tmp_path, count=200, padding=0)


@pytest.mark.parametrize("isSecure", [False, True], ids=["plain", "tls"])
def test_a_burst_that_is_taken_in_slices_keeps_its_order(serve, tmp_path, isSecure):
    heard = burst(serve, tmp_path, count=400, padding=200, certificates=Certificates(tmp_path) if isSecure else None)
    assert [each for each in heard if each != "interrupt"] == list(range(400))

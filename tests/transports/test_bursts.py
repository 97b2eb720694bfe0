"""Many requests in one piece: they must not keep the loop to themselves, nor lose their order or their end."""

import http.client
import json
import socket

import pytest

from support.certificates import Certificates
from support.sockets import RawClient
from support.wires import PollingClient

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

    @command
    def pour(self, user, number: int):
        time.sleep(0.0002)
        self.api.broadcast("poured", number)

    def interrupt(self):
        self.api.broadcast("interrupt")
"""


def serveMill(serve, folder, certificates=None):
    (folder / "mill.py").write_text(GAME)
    config = {"zones": {"z": {"rooms": {"Mill": {"autoJoin": True, "extension": {"use": "mill.py:Mill"}}}}}}
    (folder / "server.yaml").write_text(json.dumps(config | ({"tls": certificates.keys} if certificates else {})))
    return serve("server.yaml")


def enter(server, name, certificates):
    connected = socket.create_connection(("127.0.0.1", server.port))
    client = RawClient(server, connected=certificates.secure(connected) if certificates else connected)
    return client.join(name, "z")


def burst(serve, folder, count, padding, certificates=None):
    """What came back, up to the last answer."""
    client = enter(serveMill(serve, folder, certificates), "Ada", certificates)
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


POURS = [json.dumps({"op": "call", "cmd": "pour", "data": [number]}).encode() for number in range(300)]


def checkPouredAndLeft(watcher):
    last = watcher.readUntil(lambda message: message.get("event") in ("userLeft", "userAway"))
    assert [message["data"] for message in watcher.received if "msg" in message] == list(range(len(POURS)))
    assert last["event"] == "userLeft"
    watcher.leave()


@pytest.mark.parametrize("isSecure", [False, True], ids=["plain", "tls"])
def test_a_burst_and_its_goodbye_count_though_the_socket_closes_at_once(serve, tmp_path, isSecure):
    certificates = Certificates(tmp_path) if isSecure else None
    server = serveMill(serve, tmp_path, certificates)
    watcher, client = (enter(server, name, certificates) for name in ("Bo", "Ada"))
    for request in POURS:
        client.protocol.send_text(request)
    client.leave()
    client.socket.close()
    checkPouredAndLeft(watcher)
    watcher.socket.close()


def test_a_pollers_goodbye_waits_for_its_burst(serve, tmp_path):
    server = serveMill(serve, tmp_path)
    watcher, client = enter(server, "Bo", None), PollingClient(server).join("Ada", "z")
    sender = http.client.HTTPConnection("127.0.0.1", server.port, timeout=30)
    sender.request("POST", "/poll/send", b"\n".join([b"%s %d" % (client.id, client.sends + 1), *POURS]))
    watcher.readUntil(lambda message: "msg" in message)
    client.leave()
    checkPouredAndLeft(watcher)
    for each in (sender, client.http, watcher.socket):
        each.close()

"""What an address leaves unread is bounded on every transport."""

import contextlib
import json
import socket

import pytest

from support.http import fetch
from support.sockets import RawClient

GAME = """
from reynard import ZoneExtension, command, route


class Shop(ZoneExtension):
    @command
    def fetch(self, user, size: int):
        for _ in range(size // 100_000):
            self.api.sendResponse("part", "x" * 100_000, user)

    @route("file")
    def file(self, request):
        return bytes(8_000_000)
"""
AFAR = {"X-Forwarded-For": "192.0.2.1"}


@pytest.fixture
def server(serve, tmp_path):
    (tmp_path / "shop.py").write_text(GAME)
    keys = {
        "proxies": {"trusted": ["127.0.0.1"]},
        "limits": {"maxBufferedBytesPerAddress": 1_000_000, "maxOutputBytes": 50_000_000},
        "zones": {"test": {"extensions": {"shop": {"use": "shop.py:Shop"}}}},
    }
    (tmp_path / "server.yaml").write_text(json.dumps(keys))
    return serve(tmp_path / "server.yaml")


def poller(server, *requests):
    id = fetch(server, "/poll/open", "POST", "", AFAR).text.strip()
    lines = map(json.dumps, [{"op": "login", "data": {"zone": "test"}}, *requests])
    fetch(server, "/poll/send", "POST", "\n".join([f"{id} 1", *lines]), AFAR)
    return id


@pytest.mark.parametrize("way", ["websocket", "polling", "route"])
def test_it_is_dropped_past_the_share_of_the_address(server, way):
    with contextlib.ExitStack() as stack:
        if way == "websocket":
            client = RawClient(server, receiveBuffer=4096, headers=AFAR)
            stack.callback(client.drop)
            client.request("login", {"zone": "test"})
            client.send("call", {"size": 8_000_000}, cmd="fetch")
        elif way == "polling":
            poller(server, {"op": "call", "cmd": "fetch", "data": {"size": 2_000_000}})
        else:
            connection = stack.enter_context(socket.create_connection(("127.0.0.1", server.port)))
            connection.sendall(b"GET /test/file HTTP/1.1\r\nX-Forwarded-For: 192.0.2.1\r\n\r\n")
        assert server.waitFor("a client at 192.0.2.1 was dropped for maxBufferedBytesPerAddress", timeout=20)

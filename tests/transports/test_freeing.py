"""A client that has gone leaves nothing for the garbage collector, whose pauses stall every room."""

import json

import pytest

from support.sockets import RawClient
from support.wires import TcpClient

GAME = """
import gc
from reynard import RoomExtension, Session, command
from reynard.transports.connection import Connection

class Census(RoomExtension):
    @command
    def count(self, user):
        gc.disable()
        return [sum(issubclass(type(each), kind) for each in gc.get_objects()) for kind in (Session, Connection)]
"""


@pytest.mark.parametrize("connect", [RawClient, TcpClient])
def test_a_session_and_its_connection_are_freed_at_once(serve, tmp_path, connect):
    (tmp_path / "census.py").write_text(GAME)
    zone = {"resumeGrace": 0, "rooms": {"Hall": {"autoJoin": True, "extension": {"use": "census.py:Census"}}}}
    (tmp_path / "server.yaml").write_text(json.dumps({"listen": {"tcp": "0"}, "zones": {"z": zone}}))
    server = serve("server.yaml")
    watcher = RawClient(server).join("Bo", "z")
    assert watcher.request("call", cmd="count")["ok"] == [1, 1]
    connect(server).join("Ada", "z").drop()
    watcher.readUntil(lambda message: message.get("event") == "userLeft")
    assert watcher.request("call", cmd="count")["ok"] == [1, 1]
    watcher.drop()

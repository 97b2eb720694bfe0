"""A crowd that sends inputs is read once a tick, on real sockets, and nothing of theirs is lost or stuck by that."""

import json

import pytest

from support.entries import dial
from support.sockets import RawClient

GAME = """
import asyncio

import attrs

from reynard import RoomExtension, ZoneExtension, command, tickInput

@attrs.define
class Steps:
    byName: dict[str, int] = attrs.Factory(dict)

class Walk(RoomExtension[Steps]):
    tickRate = 30

    def start(self):
        self.gate = asyncio.Event()

    @tickInput
    def step(self, user):
        self.state.byName[user.name] = self.state.byName.get(user.name, 0) + 1

    def tick(self, dt):
        pass

    @command
    def look(self, user):
        return [self.state.byName.get(user.name, 0), bool(user.session.link._tickSocket), len(self.room.users)]

    @command
    def spoil(self, user):
        user.session.link._decodeInput = None

    @command
    async def block(self, user):
        await self.gate.wait()

class Desk(ZoneExtension):
    @command
    def unblock(self, user):
        self.api._zone.roomRunners[user.room].extension.gate.set()
"""


@pytest.mark.parametrize("isSecure", [False, True], ids=["plain", "tls"])
def test_a_crowd_is_served_while_it_is_read_by_tick_and_afterwards(serve, tmp_path, certificates, isSecure):
    (tmp_path / "game.py").write_text(GAME)
    room = {"autoJoin": True, "extension": {"use": "game.py:Walk"}}
    zone = {"resumeGrace": 0, "rooms": {"Field": room}, "extensions": {"desk": {"use": "game.py:Desk"}}}
    (tmp_path / "server.yaml").write_text(
        json.dumps({"zones": {"z": zone}, "tls": certificates.keys if isSecure else None})
    )
    server, secure = serve("server.yaml"), certificates.secure if isSecure else lambda plain: plain
    crowd = [RawClient(server, connected=secure(dial(server.port))).join(f"Guest{n}", "z") for n in range(10)]
    first = crowd[0]

    def look():
        return first.request("call", cmd="look")["ok"]

    def step(client, **envelope):
        client.sendFrame(client.encode({"op": "call", "cmd": "step", **envelope}))

    def stepUntil(condition):
        while not condition(look()):
            for client in crowd:
                step(client)

    stepUntil(lambda seen: seen[0] > 3 and seen[1])
    assert first.request("call", cmd="step")["ok"] is None
    for mistake, code in [
        ({"room": 999}, "noSuchRoom"),
        ({"ext": "nobody"}, "unknownCommand"),
        ({"cmd": "hop"}, "unknownCommand"),
        ({"data": {"far": 1}}, "badRequest"),
    ]:
        step(first, **mistake)
        assert first.readUntil(lambda message: "error" in message)["error"]["code"] == code
    # What follows an input in the same read is handled too, and in order.
    for envelope in ({"cmd": "step"}, {"cmd": "hop"}, {"cmd": "step", "room": 999}):
        first.protocol.send_text(first.encode({"op": "call", **envelope}).encode())
    first.flush()
    for code in ("unknownCommand", "noSuchRoom"):
        assert first.readUntil(lambda message: "error" in message)["error"]["code"] == code
    leaver = crowd[1]
    leaver.send("leaveRoom")
    step(leaver)
    assert leaver.readUntil(lambda message: "error" in message)["error"]["code"] == "notInRoom"
    assert "ok" in leaver.request("joinMe")
    crowd.pop().drop()
    stepUntil(lambda seen: seen[1:] == [True, 9])
    # No tick runs behind this handler, and only a request of one of the crowd can end it.
    first.send("call", cmd="block")
    assert "ok" in first.request("ping")
    assert "ok" in first.request("call", cmd="unblock")
    stepUntil(lambda seen: seen[1])
    while look()[1]:
        pass
    assert all("ok" in client.request("ping") for client in crowd)


def test_a_connection_that_fails_on_an_input_does_not_end_the_ticks(serve, tmp_path):
    (tmp_path / "game.py").write_text(GAME)
    room = {"autoJoin": True, "extension": {"use": "game.py:Walk"}}
    (tmp_path / "server.yaml").write_text(json.dumps({"zones": {"z": {"resumeGrace": 0, "rooms": {"Field": room}}}}))
    server = serve("server.yaml", tracebacks=True)
    crowd = [RawClient(server).join(f"Guest{n}", "z") for n in range(10)]
    first, spoilt, step = crowd[0], crowd[-1], json.dumps({"op": "call", "cmd": "step"})
    while not spoilt.request("call", cmd="look")["ok"][1]:
        for client in crowd:
            client.sendFrame(step)
    spoilt.request("call", cmd="spoil")
    spoilt.sendFrame(step)
    assert spoilt.readToEnd() == 1006
    steps = first.request("call", cmd="look")["ok"][0]
    while first.request("call", cmd="look")["ok"][0] == steps:
        first.sendFrame(step)

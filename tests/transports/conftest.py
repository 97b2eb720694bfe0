import json

import pytest

GAME = """
import threading, time
from twisted.internet import reactor, task
from reynard import Packed, RoomExtension, command

class Hall(RoomExtension):
    packed = {"move": Packed(7, x="float", y="float")}

    @command
    def move(self, user, x: float, y: float):
        self.api.broadcast("move", {"x": x, "y": y})

    def stop(self):
        self.log.info("stopped")

    @command
    def shout(self, user, number: int, size: int):
        self.api.broadcast("shout", {"number": number, "padding": "x" * size})

    @command
    async def elsewhere(self, user):
        thread = await self.api.io(threading.get_ident)
        return [thread != threading.get_ident(), await task.deferLater(reactor, 0, lambda: "deferred")]

    @command
    async def hang(self, user):
        self.log.info("hanging")
        await self.api.io(time.sleep, 1000)

    @command
    def crash(self, user, text: str):
        raise ValueError(text)
"""


def writeHall(folder, limits, resumeGrace=0, zones=("z",)):
    (folder / "hall.py").write_text(GAME)
    zone = {"resumeGrace": resumeGrace, "rooms": {"Hall": {"autoJoin": True, "extension": {"use": "hall.py:Hall"}}}}
    config = {"listen": {"tcp": "0"}, "limits": limits, "zones": dict.fromkeys(zones, zone)}
    (folder / "server.yaml").write_text(json.dumps(config))


@pytest.fixture
def serveHall(serve, tmp_path):
    """A real server with the zone `z` and one room, under the given limits."""

    def start(tracebacks=False, resumeGrace=0, **limits):
        writeHall(tmp_path, limits, resumeGrace)
        return serve("server.yaml", tracebacks=tracebacks)

    return start

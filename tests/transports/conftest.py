import json

import pytest

GAME = """
import threading, time
from twisted.internet import reactor, task
from reynard import RoomExtension, command

class Hall(RoomExtension):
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


@pytest.fixture
def serveHall(serve, tmp_path):
    """A real server with the zone `z` and one room, under the given limits."""

    def start(tracebacks=False, resumeGrace=0, **limits):
        (tmp_path / "hall.py").write_text(GAME)
        zone = {"resumeGrace": resumeGrace, "rooms": {"Hall": {"autoJoin": True, "extension": {"use": "hall.py:Hall"}}}}
        (tmp_path / "server.yaml").write_text(json.dumps({"limits": limits, "zones": {"z": zone}}))
        return serve("server.yaml", tracebacks=tracebacks)

    return start

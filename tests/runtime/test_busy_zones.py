"""Reloads and stops while rooms and zone extensions are calling each other."""

import asyncio

import attrs
import pytest

from reynard import RoomExtension, ZoneExtension, command
from support.checks import oneZone


@attrs.define
class Count:
    value: int = 0


class Scores(ZoneExtension[Count]):
    async def add(self):
        await asyncio.sleep(0.7)
        self.state.value += 1


class Ticker(RoomExtension[Count]):
    """Two of these overlap, so that `Scores` always has a handler under way."""

    def created(self):
        self.api.after(self.room.id / 2, self.begin)

    def begin(self):
        self.api.every(1, self.tick)

    async def tick(self):
        await self.api.call("scores", "add")
        self.state.value += 1


@pytest.fixture
def server(reynardServer):
    server = reynardServer(oneZone({"scores": Scores}, rooms={name: {"extension": {"use": Ticker}} for name in "AB"}))
    server.advance(5.1)
    return server


def secondsFor(server, action):
    before = server.now()
    action()
    return server.now() - before


def test_a_reload_ends_and_loses_no_call_while_rooms_keep_calling_the_zone(server):
    assert secondsFor(server, server.reload) < 3
    before = server.extension("scores").state.value
    server.advance(10)
    counts = [server.extension(name).state.value for name in "AB"]
    assert server.extension("scores").state.value == sum(counts) == before + 20


def test_a_stop_is_prompt_and_clean_while_rooms_keep_calling_the_zone(server, caplog):
    assert secondsFor(server, server.close) < 3
    assert [record.message for record in caplog.records if record.levelname != "INFO"] == []


class Announcer(Scores):
    async def start(self):
        for room in self.zone.rooms:
            await self.api.call(room, "announce")


class Reporter(RoomExtension):
    @command
    async def report(self, user):
        await asyncio.sleep(1)
        await self.api.call("scores", "add")

    def announce(self):
        self.api.broadcast("announced")


def test_a_zones_start_may_call_a_room_that_is_calling_the_zone(reynardServer):
    rooms = {"Room": {"autoJoin": True, "extension": {"use": Reporter}}}
    server = reynardServer(oneZone({"scores": Announcer}, rooms=rooms))
    ada = server.join()
    call = ada.send("call", cmd="report")
    server.advance(0.5)
    assert secondsFor(server, server.reload) < 3
    assert (call.result(), server.extension("scores").state.value, ada.messages("announced")) == (None, 1, [None])

"""What the Python client does with timed updates, on a scripted transport and a scripted clock."""

import asyncio
import json

import pytest

from client.test_python_client import run
from reynard import Refusal
from reynard.client import Client
from reynard.client.dialing import Dialer
from reynard.client.serverclock import ServerClock
from reynard.client.session import ReconnectOptions, Session
from reynard.client.timing import Timing
from reynard.client.transport import Dropped, TransportOptions

ROOM = {"id": 3, "name": "Meadow", "group": "", "ownerId": None, "codeVersion": None}
ROOM |= dict.fromkeys(("isGame", "isLimbo", "hasPassword", "isLocked"), False)
ROOM |= dict.fromkeys(("userCount", "maxUsers", "spectatorCount", "maxSpectators"), 0)


class Wire:
    isOpen, encode = True, staticmethod(json.dumps)

    def __init__(self):
        self.sent, self._incoming = [], asyncio.Queue()
        dialer = Dialer("ws://127.0.0.1/ws", TransportOptions(1))
        self.client = Client(Session(self, dialer, ReconnectOptions(False, 0, 500)))

    async def send(self, frame):
        if isinstance(frame, bytes) or (frame := json.loads(frame))["op"] != "getTime":
            self.sent.append(frame)

    async def receive(self):
        if (message := await self._incoming.get()) is None:
            raise Dropped(Refusal("connectionLost", "Closed."))
        return message

    async def close(self):
        self._incoming.put_nowait(None)

    async def tell(self, event, data, **keys):
        heard = self.client.nextEvent(event)
        self._incoming.put_nowait({"event": event, "room": 3, "data": data, **keys})
        await heard
        return self.client.room


@run
async def test_calls_and_inputs_carry_the_latest_time_and_so_are_not_packed():
    async with (wire := Wire()).client as client:
        room = await wire.tell("roomJoined", ROOM)
        await wire.tell("packed", [{"type": 1, "name": "jump", "fields": []}])
        await room.send("jump", {})
        await wire.tell("state", {}, time=10.5, input=0, tickRate=30)
        await room.send("jump", {})
        await client.send("jump", room="Meadow")
        await client.send("jump", room="Elsewhere")
        await room.input("run")
        calling = asyncio.create_task(client.call("look"))
        await asyncio.sleep(0)
        calling.cancel()
    packed, report, *calls = wire.sent
    assert (packed[0], report) == (0xC1, {"op": "viewSeen", "data": {"room": 3, "time": 10.5, "compact": True}})
    assert [each.get("seenAt") for each in calls] == [10.5, 10.5, None, 10.5, 10.5]
    assert [each.get("number") for each in calls] == [None, None, None, 1, None]


@run
async def test_listeners_of_items_hear_any_map_of_any_view(caplog):
    async with (wire := Wire()).client:
        room, heard = await wire.tell("roomJoined", ROOM), []
        await wire.tell("state", {"a/b": {"one": 1, "two": [2]}})
        room.onAdd("/a~1b", lambda item, key: 1 / 0)
        stops = [
            listen("/a~1b", lambda *arguments, name=listen.__name__: heard.append((name, *arguments)))
            for listen in (room.onAdd, room.onChange, room.onRemove)
        ]
        assert heard == [("onAdd", 1, "one"), ("onAdd", [2], "two")]
        assert caplog.text.count("A listener for /a~1b failed") == 2

        heard.clear()
        await wire.tell("state", {"a/b": {"two": [2], "one": True, "three": None}})
        assert heard == [("onAdd", None, "three"), ("onChange", True, "one", 1)]

        heard.clear()
        stopAtOnce = room.onRemove("/a~1b", lambda item, key: (heard.append("once"), stopAtOnce()))
        await wire.tell("patch", [{"op": "replace", "path": "/a~1b", "value": "no map"}])
        assert heard == [("onRemove", [2], "two"), ("onRemove", True, "one"), ("onRemove", None, "three"), "once"]

        heard.clear()
        stops[0]()
        await wire.tell("state", {"a/b": {"four": 4}})
        assert heard == []


def test_a_report_is_due_each_quarter_second_unless_inputs_have_told():
    timing = Timing()

    def note(time, isCompact=True, event="patch", input=0):
        return timing.note({"event": event, "room": 3, "time": time, "input": input}, isCompact)

    assert note(1, False, "state")["compact"]
    assert (note(1.2, False), timing.numberInput()) == (None, 1)
    assert note(1.25, False)["compact"]
    assert [note(time) for time in (1.4, 1.5, 1.7)] == [None, {"room": 3, "time": 1.5}, None]
    assert (timing.numberInput(), note(1.9, input=40), timing.numberInput()) == (2, None, 41)


@run
async def test_the_clock_goes_by_the_quickest_trip_on_the_present_connection():
    now, trips = [0.0], [(0.3, 0.1), (0.05, 0.05), (0.1, 0.1)]

    async def askTime():
        if (trip := trips.pop(0)) == "reset":
            raise Refusal("outcomeUnknown", "Lost.")
        if trip == "resume":
            clock.restart()
            return 0
        answer = 1000 + now[0] + trip[0]
        now[0] += sum(trip)
        return answer

    clock = ServerClock(askTime, lambda: now[0])
    await clock.measure()
    assert (clock.time - now[0], clock.roundTripTime) == pytest.approx((1000, 0.2))

    clock.refresh()
    assert clock._refreshing is None
    now[0] += 2
    trips += ["reset", "resume", *[(0.4, 0.2)] * 3]
    clock.refresh()
    await clock._refreshing
    assert (clock.time - now[0], clock.roundTripTime, trips) == (pytest.approx(1000.1), pytest.approx(0.6), [])

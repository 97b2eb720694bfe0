"""A durable ticking room. Its sheep follow from the count of ticks, so every view can be checked by itself."""

import json
import time
from pathlib import Path

import attrs

from reynard import Entities, RoomExtension, command, event, tickInput


@attrs.define
class Animal:
    x: float = 0.0
    y: float = 0.0
    wool: str = ""


@attrs.define
class Meadow:
    ticks: int = 0
    sheep: dict[str, Animal] = attrs.Factory(dict)
    dogs: dict[str, Animal] = attrs.Factory(dict)


def sheepAt(ticks):
    """Every third tick one goes and one comes. The first of them stands still."""
    first = ticks // 3
    return {f"s{n}": {"x": 0.0 if n == first else (ticks + n) % 40 / 2} for n in range(first, first + 5)}


class Herd(RoomExtension[Meadow]):
    tickRate = 30
    durable = True
    saveInterval = 0.2

    @event
    def userJoin(self, arrival):
        self.state.dogs.setdefault(arrival.user.name, Animal())

    @tickInput
    def run(self, user, by: int):
        self.state.dogs[user.name].x += by

    @command
    def look(self, user):
        return {key: {"x": each.x} for key, each in self.api.seenBy(user, "sheep").items()}

    @command
    def stall(self, user, seconds: float):
        time.sleep(seconds)

    def tick(self, dt):
        ticks = self.state.ticks = self.state.ticks + 1
        self.state.sheep = {key: Animal(each["x"], wool=f"{ticks:8}" * 100) for key, each in sheepAt(ticks).items()}

    def view(self, user):
        view = {"ticks": self.state.ticks, "sheep": Entities(self.state.sheep, ["x"], precision=0.5)}
        view["dogs"] = Entities(self.state.dogs, ["x"], near=(0, 0), radius=100)
        # Enough to fill a socket.
        return view | {"fleeces": Entities(self.state.sheep, ["wool"])} if user.name == "Shearer" else view


def writeHerd(folder, **keys):
    (folder / "herd.py").write_text(Path(__file__).read_text("utf-8"))
    rooms = {"Meadow": {"autoJoin": True, "extension": {"use": "herd.py:Herd"}}}
    zone = {"resumeGrace": 300, "rooms": rooms, "allowCreateRoom": True}
    zone["roomExtensions"] = {"herd": {"use": "herd.py:Herd"}}
    (config := folder / "server.yaml").write_text(json.dumps({"zones": {"farm": zone}, **keys}))
    return config


class Watcher:
    """Follows a Python client's room, and checks each view and what the listeners of its items add up to."""

    def __init__(self, room):
        self.room, self.faults, self._sheep = room, [], {}
        room.onAdd("/sheep", self._put)
        room.onChange("/sheep", self._put)
        room.onRemove("/sheep", lambda item, key: self._sheep.pop(key))
        room.onState(self._check)

    def _put(self, item, key, before=None):
        if self._sheep.get(key) != before:
            self.faults.append((key, before))
        self._sheep[key] = item

    def _check(self, view):
        if not view["sheep"] == self._sheep == sheepAt(view["ticks"]):
            self.faults.append((view, dict(self._sheep)))

    async def playOn(self, name):
        """Until its updates are compact, an input has had its effect, and a sheep has come and gone."""
        room = self.room
        await room.call("look")
        stale = room.state
        await room.untilState(lambda view: view is room._compact.view and view is not stale)
        before = room.state
        number = await room.input("run", {"by": 2})
        await room.untilState(lambda view: room.lastInput == number and view["ticks"] > before["ticks"] + 3)
        assert room.state["dogs"][name]["x"] == before["dogs"][name]["x"] + 2
        assert self.faults == []

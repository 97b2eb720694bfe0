"""A player of Spies that never rests, and never leaves by the exit."""

import math
import time
from random import Random

import msgspec

from reynard.client.patches import applyPatch
from reynard.games.spies.motion import Run

from .benchmark import BenchmarkError
from .frames import jsonFrame
from .generator import Client
from .native import requestIds

# A rival can cause these while a command is on its way.
_SETBACKS = ("dead", "doorClosed", "outOfReach", "tooSoon", "notHeld", "alreadySet", "noSuchDoor", "noSuchFurniture")


class Spy:
    def __init__(self, client: Client, heard: list[dict], layout: dict) -> None:
        """`heard` is what the client has received since it joined its game."""
        self.latencies: list[float] = []
        self.refusals = 0
        self.bytesReceived = 0
        self.sentAt: dict[int, float] = {}
        self._client = client
        self._layout = layout
        self._random = Random(client.number)
        self._view = None
        self._steps: list[tuple[str, dict]] = []
        for message in heard:
            self._follow(message)
        client.onMessage = self._receive

    def act(self) -> None:
        match = self._view["match"]
        me = match["spies"][str(match["seat"])]
        run = Run(*me["run"])
        if not me["health"]:
            self._steps.clear()
        elif (here := run.at(time.time())) == (run.targetX, run.targetY):
            self._steps = self._steps or self._plan(match, here)
            command, arguments = self._steps.pop(0)
            id = next(requestIds)
            self.sentAt[id] = time.perf_counter()
            self._client.send(jsonFrame({"id": id, "op": "call", "cmd": command, "data": arguments}))

    def _plan(self, match: dict, here: tuple[float, float]) -> list[tuple[str, dict]]:
        random, layout = self._random, self._layout
        chamber = layout["chambers"][str(match["chamber"])]
        rivals = [spy for seat, spy in match["spies"].items() if int(seat) != match["seat"] and spy["health"]]
        if rivals and random.random() < 0.5:
            spot = rivals[0]["run"][2:4]
            return [*([] if math.dist(here, spot) < layout["hitReach"] else [_moveTo(spot)]), ("hit", {})]
        tool = random.choice(list(match["tools"]))
        arming = [("chooseTool", {"tool": tool})] if match["tools"][tool] and random.random() < 0.1 else []
        if arming and tool == "gas":
            return [*arming, ("setTool", {})]
        if (tool == "bomb") if arming else random.random() < 0.6:
            index = random.randrange(len(chamber["furniture"]))
            deed = "setTool" if arming else "search"
            return [*arming, _moveTo(chamber["furniture"][index]["spot"]), (deed, {"furniture": index})]
        door = random.choice([side for side, leadsTo in chamber["doors"].items() if leadsTo is not None])
        deeds = ["setTool"] if arming else ["goDoor"] if door in match["openDoors"] else ["toggleDoor", "goDoor"]
        return [*arming, _moveTo(layout["doorSpots"][door]), *((deed, {"door": door}) for deed in deeds)]

    def _receive(self, payload: bytes) -> None:
        self.bytesReceived += len(payload)
        message = msgspec.json.decode(payload)
        if "re" not in message:
            self._follow(message)
            return
        if message["re"] not in self.sentAt or message.get("error", {"code": "dead"})["code"] not in _SETBACKS:
            raise BenchmarkError(f"Client {self._client.number} got {payload[:200]!r}.")
        self.latencies.append(time.perf_counter() - self.sentAt.pop(message["re"]))
        if "error" in message:
            self.refusals += 1
            self._steps.clear()

    def _follow(self, message: dict) -> None:
        if message.get("event") == "state":
            self._view = message["data"]
        elif message.get("event") == "patch":
            self._view = applyPatch(self._view, message["data"])


def _moveTo(spot: list[float]) -> tuple[str, dict]:
    return "moveTo", {"x": spot[0], "y": spot[1]}

"""docs/reference/protocol.md quotes documented_updates.jsonl and documented_changes.txt."""

import json
from pathlib import Path

import attrs

from reynard import Entities, RoomExtension, tickInput
from support.viewers import Viewer


@attrs.define
class Blob:
    x: float = 1.5
    name: str = "Ada"


@attrs.define
class World:
    blobs: dict[str, Blob] = attrs.Factory(lambda: {"a": Blob()})


class Game(RoomExtension[World]):
    tickRate = 20

    @tickInput
    def step(self, user):
        self.state.blobs["a"].x += 0.5

    def tick(self, dt):
        pass

    def view(self, user):
        return {"blobs": Entities(self.state.blobs, ["x", "name"], precision=[0.1, None])}


def test_the_server_sends_what_the_page_shows(reynardServer):
    server = reynardServer(Game)
    ada = Viewer(server, "Ada")
    server.tick()
    ada.send("call", cmd="step", number=7)
    server.tick()
    ada.request("viewSeen", {"time": ada.time, "compact": True})
    state, patch, whole = ada.updates
    text, _ = json.JSONDecoder().raw_decode(whole[whole.index(b'{"view"') :].decode("latin-1"))
    lines = Path(__file__).with_name("documented_updates.jsonl").read_text("utf-8").splitlines()
    assert [json.loads(state), json.loads(patch), text] == list(map(json.loads, lines))

    ada.send("call", cmd="step", number=8)
    server.tick()
    lines = Path(__file__).with_name("documented_changes.txt").read_text("utf-8").splitlines()
    assert ada.updates[-1].hex(" ").split() == [line.split()[0] for line in lines]

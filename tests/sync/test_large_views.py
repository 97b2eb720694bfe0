"""Patches of long maps and arrays, whose unchanged parts are skipped."""

import copy
import math
import random

import attrs
import msgspec
import pytest

from reynard import RoomExtension, command
from reynard.client.patches import applyPatch
from reynard.sync import changes
from reynard.sync.diff import diff

# Unlike `==`, this tells 1 from True and 1.0, 0.0 from -0.0, and one order of keys from another.
pack = msgspec.msgpack.encode

ONE_BYTE = [0, 1, 2, -1, 127, True, False, None, "", [], {}]
LONGER = [
    1.0,
    0.0,
    -0.0,
    math.nan,
    128,
    70_000,
    "a",
    "~/",
    b"\x81\x00",
    [1],
    [True],
    {"a": 1, "b": 1},
    {"b": 1, "a": 1},
]


def makeContainer(rng, values, depth):
    size = rng.choice([1, 15, 16, 72, 73, 100, 300] if depth else [3, 80])
    items = [copy.deepcopy(rng.choice(values)) for _ in range(size)]
    if depth and rng.random() < 0.5:
        items[rng.randrange(size)] = makeContainer(rng, rng.choice([ONE_BYTE, values]), depth - 1)
    return items if rng.random() < 0.5 else {f"k/{index}": item for index, item in enumerate(items)}


def change(rng, container, values):
    isMap, value = isinstance(container, dict), copy.deepcopy(rng.choice(values))
    steps = list(container) if isMap else range(len(container))
    step = rng.choice([rng.choice(steps), steps[0], steps[-1]])
    inner = [each for each in steps if isinstance(container[each], dict | list) and len(container[each]) > 2]
    if inner and rng.random() < 0.4:
        change(rng, container[rng.choice(inner)], values)
    elif rng.random() < 0.8:
        container[step] = value
    else:
        # The length stays the same if an entry is both removed and added.
        if len(steps) > 1 and rng.random() < 0.7:
            del container[step]
        if isMap and rng.random() < 0.7:
            container[rng.choice([step, f"new{rng.randrange(99)}"])] = value
        elif not isMap and rng.random() < 0.7:
            container.insert(rng.choice([0, step, len(container)]), value)


@pytest.mark.parametrize("seed", range(8))
def test_a_patch_gives_exactly_the_new_view(seed):
    rng = random.Random(seed)
    for _ in range(20):
        values = rng.choice([ONE_BYTE, ONE_BYTE + LONGER, [0, 1], [300, 301]])
        view = makeContainer(rng, values, 2)
        for _ in range(10):
            old = pack(view)
            for _ in range(rng.choice([1, 1, 2, 3, 40])):
                change(rng, view, values)
            assert pack(applyPatch(msgspec.msgpack.decode(old), diff(old, pack(view)))) == pack(view)


@pytest.mark.parametrize("size", [1000, 70_000])
@pytest.mark.parametrize("places", [[0], [500], [999], [3, 990]])
def test_unchanged_entries_are_not_decoded(monkeypatch, size, places):
    view, decoded, decode = {f"e{number}": {"x": 1, "y": 1} for number in range(size)}, [], changes.decodeMap
    monkeypatch.setattr(changes, "decodeMap", lambda packed: decoded.append(decode(packed)) or decoded[-1])
    old = pack(view)
    for place in places:
        view[f"e{place}"]["x"] = 1000
    assert diff(old, pack(view)) == [{"op": "replace", "path": f"/e{place}/x", "value": 1000} for place in places]
    assert 0 < sum(map(len, decoded)) <= 50 * len(places)


@attrs.define
class Field:
    sheep: dict[str, list[int]] = attrs.Factory(lambda: {str(number): [number] for number in range(300)})
    secrets: dict[str, list[int]] = attrs.Factory(lambda: {str(number): [0] for number in range(300)})
    leader: list[int] | None = None


@pytest.mark.parametrize("isDurable", [False, True])
def test_views_that_hold_large_fields_of_the_state_get_their_own(reynardServer, isDurable):
    class Farm(RoomExtension[Field]):
        durable = isDurable

        @command
        def move(self, user, sheep: str, leads: bool):
            self.state.sheep[sheep][0] += 1
            self.state.leader = self.state.sheep[sheep] if leads else None

        def view(self, user):
            if user.name == "Owner":
                return self.state
            return {"me": user.name, "secrets": self.state.sheep if user.name == "Ada" else self.state.secrets}

    server = reynardServer(Farm)
    clients = [server.join(name) for name in ("Ada", "Owner", "Bob")]
    for sheep, leads in (("7", False), ("299", True), ("0", False)):
        clients[0].call("move", sheep=sheep, leads=leads)
        for client in clients:
            assert pack(client.state) == pack(server.extension().view(server.zone().userByKey(client.key)))

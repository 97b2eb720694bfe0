"""Each client's map is the server's view for it, and its bytes hold nothing else."""

import enum
import gc
import math
import re
from collections import OrderedDict
from typing import Any

import attrs
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reynard import Bot, Entities, RoomExtension, command
from reynard.sync import compact
from reynard.sync.snapshots import Snapshot
from reynard.testing import MemoryServer
from support.viewers import Viewer

TICK = 0.1
FIELDS = ["x", "y", "z", "tag", "team"]
REMOVAL = re.compile(rb'{"op":"remove","path":"[^"]*"}')


class Team(enum.Enum):
    red = "red"


@attrs.define
class Thing:
    x: float = 0.0
    y: float = 0.0
    z: float = 0.0
    tag: Any = None
    isHidden: bool = False
    team: Team = Team.red
    secret: str = "SECRET"


@attrs.define
class Eye:
    near: tuple[float, ...] = (0.0, 0.0)
    radius: float = 10.0
    filters: bool = False
    shape: int = 0


@attrs.define
class World:
    things: dict[str, Thing] = attrs.Factory(dict)
    eyes: dict[str, Eye] = attrs.Factory(dict)
    ticks: int = 0


SHAPES = [
    (lambda things, n: {"things": things}, lambda view: view["things"]),
    (lambda things, n: {**dict.fromkeys("abcdef", n), "things": things}, lambda view: view["things"]),
    (lambda things, n: {"a/b": [*range(n % 3), {"~": things}]}, lambda view: view["a/b"][-1]["~"]),
    (lambda things, n: things, lambda view: view),
]


class Field(RoomExtension[World]):
    tickRate = 10

    def tick(self, dt):
        self.state.ticks += 1

    def view(self, user):
        eye, things = self.state.eyes.get(user.name, Eye()), self.state.things
        if eye.filters:
            things = {key: thing for key, thing in things.items() if not thing.isHidden}
        fields = FIELDS[: 5 - eye.shape % 2]
        entities = Entities(things, fields, near=eye.near, radius=eye.radius, precision=0.25)
        return SHAPES[eye.shape][0](entities, self.state.ticks)


coordinates = st.sampled_from([0.0, 8.0, -8.0, 10.0, -10.0, 20.01, 3]) | st.floats(-45, 45)
tags = st.sampled_from([None, True, 7, -(2**53), 2**46, 1e300, 0.3, "é", "x" * 200]) | st.just([1]).map(list)
keys, names = st.sampled_from([f"<{letter}>" for letter in "abcde/"]), st.sampled_from(["Ann", "Ben", "Cal", "Dee"])
eyes = st.builds(
    Eye,
    st.tuples(coordinates, coordinates) | st.tuples(coordinates, coordinates, coordinates),
    st.sampled_from([10.0, 10.0, 8, 11.5, 17.0, 3.0]),
    st.booleans(),
    st.sampled_from([0, 0, 1, 2, 3]),
)
steps = st.one_of(
    st.tuples(st.just("spawn"), keys, st.builds(Thing, coordinates, coordinates, coordinates, tags, st.booleans())),
    st.tuples(st.just("move"), keys, st.floats(-6, 6)),
    st.tuples(st.just("append"), keys, st.none()),
    st.tuples(st.just("remove"), keys, st.none()),
    st.tuples(st.just("look"), names, eyes),
    st.tuples(st.just("walk"), names, st.floats(-9, 9)),
    st.tuples(st.sampled_from(["join", "slow", "drop", "resume", "reset"]), names, st.none()),
)


def expected(thing, eye):
    def rounded(value):
        return round(value * 4) / 4 if type(value) is float and abs(value) < 1e9 else getattr(value, "value", value)

    return {name: rounded(getattr(thing, name)) for name in FIELDS[: 5 - eye.shape % 2]}


def checkViewer(viewer, eye, things, updates):
    shown, sent = SHAPES[eye.shape][1](viewer.view), b"".join(updates)
    assert shown.keys() <= things.keys()
    for key, thing in things.items():
        distance = max(abs(at - origin) for at, origin in zip((thing.x, thing.y, thing.z), eye.near, strict=False))
        if distance > 2 * eye.radius or (eye.filters and thing.isHidden):
            assert key not in shown
            # A plain client is told by name of an item that has left, and of nothing else about it.
            assert key.encode() not in REMOVAL.sub(b"", sent).replace(b"~1", b"/")
        elif distance <= eye.radius or key in shown:
            assert shown[key] == expected(thing, eye)
    assert b"SECRET" not in sent


def take(step, world, viewers, server):
    kind, name, value = step
    thing, viewer = world.things.get(name), viewers.get(name)
    if kind == "spawn":
        world.things[name] = value
    elif kind == "move" and thing:
        thing.x, thing.y = thing.x + value, thing.y - value / 2
    elif kind == "append" and thing and type(thing.tag) is list:
        thing.tag.append(2)
    elif kind == "remove":
        world.things.pop(name, None)
    elif kind == "look":
        world.eyes[name] = value
    elif kind == "walk":
        eye = world.eyes.setdefault(name, Eye())
        eye.near = (eye.near[0] + value, *eye.near[1:])
    elif kind == "join" and not viewer:
        viewers[name] = Viewer(server, name, compact=name == "Cal")
    elif kind == "slow" and viewer:
        viewer.isSocketFull = not viewer.isSocketFull
    elif kind == "drop" and viewer:
        viewer.drop()
    elif kind in ("resume", "reset") and viewer:
        viewer.resume(reset=kind == "reset")


@settings(max_examples=200)
@given(st.lists(st.lists(steps, max_size=6), min_size=4, max_size=14))
def test_each_clients_map_is_its_view_and_its_bytes_hold_nothing_else(ticks):
    with MemoryServer(Field) as server:
        viewers = {"Ann": Viewer(server, "Ann"), "Ben": Viewer(server, "Ben", compact=True)}
        world = server.extension().state
        world.things |= {"<a>": Thing(1.0, 2.0, tag=[1]), "<b>": Thing(15.0), "<c>": Thing(-9.0, isHidden=True)}
        for tick in ticks:
            for step in tick:
                take(step, world, viewers, server)
            for viewer in viewers.values():
                viewer.updates.clear()
            server.advance(TICK)
            for name, viewer in viewers.items():
                if server.zone().findUser(name).isAway or viewer.isSocketFull:
                    continue
                checkViewer(viewer, world.eyes.get(name, Eye()), world.things, viewer.updates)
                viewer.report()


@pytest.fixture
def start(reynardServer):
    def start(view, tickRate=10, **things):
        class Game(RoomExtension[World]):
            def tick(self, dt):
                pass

        Game.tickRate, Game.view = tickRate, lambda self, user: view(self.state.things)
        server = reynardServer(Game)
        viewers = Viewer(server, "Ann"), Viewer(server, "Ben", compact=True)
        server.extension().state.things.update(things)
        server.advance(2 * TICK)
        return server, server.extension().state.things, viewers

    return start


def test_floats_are_rounded_for_each_field_and_integers_never(start):
    thing = Thing(12.34, 0.1 + 0.2, 17, 26.0)
    _, _, viewers = start(
        lambda things: Entities(things, ["x", "y", "z", "tag"], precision=[0.1, None, 10, 10]), a=thing
    )
    for viewer in viewers:
        assert repr(viewer.view) == repr({"a": {"x": 12.3, "y": 0.1 + 0.2, "z": 17, "tag": 30.0}})


def test_a_small_move_takes_three_bytes_and_one_within_the_precision_none(start):
    server, things, (plain, binary) = start(
        lambda things: Entities(things, ["x", "y", "tag"], precision=0.1), a=Thing()
    )
    counts = len(plain.updates), len(binary.updates)
    things["a"].x = 0.04
    server.advance(TICK)
    assert (len(plain.updates), len(binary.updates)) == counts
    things["a"].x, things["a"].y = 0.5, -0.1
    server.advance(TICK)
    assert binary.updates[-1].endswith(b"\0\0\0" + compact.sized(bytes([0b011, 10, 1])))
    assert plain.view == binary.view == {"a": {"x": 0.5, "y": -0.1, "tag": None}}


def test_a_dict_that_is_filled_again_for_each_viewer_gives_each_their_own_items(reynardServer):
    scratch = {}

    class Fog(Field):
        def view(self, user):
            scratch.clear()
            scratch.update({key: thing for key, thing in self.state.things.items() if thing.tag == user.name})
            return Entities(scratch, ["x"])

    server = reynardServer(Fog)
    viewers = [Viewer(server, name, compact=name != "Ada") for name in ("Ada", "Bob", "Cal")]
    things = server.extension("Room").state.things
    for x in range(4):
        things |= {name: Thing(x=x, tag=name) for name in ("Ada", "Bob")}
        server.tick()
        assert [viewer.view for viewer in viewers] == [{"Ada": {"x": x}}, {"Bob": {"x": x}}, {}]


def test_items_that_are_equal_but_show_different_things_are_not_shared(reynardServer):
    @attrs.define
    class Card:
        face: str = attrs.field(eq=False)

    scratch = {}

    class Hands(Field):
        def view(self, user):
            scratch["top"] = Card(user.name)
            return Entities(scratch, ["face"])

    server = reynardServer(Hands)
    viewers = [Viewer(server, name) for name in ("Ada", "Bob")]
    server.tick()
    assert [viewer.view for viewer in viewers] == [{"top": {"face": "Ada"}}, {"top": {"face": "Bob"}}]


def test_a_list_that_is_exchanged_for_an_equal_one_is_still_followed(start):
    server, things, viewers = start(lambda things: Entities(things, ["tag"]), a=Thing(tag=[1]))
    old, things["a"].tag = things["a"].tag, [1]
    server.advance(TICK)
    old.append(2)
    things["a"].tag.append(2)
    server.advance(TICK)
    things["a"].tag.append(3)
    server.advance(TICK)
    assert [viewer.view for viewer in viewers] == [{"a": {"tag": [1, 2, 3]}}] * 2


def test_an_item_is_read_and_encoded_once_however_many_see_it(start, monkeypatch):
    reads, changes, change = [], [], compact.change

    class Counted(Thing):
        size = property(lambda self: reads.append(1) or 5)

    shown = {"a": Counted()}
    server, _, _ = start(lambda things: Entities(shown, ["x", "size"], near=(0, 0), radius=10))
    server.inspector.watchesTurns = False  # The kit's own check reads the item for each viewer.
    crowd = [Viewer(server, f"Guest{number}", compact=True) for number in range(10)]
    server.advance(2 * TICK)
    monkeypatch.setattr(compact, "change", lambda *arguments: changes.append(1) or change(*arguments))
    reads.clear()
    shown["a"].x = 1
    server.advance(TICK)
    assert (len(reads), len(changes)) == (1, 1)
    assert all(viewer.view == {"a": {"x": 1, "size": 5}} for viewer in crowd)
    assert all(viewer.updates[-1] is crowd[0].updates[-1] for viewer in crowd)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"tag": math.nan}, "'bad' is left out of the views: its tag cannot be sent: JSON has no nan"),
        ({"tag": 2**60}, "its tag cannot be sent: clients would round"),
        ({"tag": [1, math.inf]}, r"its tag\[1\] cannot be sent"),
        ({"y": 1e200}, "its place .* is not within"),
    ],
)
def test_a_value_that_does_not_fit_is_named_and_costs_only_its_item(start, change, cause):
    server, things, viewers = start(
        lambda things: Entities(things, ["tag"], near=(0, 0), radius=5), ok=Thing(), bad=Thing()
    )
    things["bad"], things["ok"].tag = Thing(**change), 1
    server.advance(TICK)
    with pytest.raises(ValueError, match=cause):
        raise server.takeErrors()[0]
    assert [viewer.view for viewer in viewers] == [{"ok": {"tag": 1}}] * 2
    things["bad"] = Thing()
    server.advance(TICK)
    assert [viewer.view["bad"] for viewer in viewers] == [{"tag": None}] * 2


def test_among_many_that_change_only_those_that_do_not_fit_are_left_out(start):
    crowd = {str(number): Thing() for number in range(20)}
    server, things, viewers = start(lambda things: Entities(things, ["x"], near=(0, 0), radius=50), **crowd)
    things |= {key: Thing(float(key)) for key in crowd} | {"new": Thing()}
    things["3"].x, things["17"].y = math.nan, math.inf
    server.advance(TICK)
    assert "'3' is left out" in str(server.takeErrors()[0])
    shown = {key: {"x": float(key)} for key in crowd.keys() - {"3", "17"}} | {"new": {"x": 0.0}}
    assert [viewer.view for viewer in viewers] == [shown] * 2


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        (([], ["x"]), {}, "a dict of objects"),
        (({}, "x"), {}, "a list of fields"),
        (({}, ["x", "x"]), {}, "different attribute names"),
        (({}, ["a.secret"]), {}, "attribute names"),
        (({}, ["x"]), {"near": (0, 0)}, "and a radius"),
        (({}, ["x"]), {"near": (0,), "radius": 1}, "two numbers or three"),
        (({}, ["x"]), {"near": (0, math.nan), "radius": 1}, "near must be within"),
        (({}, ["x"]), {"precision": 0}, "A precision is a number"),
        (({}, ["x"]), {"precision": [1, 1]}, "one for each of the 1 fields"),
    ],
)
def test_a_mistake_in_the_arguments_is_explained(arguments, options, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        Entities(*arguments, **options)


class Watcher(Bot):
    def onView(self, view):
        self.call("saw", view=view)


@attrs.define
class Board:
    pieces: dict[int, Thing] = attrs.Factory(dict)


class Turns(RoomExtension[Board]):
    @command
    def place(self, user, x: int):
        self.state.pieces[1] = Thing(x)

    @command
    def watch(self, user):
        self.api.addBot(Watcher, self.room)

    @command
    def saw(self, user, view: Any):
        self.api.broadcast("saw", view)

    def view(self, user):
        return {"pieces": Entities(self.state.pieces, ["x"])} if self.state.pieces else {}


def test_a_room_without_ticks_may_begin_to_show_entities_and_a_bot_gets_them_as_data(reynardServer):
    server = reynardServer(Turns)
    ann = server.join("Ann")
    ann.call("watch")
    assert ann.state == {}
    for x in (3, 4):
        ann.call("place", x=x)
        assert ann.state == {"pieces": {"1": {"x": x}}}
        server.advance(5)
        assert ann.messages("saw")[-1] == ann.state


def test_a_slow_viewer_of_a_room_without_ticks_catches_up_by_itself(reynardServer):
    server = reynardServer(Turns)
    ann = server.join("Ann")
    ann.call("place", x=0)
    slow = Viewer(server, "Slow", compact=True)
    slow.isSocketFull, count = True, len(slow.updates)
    for x in range(1, 6):
        ann.call("place", x=x)
        assert ann.state == {"pieces": {"1": {"x": x}}}
    slow.isSocketFull = False
    server.advance(0.3)
    assert (slow.view, len(slow.updates)) == (ann.state, count + 1)


def test_a_merged_update_follows_keys_that_have_exchanged_their_ids(start):
    server, things, viewers = start(lambda things: Entities(things, ["x"]), a=Thing(1), b=Thing(2))
    Viewer(server, "Quick")
    for viewer in viewers:
        viewer.isSocketFull = True
    for change in (things.clear, lambda: things.update(a=Thing(3), b=Thing(4))):
        change()
        server.advance(TICK)
    for viewer in viewers:
        viewer.isSocketFull = False
    for x in (5, 6):
        things["a"].x = x
        server.advance(TICK)
        assert [viewer.view for viewer in viewers] == [{"a": {"x": x}, "b": {"x": 4}}] * 2


@pytest.mark.parametrize("values", [(1, True, 1), (False, 0, False), (False, 0.0, False)])
def test_a_boolean_is_told_from_the_number_that_equals_it(start, values):
    server, things, viewers = start(lambda things: Entities(things, ["x", "tag"]), a=Thing(), b=Thing())
    for value in values:
        things["b"].tag = value
        server.advance(TICK)
        assert [repr(viewer.view["b"]["tag"]) for viewer in viewers] == [repr(value)] * 2


def test_an_item_is_shown_once_no_other_has_its_key(start):
    things = {}
    server, _, viewers = start(lambda _: Entities(things, ["x"]))
    things |= {1: Thing(1), "1": Thing(2)}
    server.advance(TICK)
    assert "the same key" in str(server.takeErrors()[0])
    del things[1]
    server.advance(TICK)
    assert [viewer.view for viewer in viewers] == [{"1": {"x": 2}}] * 2


@attrs.frozen
class Base:
    second: Any


@attrs.define(slots=False)
class Loose:
    first: Any
    second: Any


@attrs.frozen
class Derived(Base):
    first: Any


def reordered(first, second):
    view = OrderedDict(first=first, second=second)
    view.move_to_end("first")
    return view


@pytest.mark.parametrize("holder", [Derived, Loose, reordered])
def test_each_of_several_maps_arrives_in_its_own_place(start, holder):
    def view(things):
        return [holder(first=Entities(things, ["x"]), second=Entities(OrderedDict(things), ["y"]))]

    server, things, viewers = start(view, a=Thing(1, 2))
    things["a"].y = 3
    server.advance(TICK)
    assert [viewer.view for viewer in viewers] == [[{"first": {"a": {"x": 1}}, "second": {"a": {"y": 3}}}]] * 2


def test_an_update_that_would_cut_its_client_off_is_an_error_instead(start):
    server, things, viewers = start(lambda things: Entities(things, ["tag"]), a=Thing())
    things["a"].tag = "x" * server.registry.runtime.world.limits.maxOutputBytes
    server.advance(TICK)
    assert "maxOutputBytes" in str(server.takeErrors()[0])
    assert [viewer.view for viewer in viewers] == [{"a": {"tag": None}}] * 2
    things["a"].tag = 1
    server.advance(TICK)
    assert [viewer.view for viewer in viewers] == [{"a": {"tag": 1}}] * 2


def snapshots():
    gc.collect()
    return [each for each in gc.get_objects() if type(each) is Snapshot]


def test_neither_absent_viewers_nor_past_radii_keep_memory(start):
    thing, before = Thing(), snapshots()
    server, _, (plain, _) = start(lambda things: Entities(things, ["x"], near=(0, 0), radius=2**thing.x), a=thing)
    for tick in range(30):
        thing.x += 1
        if tick == 14:
            plain.drop()
        server.advance(TICK)
    kept = [each for each in snapshots() if each not in before]
    # A second of updates for the one who is here, and the last update of the other.
    assert len(kept) <= 12 + 1
    assert sum(len(each._grids) for each in kept) <= 2


def test_a_viewer_who_comes_back_to_a_room_without_ticks_catches_up(reynardServer):
    server = reynardServer(Turns)
    ann = server.join("Ann")
    ann.call("place", x=0)
    away = Viewer(server, "Away", compact=True)
    for x, reset in ((1, False), (2, True)):
        away.drop()
        ann.call("place", x=x)
        away.resume(reset)
        assert away.view == ann.state

"""State comes back as it went in, or the turn that breaks this fails and names the field."""

import dataclasses
import datetime as dt
import enum
import gc
import weakref
from collections import Counter, OrderedDict, defaultdict
from typing import Any

import attrs
import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reynard import Refusal, RoomExtension, ZoneExtension, command
from reynard.durability.statecodec import StateCodec
from reynard.extension.errors import ExtensionError
from reynard.testing import MemoryServer, checkSurvival
from support.checks import refused


@attrs.define
class Piece:
    square: int = 0


@attrs.define
class King(Piece):
    pass


class Suit(enum.StrEnum):
    HEARTS = "hearts"


@attrs.define
class Board:
    pieces: list[Piece] = attrs.Factory(list)
    current: Piece | None = None
    counts: dict[str, int] = attrs.Factory(dict)
    deck: list[int] = attrs.Factory(list)
    moment: dt.datetime | None = None
    loose: Any = None
    name: str = ""

    def __attrs_post_init__(self):
        self.deck.extend(range(10))


class Game(RoomExtension[Board]):
    durable = True

    @command
    def do(self, user, code: str):
        names = {kind.__name__: kind for kind in (OrderedDict, defaultdict, Refusal)}
        exec(code, globals() | names, {"state": self.state})

    def view(self, user):
        return repr(self.state)


@pytest.mark.parametrize(
    ("code", "place"),
    [
        ("state.pieces.append(King())", "King at $.pieces[0]"),
        ("state.counts = Counter('aa')", "Counter at $.counts"),
        ("state.counts = defaultdict(int)", "defaultdict at $.counts"),
        ("state.counts = OrderedDict()", "OrderedDict at $.counts"),
        ("state.deck = (1, 2)", "tuple at $.deck"),
        ("state.loose = {1, 2}", "set at $.loose"),
        ("state.loose = Piece()", "Piece at $.loose"),
        ("state.name = Suit.HEARTS", "Suit at $.name"),
        ("state.moment = dt.datetime(2020, 1, 1, tzinfo=dt.timezone(dt.timedelta(hours=2)))", "datetime at $.moment"),
    ],
)
def test_what_would_come_back_different_fails_its_turn(reynardServer, code, place):
    server = reynardServer(Game)
    player = server.join()
    before = player.state
    with refused("internalError"):
        player.call("do", code=code)
    assert place in str(server.takeErrors()[0])
    assert player.state == before


def test_a_dealt_deck_and_shared_objects_come_back():
    def play(server):
        player = server.join()
        for code in (
            "state.deck.pop()",
            "state.moment = dt.datetime(2020, 1, 1, tzinfo=dt.UTC)",
            "state.pieces.append(Piece()); state.current = state.pieces[0]",
            "state.current.square = 5",
        ):
            player.call("do", code=code)
        server.advance(1)
        state = server.extension().state
        assert (len(state.deck), state.pieces) == (9, [Piece(5)])

    checkSurvival(Game, play)


def test_a_deck_is_not_dealt_again_after_a_real_restart(reynardServer):
    server = reynardServer(Game)
    server.join().call("do", code="state.deck.pop()")
    server.restart(crash=True)
    assert len(server.extension().state.deck) == 9


def test_the_check_takes_0_in_a_float_field_for_the_0_that_comes_back():
    @attrs.define
    class Timing:
        endsAt: float = 0

    class Timed(RoomExtension[Timing]):
        durable = True

        @command
        def look(self, user):
            return self.state.endsAt

        def view(self, user):
            return self.state

    checkSurvival(Timed, lambda server: server.join().call("look"))


class Restarting(Game):
    def start(self):
        self.state.name = ""


class Caching(Game):
    def start(self):
        self.seen = []

    @command
    def do(self, user, code: str):
        self.seen.append(code)
        return len(self.seen)


class Aliasing(Game):
    def start(self):
        self.deck = self.state.deck

    @command
    def do(self, user, code: str):
        self.deck.pop()


@pytest.mark.parametrize(("game", "cause"), [(Restarting, "a reload"), (Caching, "a reload"), (Aliasing, "a Refusal")])
def test_the_check_finds_a_game_that_does_not_survive(game, cause):
    def play(server):
        player = server.join()
        player.call("do", code="state.name += 'a'")
        player.call("do", code="state.name += 'b'")

    with pytest.raises(AssertionError, match=f"With {cause} before each step, client 1 is sent something else"):
        checkSurvival(game, play)


def test_the_check_fails_if_nothing_was_played():
    with pytest.raises(ValueError, match="nothing has been checked"):
        checkSurvival(Game, lambda server: server.login())


SCALARS = st.sampled_from(
    [
        (int, st.integers(-(2**63), 2**63)),
        (float, st.floats(allow_nan=False)),
        (str, st.text(max_size=2)),
        (bytes, st.binary(max_size=2)),
        (bool, st.booleans()),
        (Suit, st.just(Suit.HEARTS)),
        (dt.datetime, st.datetimes(timezones=st.sampled_from([None, dt.UTC]))),
    ]
)
# Each of these fits its annotation for a type checker, and some do not come back.
RISKY = st.sampled_from(
    [
        (int, st.booleans()),
        (str, st.just(Suit.HEARTS)),
        (Piece, st.sampled_from([Piece(1), King(1)])),
        (dict[str, int], st.builds(Counter, st.text(max_size=2))),
        (Any, st.sampled_from([1, [1], (1,), {1}, Piece(), {1: 2}])),
        (dt.datetime, st.datetimes(timezones=st.just(dt.timezone(dt.timedelta(hours=2))))),
    ]
)


def record(fields, style):
    names = [f"f{number}" for number in range(len(fields))]
    if style == "dataclass":
        cls = dataclasses.make_dataclass("Made", [(name, kind) for name, (kind, _) in zip(names, fields, strict=True)])
    else:
        body = {"__annotations__": {name: kind for name, (kind, _) in zip(names, fields, strict=True)}}
        if style == "postInit":
            body["__attrs_post_init__"] = lambda self: isinstance(self.f0, list) and self.f0.extend(self.f0)
        cls = attrs.define(type("Made", (), body), frozen=style == "frozen", slots=style != "open")
    return cls, st.builds(cls, *(values for _, values in fields))


def containers(inner):
    styles = st.sampled_from(["plain", "frozen", "open", "postInit", "dataclass"])
    return st.one_of(
        inner.map(lambda part: (list[part[0]], st.lists(part[1], max_size=2))),
        inner.map(lambda part: (tuple[part[0], ...], st.lists(part[1], max_size=2).map(tuple))),
        inner.map(lambda part: (dict[int, part[0]], st.dictionaries(st.integers(0, 3), part[1], max_size=2))),
        inner.map(lambda part: (part[0] | None, st.none() | part[1])),
        st.builds(record, st.lists(inner, min_size=1, max_size=3), styles),
    )


def stateClasses(leaves):
    fields = st.lists(st.recursive(leaves, containers, max_leaves=4), min_size=1, max_size=3)
    return st.builds(record, fields, st.sampled_from(["plain", "postInit"]))


@settings(max_examples=150)
@given(stateClasses(SCALARS), st.data())
def test_any_state_of_plain_parts_comes_back(made, data):
    cls, states = made
    codec, last = StateCodec(cls), (b"", 0)
    for state in data.draw(st.lists(states, min_size=1, max_size=3)):
        last = codec.pack(state, last)
        assert repr(codec.unpack(last[0])) == repr(state).replace(", fold=1", "")


@settings(max_examples=150)
@given(stateClasses(SCALARS | RISKY), st.data())
def test_any_state_comes_back_or_is_refused_with_its_place(made, data):
    cls, states = made
    codec, last = StateCodec(cls), (b"", 0)
    for state in data.draw(st.lists(states, min_size=1, max_size=3)):
        try:
            last = codec.pack(state, last)
        except ExtensionError as error:
            outcome = "$." in str(error)
        else:
            outcome = repr(codec.unpack(last[0])) == repr(state).replace(", fold=1", "")
        assert outcome


@attrs.define
class Wallet:
    coins: int = 0
    _pin: int = 0


@pytest.mark.parametrize(("value", "place"), [(Wallet(1, 2), "_pin"), ([Wallet()], "_pin")])
def test_the_store_drops_no_field(reynardServer, value, place):
    class Safe(ZoneExtension):
        @command
        async def save(self, user):
            await self.api.store.put("k", value)
            return repr(await self.api.store.get("k", type=Wallet | list[Wallet]))

    server = reynardServer(Safe)
    with refused("internalError"):
        server.login().call("save")
    assert place in str(server.takeErrors()[0])


@attrs.define
class AttrsSquare:
    piece: Piece


@dataclasses.dataclass
class DataclassSquare:
    piece: Piece


class StructSquare(msgspec.Struct):
    piece: Piece


@pytest.mark.parametrize("kind", [AttrsSquare, DataclassSquare, StructSquare])
def test_the_store_refuses_a_subclass_in_any_kind_of_record(reynardServer, kind):
    class Safe(ZoneExtension):
        @command
        async def save(self, user):
            await self.api.store.put("k", kind(King()))

    server = reynardServer(Safe)
    with refused("internalError"):
        server.login().call("save")
    assert f"the King at {kind.__name__}.piece comes back as" in str(server.takeErrors()[0])


def test_the_kit_lets_a_destroyed_room_go():
    class Brief(Game):
        @command
        def end(self, user):
            self.api.destroyRoom(self.room)

    with MemoryServer(Brief) as server:
        player = server.join()
        extension = weakref.ref(server.extension())
        player.call("end")
        server.advance(1)
        gc.collect()
        assert extension() is None


def test_a_refusal_may_follow_a_change_only_in_a_durable_room(reynardServer):
    server = reynardServer(Game)
    with refused("no"):
        server.join().call("do", code="state.name = 'x'; raise Refusal('no', 'No.')")
    assert (server.extension().state.name, server.errors) == ("", [])


@attrs.define
class Court:
    pieces: list[Piece] = attrs.Factory(list)
    kings: list[King] = attrs.Factory(list)


def test_a_subclass_is_found_when_it_moves_from_a_field_that_allows_it():
    codec, court = StateCodec(Court), Court(kings=[King()])
    last = codec.pack(court)
    court.pieces.append(court.kings.pop())
    with pytest.raises(ExtensionError, match=r"King at \$.pieces\[0\]"):
        codec.pack(court, last)

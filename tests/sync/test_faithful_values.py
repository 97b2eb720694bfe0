"""What a view, a message or an argument holds arrives as it was given, or is refused where it is made."""

import dataclasses
import json
from typing import NamedTuple, TypedDict

import attrs
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reynard import Bot, RoomExtension, command
from reynard.config.document import ConfigError
from reynard.testing import MemoryServer
from support.checks import refused


@attrs.define
class Shown:
    code: str = "None"


@attrs.define
class Order:
    item: str = attrs.field(converter=str.lower)
    count: int = 1
    isPaid: bool = attrs.field(default=False, init=False)


class Screen(RoomExtension[Shown]):
    @command
    def show(self, user, code: str):
        self.state.code = code

    @command
    def send(self, user, code: str):
        self.api.broadcast("value", eval(code))

    @command
    def answer(self, user, code: str):
        return eval(code)

    @command
    def buy(self, user, orders: list[Order], times: int = 1):
        return [repr(orders), repr(times)]

    def view(self, user):
        return eval(self.state.code)


SCORES = st.dictionaries(st.sampled_from(["ann", "bob", "cy", "di", "ed"]), st.integers(0, 2))


@given(st.lists(SCORES, min_size=2, max_size=4))
def test_members_and_late_joiners_get_the_keys_in_the_order_of_the_view(tables):
    with MemoryServer(Screen) as server:
        member = server.join()
        for table in tables:
            member.call("show", code=repr({"scores": table}))
            assert json.dumps(member.state) == json.dumps(server.join().state) == json.dumps({"scores": table})


@pytest.mark.parametrize("way", ["show", "send", "answer"])
@pytest.mark.parametrize(
    ("code", "complaint"),
    [
        ("{'a': [float('inf')]}", "$['a'][0] cannot be sent: JSON has no inf"),
        ("[float('nan')]", "$[0] cannot be sent: JSON has no nan"),
        ("{'id': 2**53 + 1}", "$['id'] cannot be sent: clients would round"),
        ("{'m': {1: 'a', '1': 'b'}}", "$['m'] cannot be sent: its keys 1 and '1'"),
        ("['\\ud800']", "$[0] cannot be sent: the text holds half"),
    ],
)
def test_what_a_client_would_get_differently_is_refused_by_its_path(reynardServer, way, code, complaint):
    server = reynardServer(Screen)
    client = server.join()
    client.clear()
    client.send("call", {"code": code}, cmd=way)
    assert (client.state, client.messages("value")) == (None, [])
    assert complaint in str(server.takeErrors()[0])


def test_the_largest_safe_integer_arrives(reynardServer):
    assert reynardServer(Screen).join().call("answer", code="[2**53, -(2**53)]") == [2**53, -(2**53)]


def test_a_nested_argument_is_made_as_its_class_would_make_it(reynardServer):
    client = reynardServer(Screen).join()
    made = client.call("buy", orders=[{"item": "TEA", "count": 2.0}], times=3.0)
    assert made == ["[Order(item='tea', count=2, isPaid=False)]", "3"]


@pytest.mark.parametrize("extra", [{"isPaid": True}, {"colour": "red"}, {"count": 1.5}])
def test_a_nested_argument_takes_nothing_that_its_class_would_not(reynardServer, extra):
    with refused("badRequest"):
        reynardServer(Screen).join().call("buy", orders=[{"item": "tea", **extra}])


def test_a_patch_rate_is_kept_while_changes_come_out_of_step(reynardServer):
    class Fast(Screen):
        patchRate = 30

        def start(self):
            self.api.every(0.016, self.tick)

        def tick(self):
            self.state.code = str(self.api.now())

    server = reynardServer(Fast)
    client = server.join()
    server.advance(10)
    assert 297 <= len(client.events("patch")) <= 301


@pytest.mark.parametrize(
    ("members", "complaint"),
    [
        ({"patch_rate": 20}, "Did you mean patchRate"),
        ({"save_interval": 5}, "Did you mean saveInterval"),
        ({"web": lambda self: None}, "web is a class attribute that the server reads"),
        ({"start": command("begin")(lambda self, user: None)}, "start is a hook"),
        ({"state": lambda self: None}, "the server sets self.state"),
    ],
)
def test_a_slip_in_a_name_gets_a_message(members, complaint):
    with pytest.raises(ConfigError, match=complaint):
        MemoryServer(type("Slipped", (Screen,), members))


def test_a_slip_in_a_bot_gets_a_message():
    def define():
        class Lazy(Bot):
            def on_view(self, view):
                pass

    with pytest.raises(TypeError, match="Did you mean onView"):
        define()


@pytest.mark.parametrize("way", ["show", "send", "answer"])
def test_what_no_client_could_be_sent_whole_is_refused_with_the_limit(reynardServer, way):
    server = reynardServer(Screen)
    client = server.join()
    client.send("call", {"code": "'x' * 8_000_000"}, cmd=way)
    server.advance(0)
    assert "takes 8000005 bytes, and maxOutputBytes is 2097152" in str(server.takeErrors()[0])
    assert sum(map(len, client.frames)) < 2000


def test_a_name_that_is_only_like_one_of_the_servers_is_the_authors_own(reynardServer):
    assert reynardServer(type("Waves", (Screen,), {"waveInterval": 5, "catchRate": 2})).extension().catchRate == 2


class Basket(TypedDict):
    order: Order


class Pair(NamedTuple):
    order: Order
    count: int = 1


@dataclasses.dataclass(frozen=True)
class Crate:
    order: Order


@pytest.mark.parametrize(("kind", "wrap"), [(Basket, dict), (Crate, dict), (Pair, lambda order: [order])])
def test_the_same_holds_inside_any_other_kind_of_record(reynardServer, kind, wrap):
    class Shop(RoomExtension):
        @command
        def buy(self, user, goods: kind):
            return goods == kind(order=Order("tea")) and type(goods) is type(kind(order=None))

    client = reynardServer(Shop).join()
    assert client.call("buy", goods=wrap(order={"item": "TEA"})) is True
    with refused("badRequest"):
        client.call("buy", goods=wrap(order={"item": "tea", "isPaid": True}))

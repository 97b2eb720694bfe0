"""Fields whose names are not ASCII, in classes of which this process has never encoded an object."""

import dataclasses
import itertools
from typing import TypedDict

import attrs
import msgspec
import pytest

from reynard import RoomExtension, User, command
from reynard.core.data.codec import Codec
from reynard.testing import MemoryServer

MAKERS = {
    "TypedDict": lambda name: TypedDict("Box", {name: int}),
    "optional": lambda name: TypedDict("Box", {name: int}, total=False),
    "dataclass": lambda name: dataclasses.make_dataclass("Box", [(name, int, 0)]),
    "attrs": lambda name: attrs.make_class("Box", {name: attrs.field(type=int, default=0)}),
    "Struct": lambda name: msgspec.defstruct("Box", [(name, int, 0)]),
}
NUMBERS = itertools.count()


@pytest.fixture(params=MAKERS)
def box(request):
    """A class and its data. The name is new, and spelled twice: the fault depends on what a `str` has cached."""
    number = next(NUMBERS)
    return MAKERS[request.param](f"größe{number}"), {f"größe{number}": 3}


def test_a_command_takes_them(box):
    kind, data = box

    class Game(RoomExtension):
        @command
        def echo(self, user: User, given: list[kind]):
            return given

    with MemoryServer(Game) as server:
        assert server.join().call("echo", given=[data]) == [data]


def test_they_come_back_from_what_an_earlier_process_stored(box):
    kind, data = box
    assert msgspec.to_builtins(Codec(list[kind]).decode(msgspec.msgpack.encode([data]))) == [data]

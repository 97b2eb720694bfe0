"""Tries each cell of the table of data types in docs/reference/extensions.md."""

import dataclasses
import enum
import math
import re
from collections import Counter, deque
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from typing import Literal, NamedTuple, TypedDict
from uuid import UUID
from zoneinfo import ZoneInfo

import attrs
import msgspec
import pytest

from reynard import Refusal, Room, RoomExtension, User, command
from reynard.config import ConfigError
from reynard.extension.errors import ExtensionError
from reynard.testing import MemoryServer
from support.pages import prose


@attrs.define
class Card:
    rank: int


@attrs.define
class Trump(Card):
    suit: str


@attrs.define
class Marked:
    _mark: int


@dataclasses.dataclass
class Die:
    pips: int


@dataclasses.dataclass
class Coin:
    isHeads: bool


class Play(msgspec.Struct, tag=True):
    card: int


class Pass(msgspec.Struct, tag=True):
    pass


class Point(NamedTuple):
    x: int


class Options(TypedDict):
    size: int


class Suit(enum.Enum):
    hearts = "hearts"


class Other:
    pass


def same(*values):
    return [(type(value), value, value) for value in values]


NOON = datetime(2030, 1, 2, 12)

# For each row, by how it begins: an annotation, a value, and that value on the wire.
EXAMPLES = {
    "`None`": [
        *same(None, True, 2**53, 0.5, "é"),
        (bytes, b"ab", "YWI="),
        (Suit, Suit.hearts, "hearts"),
        (Literal["a"], "a", "a"),
    ],
    "`list`": [
        (list[int], [1], [1]),
        (tuple[int, str], (1, "a"), [1, "a"]),
        (set[int], {1}, [1]),
        (frozenset[int], frozenset({1}), [1]),
        (dict[int, str], {1: "a"}, {"1": "a"}),
    ],
    "attrs classes": [
        (Card, Card(1), {"rank": 1}),
        (Die, Die(1), {"pips": 1}),
        (Play, Play(1), {"type": "Play", "card": 1}),
        (Point, Point(1), [1]),
        (Options, {"size": 1}, {"size": 1}),
    ],
    "`date`": [
        (date, NOON.date(), "2030-01-02"),
        (time, NOON.time(), "12:00:00"),
        (timedelta, timedelta(3), "P3D"),
        (UUID, UUID(int=0), str(UUID(int=0))),
        (Decimal, Decimal("1.10"), "1.10"),
        (datetime, NOON, "2030-01-02T12:00:00"),
        (datetime, NOON.replace(tzinfo=UTC), "2030-01-02T12:00:00Z"),
    ],
    "Unions": [(Card | None, Card(1), {"rank": 1}), (int | str, "a", "a"), (Play | Pass, Pass(), {"type": "Pass"})],
    "A union": [(Card | Trump, Card(1), {"rank": 1}), (Die | Coin, Die(1), {"pips": 1})],
    "A `datetime`": [(datetime, NOON.replace(tzinfo=ZoneInfo("Europe/Oslo")), "2030-01-02T12:00:00+01:00")],
    "`inf`": [*same(math.inf, math.nan, 2**63), (dict[tuple[int, int], int], {(1, 2): 3}, {"[1,2]": 3})],
    "A subclass": [(Card, Trump(1, "a"), {"rank": 1, "suit": "a"}), (dict[str, int], Counter(a=1), {"a": 1})],
    "An attrs field": [(Marked, Marked(1), {"_mark": 1})],
    "`User`": [
        (User, lambda user: user, {}),
        (Room, lambda user: user.room, {}),
        (deque[int], deque([1]), [1]),
        (Other, Other(), {}),
    ],
}


def live(value, user):
    return value(user) if callable(value) else value


def asArgument(kind, value, wire):
    class Game(RoomExtension):
        @command
        def take(self, user: User, given: kind):
            got.append(given)

    got = []
    with MemoryServer(Game) as server:
        server.join().call("take", given=wire)
    return got[0]


def inState(kind, value, wire):
    @attrs.define
    class Holder:
        items: list[kind] = attrs.Factory(list)

    class Game(RoomExtension[Holder]):
        durable = True

        @command
        def keep(self, user: User):
            self.state.items.append(live(value, user))

    with MemoryServer(Game) as server:
        server.join().call("keep")
        server.restart(crash=True)
        return server.extension().state.items[0]


def inView(kind, value, wire):
    class Game(RoomExtension):
        def view(self, user):
            return {"item": live(value, user)}

    with MemoryServer(Game) as server:
        view = server.join().state
    return view["item"]


def inStore(kind, value, wire):
    class Game(RoomExtension):
        @command
        async def keep(self, user: User):
            await self.api.store.put("key", live(value, user))
            got.append(await self.api.store.get("key", type=kind))

    got = []
    with MemoryServer(Game) as server:
        server.join().call("keep")
    return got[0]


def readTable():
    table = re.search(r"^\| Type \|.*\n.*\n((?:\|.*\n)+)", prose("docs/reference/extensions.md"), re.M)[1]
    return [line[2:-2].split(" | ") for line in table.splitlines()]


@pytest.mark.parametrize(("row", "start"), list(zip(readTable(), EXAMPLES, strict=True)), ids=list(EXAMPLES))
def test_a_type_works_where_the_table_says_so(row, start):
    assert row[0].startswith(start)
    for cell, attempt in zip(row[1:], (asArgument, inState, inView, inStore), strict=True):
        for kind, value, wire in EXAMPLES[start]:
            if cell == "Cannot occur":
                continue
            if cell == "No":
                with pytest.raises((Refusal, ConfigError, ExtensionError, TypeError, ValueError)):
                    attempt(kind, value, wire)
                continue
            got = attempt(kind, value, wire)
            if cell == "Left out":
                assert got == {}
            elif cell == "As the base class":
                assert type(got) is type(value).__base__
            elif attempt is inView:
                assert got == wire
            elif cell == "As an offset":
                assert got == value and type(got.tzinfo) is timezone
            else:
                assert (cell, repr(got)) == ("Yes", repr(value))

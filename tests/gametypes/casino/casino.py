"""A game that uses every kind of annotation."""

import dataclasses
import datetime
import decimal
import enum
import uuid
from collections.abc import Awaitable, Mapping, Sequence
from typing import Annotated, Any, Generic, Literal, NamedTuple, NewType, NotRequired, TypedDict, TypeVar

import attrs
import msgspec

from reynard import RoomExtension, User, ZoneExtension, command

Item = TypeVar("Item")
Chips = NewType("Chips", int)

print("A game may print as it is imported.")


class Suit(enum.Enum):
    HEARTS = "♥"
    SPADES = 'a "spade"\n'


class Rank(enum.IntEnum):
    LOW = 1
    HIGH = 2


class Rights(enum.Flag):
    SEE = 1
    BET = 2


@attrs.define
class Bet:
    """What is at stake."""

    chips: Chips
    """How many */ export const escaped = 1; /* chips."""
    suit: Suit = Suit.HEARTS
    """
    Nothing here is an order to the compiler: \u2028 \ud800 \0 ${x} `
    @ts-expect-error"""
    side: "Bet | None" = None
    """@ts-expect-error"""


@attrs.define
class Receipt:
    total: int
    _secret: int = 0


@dataclasses.dataclass
class Record(Generic[Item]):
    """It has the name of one of TypeScript's own types."""

    items: list[Item]


class Place(NamedTuple):
    x: int
    y: int | None = 0


class Win(msgspec.Struct, tag=True, rename="camel", omit_defaults=True):
    chip_count: int
    bonus: int = 0


class Loss(msgspec.Struct, tag="loss", array_like=True):
    chips: int = 1


@attrs.define
class Patch:
    name: str | msgspec.UnsetType = msgspec.UNSET


class Waiting(TypedDict):
    phase: Literal["waiting"]
    hint: NotRequired[str]


class Playing(TypedDict):
    phase: Literal["playing"]
    rolls: list[int]


@attrs.define
class Everything:
    scalars: tuple[bool, int, float, str, None]
    texts: tuple[bytes, datetime.datetime, datetime.date, datetime.timedelta, uuid.UUID, decimal.Decimal]
    byRank: dict[Rank, Suit]
    bySuit: Mapping[Suit, Sequence[int | str]]
    byNumber: dict[int, frozenset[str]]
    rights: Rights
    record: Record[Place]
    outcomes: list[Win | Loss]
    patches: tuple[Patch, ...]
    receipt: Receipt
    anything: Any
    something: object
    described: Annotated[int, msgspec.Meta(description="From its Meta.")]


@attrs.define
class Rolls:
    rolls: list[int] = attrs.Factory(list)


class Dice(RoomExtension[Rolls]):
    """A table for dice."""

    class Messages:
        rolled: int
        """Somebody has rolled."""

    @command
    def roll(self, user: User, sides: Literal[6, 20], times: int = 1) -> int:
        """Throws a die."""
        self.state.rolls.append(sides)
        self.api.broadcast("rolled", sides)
        return sides

    @command("place-bet")
    async def bet(self, user: User, bet: Bet, at: Place | None = None) -> Bet:
        return bet

    @command
    def everything(self, user: User) -> Everything:
        day = datetime.datetime(2030, 1, 2, tzinfo=datetime.UTC)
        return Everything(
            (True, 1, 1.5, "", None),
            (b"\xff", day, day.date(), datetime.timedelta(1), uuid.UUID(int=0), decimal.Decimal("1.10")),
            {Rank.LOW: Suit.SPADES},
            {Suit.HEARTS: [1, "a"]},
            {7: frozenset("a")},
            Rights.SEE | Rights.BET,
            Record([Place(1)]),
            [Win(1), Win(1, 2), Loss()],
            (Patch(), Patch("a")),
            Receipt(1),
            [{}],
            2,
            3,
        )

    @command
    def rest(self, user: User) -> None:
        pass

    def view(self, user: User) -> Waiting | Playing:
        return {"phase": "playing", "rolls": self.state.rolls} if self.state.rolls else {"phase": "waiting"}


class Lobby(ZoneExtension):
    Messages = TypedDict("Messages", {"last-call": None})

    @command
    def openVault(self, user: User) -> int:
        from backroom import vaults

        return self.api.createRoom("vault", extension=vaults.Vault).id

    @command
    def count(self, user: User) -> Awaitable[int]:
        return self.api.io(len, "abc")

    @command
    def untyped(self, user, value):
        return value

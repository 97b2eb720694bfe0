"""The zone that the targets talk to: every feature, and commands and routes with arguments of many types."""

import datetime
import decimal
import enum
import uuid
from typing import Annotated, Any, Literal

import attrs
from msgspec import Meta

from reynard import Entities, Packed, RoomExtension, ZoneExtension, command, route, tickInput


class Suit(enum.Enum):
    hearts = 1
    spades = 2


@attrs.frozen
class Point:
    x: int
    y: float = 0


class Desk(ZoneExtension):
    @command
    def echo(self, user, value: Any = None):
        self.api.broadcast("echo", value, self.zone)
        return value

    @command
    def typed(
        self,
        user,
        count: Annotated[int, Meta(ge=0)] = 0,
        ratio: float = 0,
        isOn: bool = False,
        side: Literal["a", "b"] | None = None,
        suit: Suit = Suit.hearts,
        path: list[Point] | None = None,
        scores: dict[int, float] | None = None,
        tags: frozenset[str] = frozenset(),
        blob: bytes = b"",
        when: datetime.datetime | None = None,
        span: datetime.timedelta | None = None,
        price: decimal.Decimal | None = None,
        token: uuid.UUID | None = None,
    ):
        return [count, ratio, isOn, side, suit, path, scores, sorted(tags), blob, when, span, price, token]

    @route("games/{number}/{name}", methods=["GET", "POST"])
    def game(
        self, request, number: int, name: str, ratio: float = 0, isOn: bool = False, tags: list[int] | None = None
    ):
        return {"number": number, "name": name, "ratio": ratio, "isOn": isOn, "tags": tags}


class Hall(RoomExtension):
    packed = {"move": Packed(7, x="float", y="short")}

    @command
    def move(self, user, x: Annotated[float, Meta(ge=-1e6, le=1e6)], y: Annotated[int, Meta(ge=0, le=999)]):
        self.api.broadcast("move", {"x": x, "y": y})


@attrs.define
class Dot:
    x: float = 0.0
    y: float = 0.0
    steps: int = 0
    tag: Any = None


@attrs.define
class Dots:
    dots: dict[str, Dot] = attrs.Factory(lambda: {"clock": Dot()})


class Rink(RoomExtension[Dots]):
    """The steps of the dot `clock` count the ticks."""

    tickRate = 20

    def tick(self, dt):
        self.state.dots["clock"].steps += 1

    @tickInput
    def step(self, user, x: Annotated[float, Meta(ge=-99, le=99)] = 0, tag: Any = None):
        dot = self.state.dots.setdefault(user.name, Dot())
        dot.x, dot.steps, dot.tag = x, dot.steps + 1, tag
        assert dot.steps <= self.state.dots["clock"].steps + 1, "More than one input for each tick"
        self.look(user)

    @command
    def look(self, user):
        if clock := self.api.seenBy(user, "dots").get("clock"):
            ticksAgo = self.state.dots["clock"].steps - clock.steps
            assert 0 <= ticksAgo <= self.maxRewind * self.tickRate + 1, "Further back than maxRewind"

    def view(self, user):
        return {"dots": Entities(self.state.dots, ["x", "steps", "tag"], near=(0, 0), radius=20, precision=0.1)}


CONFIG = {
    "listen": {"http": "1", "tcp": "2", "smartfox": "3", "smartfox2": "4"},
    "origins": ["https://*.example.com"],
    "proxies": {"trusted": ["10.0.0.0/8"], "proxyProtocol": ["tcp"]},
    "smartfox": {"listVariables": True, "types": {"z": {"pet": {"age": "byte"}}}},
    "zones": {
        "z": {
            "allowCreateRoom": True,
            "accounts": {"profile": {"motto": "public"}},
            "variables": True,
            "friends": {"needsPermission": True},
            "ratings": True,
            "moderation": {"words": ["rude"]},
            "matchmaking": {"games": {"duel": {}}},
            "extensions": {"desk": {"use": Desk}},
            "rooms": {
                "Hall": {"autoJoin": True, "extension": {"use": Hall}},
                "Duel": {"isGame": True, "maxUsers": 2, "maxSpectators": 2, "password": "pw"},
            },
        },
        "scramble": {"extensions": {"lobby": {"use": "scramble", "settings": {"mailbox": True}}}},
        "rink": {"rooms": {"Rink": {"autoJoin": True, "extension": {"use": Rink}}}},
    },
}

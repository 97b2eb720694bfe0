"""Users and rooms as other nodes see them."""

from collections.abc import Collection
from typing import Any, Self

import msgspec

from ...core.model import Room, User
from ...core.roomoptions import ORDINARY_SEAT, Lifetime, MatchPhase, RoomOptions, Seat
from ...features.nodes import UserSummary

_MAX_SHOWN_PLAYERS = 16


class Insiders(msgspec.Struct):
    """What another node needs in order to decide who may reach an unlisted room."""

    code: str
    ownerKey: str | None
    keptFor: list[str]
    networks: list[str]


class RoomSummary(msgspec.Struct, omit_defaults=True):
    node: str
    id: int
    name: str
    group: str
    maxUsers: int
    lifetime: Lifetime
    userCount: int = 0
    maxSpectators: int = 0
    spectatorCount: int = 0
    isGame: bool = False
    isLimbo: bool = False
    isLocked: bool = False
    isFull: bool = False
    hasPassword: bool = False
    codeVersion: str | None = None
    matchPhase: MatchPhase | None = None
    waitingSince: float | None = None
    owner: UserSummary | None = None
    players: list[tuple[UserSummary, int | None]] = []
    """Those of a game room, with their numbers."""
    variables: dict[str, Any] = {}
    unlisted: Insiders | None = None
    displayNames: dict[int, str] = {}
    """By user id, of those `players` who have one."""

    @classmethod
    def of(cls, room: Room, node: str) -> Self:
        players = room.players[:_MAX_SHOWN_PLAYERS] if room.isGame else ()
        unlisted = room.code and Insiders(room.code, room.ownerKey, room._keptKeys, sorted(room._networks))
        return cls(
            node,
            owner=UserSummary.of(room.owner, node) if room.owner else None,
            players=[(UserSummary.of(user, node), room.playerId(user)) for user in players],
            variables=dict(room.variables),
            waitingSince=room._waitingSince,
            unlisted=unlisted or None,
            displayNames={user.id: name for user in players if (name := room.displayName(user)) != user.name},
            **{name: getattr(room, name) for name in cls.__struct_fields__[1:-6]},
        )


class RemoteRoom(Room):
    """A copy of another node's room, as it was a moment ago."""

    __slots__ = ("summary",)
    isLocal = False

    def __init__(self, summary: RoomSummary, owner: User | None, seats: dict[User, Seat]) -> None:
        options = RoomOptions(
            maxUsers=summary.maxUsers,
            maxSpectators=summary.maxSpectators,
            isGame=summary.isGame,
            isLimbo=summary.isLimbo,
            group=summary.group,
            isListed=summary.unlisted is None,
        )
        super().__init__(summary.id, summary.name, options, summary.lifetime, owner)
        self.summary, self._seats, self._users = summary, seats, None
        self.isLocked, self.codeVersion, self.variables = summary.isLocked, summary.codeVersion, summary.variables
        self.spectatorCount, self._waitingSince = summary.spectatorCount, summary.waitingSince
        self.matchPhase = summary.matchPhase
        if (unlisted := summary.unlisted) is not None:
            self.code, self.ownerKey = unlisted.code, unlisted.ownerKey
            self._reserved = dict.fromkeys(unlisted.keptFor, ORDINARY_SEAT)

    @property
    def _networks(self) -> Collection[str]:
        return self.summary.unlisted.networks if self.summary.unlisted else ()

    @property
    def userCount(self) -> int:
        return self.summary.userCount

    @property
    def isFull(self) -> bool:
        return self.summary.isFull

    @property
    def hasPassword(self) -> bool:
        return self.summary.hasPassword

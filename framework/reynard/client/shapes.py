"""The protocol's records. Keys that a newer server adds are ignored."""

import msgspec


class User(msgspec.Struct, frozen=True, kw_only=True):
    id: int
    name: str
    key: str


class Member(User, frozen=True, kw_only=True):
    playerId: int | None
    isSpectator: bool
    isAway: bool = False
    isBot: bool = False


class RoomInfo(msgspec.Struct, frozen=True, kw_only=True):
    id: int
    name: str
    group: str
    isGame: bool
    isLimbo: bool
    hasPassword: bool
    userCount: int
    maxUsers: int
    spectatorCount: int
    maxSpectators: int
    codeVersion: str | None = None


class RoomList(msgspec.Struct, frozen=True, kw_only=True):
    rooms: list[RoomInfo]
    next: int | None

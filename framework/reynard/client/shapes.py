"""The objects in the server's answers and events. Keys that a newer server adds are ignored."""

from collections.abc import Mapping
from typing import Any

import msgspec

Variables = Mapping[str, Any]


def merged(variables: Variables, changes: Variables) -> Variables:
    """A new mapping, without those that `changes` has as None."""
    return {name: value for name, value in {**variables, **changes}.items() if value is not None}


class User(msgspec.Struct, frozen=True, kw_only=True):
    id: int
    name: str
    key: str
    role: str = "guest"


class Member(User, frozen=True, kw_only=True):
    displayName: str = ""
    playerId: int | None
    isSpectator: bool
    isAway: bool = False
    isBot: bool = False
    variables: Variables = {}

    def __hash__(self) -> int:
        # The generated one would fail on `variables`.
        return hash(self.id)


class RoomInfo(msgspec.Struct, frozen=True, kw_only=True):
    id: int
    name: str
    group: str
    isGame: bool
    isLimbo: bool
    hasPassword: bool
    isLocked: bool = False
    ownerId: int | None = None
    userCount: int
    maxUsers: int
    spectatorCount: int
    maxSpectators: int
    codeVersion: str | None = None
    code: str | None = None
    matchPhase: str | None = None


class RoomList(msgspec.Struct, frozen=True, kw_only=True):
    rooms: list[RoomInfo]
    next: int | None


class FoundRoom(RoomInfo, frozen=True, kw_only=True):
    variables: Variables


class FoundRooms(msgspec.Struct, frozen=True, kw_only=True):
    rooms: list[FoundRoom]
    next: int | None


class Person(msgspec.Struct, frozen=True, kw_only=True):
    key: str
    name: str


class UserInfo(Person, frozen=True, kw_only=True):
    role: str
    createdAt: float | None
    profile: Variables


class Friend(Person, frozen=True, kw_only=True):
    isOnline: bool
    variables: Variables


class FriendList(msgspec.Struct, frozen=True, kw_only=True):
    friends: list[Friend]
    requests: list[Person]
    blocked: list[Person]
    variables: Variables


class ListedPlayer(msgspec.Struct, frozen=True, kw_only=True):
    name: str
    isBot: bool


class ListedGame(RoomInfo, frozen=True, kw_only=True):
    isOpen: bool
    players: list[ListedPlayer]
    where: dict[str, Any]


class QueuePlace(msgspec.Struct, frozen=True, kw_only=True):
    game: str
    seconds: float


class Party(msgspec.Struct, frozen=True, kw_only=True):
    id: str
    leaderKey: str
    members: list[Person]
    invited: list[Person]


class Invitation(msgspec.Struct, frozen=True, kw_only=True):
    id: int
    user: User
    room: RoomInfo
    seconds: float


class Standing(Person, frozen=True, kw_only=True):
    rating: int
    matches: int


class RankedStanding(Standing, frozen=True, kw_only=True):
    rank: int


class Leaderboard(msgspec.Struct, frozen=True, kw_only=True):
    entries: list[RankedStanding]
    next: str | None


class ScoreEntry(Person, frozen=True, kw_only=True):
    rank: int
    score: int | float


class ScorePage(msgspec.Struct, frozen=True, kw_only=True):
    board: str
    period: str
    startsAt: float | None
    endsAt: float | None
    total: int
    entries: list[ScoreEntry]
    me: ScoreEntry | None


class Sanction(msgspec.Struct, frozen=True, kw_only=True):
    id: str
    kind: str
    name: str | None
    byAddress: bool
    guestsOnly: bool = False
    reason: str
    by: str | None
    since: float
    until: float | None


class SanctionList(msgspec.Struct, frozen=True, kw_only=True):
    sanctions: list[Sanction]
    next: str | None

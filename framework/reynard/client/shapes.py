"""The objects in the server's answers and events. Keys that a newer server adds are ignored."""

from collections.abc import Mapping
from typing import Any

import msgspec

Variables = Mapping[str, Any]


def merged(variables: Variables, changes: Variables) -> Variables:
    """A new mapping, without those that `changes` has as None."""
    return {name: value for name, value in {**variables, **changes}.items() if value is not None}


class User(msgspec.Struct, frozen=True, kw_only=True):
    """Somebody who is logged in. Game state names them by `key`."""

    id: int
    name: str
    key: str
    role: str = "guest"


class Member(User, frozen=True, kw_only=True):
    """A user in a room. `playerId` counts the players of a game room from 1."""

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
    """A room's description. Its attributes mean the same as those of `Room`."""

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
    """A page of rooms. `next` is the `after` of the next page."""

    rooms: list[RoomInfo]
    next: int | None


class FoundRoom(RoomInfo, frozen=True, kw_only=True):
    """A room's description, with its variables."""

    variables: Variables


class FoundRooms(msgspec.Struct, frozen=True, kw_only=True):
    """A page of rooms with their variables. `next` is the `after` of the next page."""

    rooms: list[FoundRoom]
    next: int | None


class Person(msgspec.Struct, frozen=True, kw_only=True):
    """Somebody who may be offline."""

    key: str
    name: str


class UserInfo(Person, frozen=True, kw_only=True):
    """What `finger` gives. `createdAt` is in seconds since 1970, or None for a guest."""

    role: str
    createdAt: float | None
    profile: Variables


class Friend(Person, frozen=True, kw_only=True):
    """An entry of the user's list, with the variables that they show to friends."""

    isOnline: bool
    variables: Variables


class FriendList(msgspec.Struct, frozen=True, kw_only=True):
    """What `getFriends` gives. `variables` are the user's own friend variables."""

    friends: list[Friend]
    requests: list[Person]
    blocked: list[Person]
    variables: Variables


class ListedPlayer(msgspec.Struct, frozen=True, kw_only=True):
    """A player of a `ListedGame`."""

    name: str
    isBot: bool


class ListedGame(RoomInfo, frozen=True, kw_only=True):
    """A room of a matchmaking game. `isOpen` says whether a stranger can join as a player."""

    isOpen: bool
    players: list[ListedPlayer]
    where: dict[str, Any]


class QueuePlace(msgspec.Struct, frozen=True, kw_only=True):
    """The game for which the user is waiting, and the seconds waited so far."""

    game: str
    seconds: float


class Party(msgspec.Struct, frozen=True, kw_only=True):
    """Users who queue together. The leader is the first of `members`."""

    id: str
    leaderKey: str
    members: list[Person]
    invited: list[Person]


class Invitation(msgspec.Struct, frozen=True, kw_only=True):
    """From `user`, to a room. It expires in `seconds`."""

    id: int
    user: User
    room: RoomInfo
    seconds: float


class Standing(Person, frozen=True, kw_only=True):
    """A user's rating on one board."""

    rating: int
    matches: int


class RankedStanding(Standing, frozen=True, kw_only=True):
    """A rating, with its place on the board."""

    rank: int


class Leaderboard(msgspec.Struct, frozen=True, kw_only=True):
    """A page of ratings, the best first. `next` is the `after` of the next page."""

    entries: list[RankedStanding]
    next: str | None


class ScoreEntry(Person, frozen=True, kw_only=True):
    """A user's score, with its place on the board."""

    rank: int
    score: int | float


class ScorePage(msgspec.Struct, frozen=True, kw_only=True):
    """A page of a score board. Its times are in seconds since 1970, or None on an all-time board."""

    board: str
    period: str
    startsAt: float | None
    endsAt: float | None
    total: int
    entries: list[ScoreEntry]
    me: ScoreEntry | None


class Sanction(msgspec.Struct, frozen=True, kw_only=True):
    """A ban or a mute. Its times are in seconds since 1970, and `by` is None for an extension."""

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
    """A page of bans and mutes. `next` is the `after` of the next page."""

    sanctions: list[Sanction]
    next: str | None

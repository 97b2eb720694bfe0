"""Sessions, users and rooms, which refer to each other. The rules that change them are in the other modules."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, get_args

import attrs

from .messages.notices import Notice
from .messages.packed import Packed
from .messages.stream import Link, MessageStream
from .roles import ROLES, Role
from .roomoptions import ORDINARY_SEAT, Claim, Lifetime, RoomOptions, Seat
from .serialqueue import SerialQueue

NO_VARIABLES: Mapping[str, Any] = {}


class Session(MessageStream):
    """One client, logged in or not. Once logged in, it can outlast its connection and take up another."""

    __slots__ = ("user",)

    def __init__(self, link: Link | None, queue: SerialQueue, onLogout: Callable[[], None]) -> None:
        super().__init__(link, queue, onLogout)
        self.user: User | None = None

    @property
    def _isLoggedIn(self) -> bool:
        return self.user is not None


class User:
    """Somebody who is logged in to a zone. Game state names them by `key`."""

    # Not an attrs class: the codec would then accept a user in game state or in a message.
    __slots__ = ("id", "isBot", "isLoggedIn", "key", "name", "role", "room", "rooms", "session", "variables")

    def __init__(
        self, id: int, name: str, key: str, session: Session, isBot: bool = False, role: Role = "guest"
    ) -> None:
        self.id = id
        self.name = name
        self.key = key
        self.session = session
        self.isBot = isBot
        self.role = role
        self.variables = NO_VARIABLES
        self.isLoggedIn = True
        self.rooms: tuple[Room, ...] = ()
        self.room: Room | None = None
        """The last joined of `rooms`."""

    def __repr__(self) -> str:
        return f"<User {self.id} {self.name!r}>"

    def hasRole(self, role: Role) -> bool:
        """Whether the user has that role or a higher one."""
        return ROLES.index(self.role) >= ROLES.index(role)

    @property
    def isAway(self) -> bool:
        """Whether the connection has dropped, and the user may still resume."""
        return self.isLoggedIn and self.session.isAway


class Room:
    """A place where users meet. Extensions read it, and change it through the API."""

    isLocal = True
    """False for a copy of a room that is on another node of a cluster."""

    # Not an attrs class: the codec would then accept a room in game state or in a message.
    __slots__ = (
        "_users",
        "abandonAfter",
        "claims",
        "codeVersion",
        "emptySince",
        "expiresAfter",
        "group",
        "held",
        "id",
        "idleTimeout",
        "isConfigured",
        "isDestroyed",
        "isGame",
        "isLimbo",
        "isLocked",
        "layouts",
        "lifetime",
        "maxSpectators",
        "maxUsers",
        "name",
        "options",
        "owner",
        "ownerKey",
        "password",
        "reserved",
        "seats",
        "spectatorCount",
        "variables",
        "waitingSince",
    )

    def __init__(self, id: int, name: str, options: RoomOptions, lifetime: Lifetime, owner: User | None) -> None:
        if lifetime not in get_args(Lifetime):
            raise ValueError(f"lifetime must be one of {', '.join(get_args(Lifetime))}, not {lifetime!r}")
        self.id = id
        self.name = name
        self.group = options.group
        self.isGame = options.isGame
        self.isLimbo = options.isLimbo
        self.adjust(options)
        self.lifetime = lifetime
        self.owner = owner
        """None while the owner is not logged in."""
        self.ownerKey = owner.key if owner else None
        self.abandonAfter: float | None = None
        """How long it waits while all of its players are away. None for a room that does not."""
        self.waitingSince: float | None = None
        self.expiresAfter: float | None = None
        self.emptySince: float | None = None
        self.codeVersion: str | None = None
        self.isConfigured = self.isDestroyed = self.isLocked = False
        self.variables = NO_VARIABLES
        self.claims: Mapping[str, Claim] = NO_VARIABLES
        self.layouts: Mapping[str, Packed] = NO_VARIABLES
        self.spectatorCount = 0
        self.seats: dict[User, Seat] = {}
        self.reserved: dict[str, Seat] = {}
        self.held: Mapping[str, Seat] = NO_VARIABLES
        """For a moment, for users who are coming from another node. Unlike `reserved`, never saved."""
        self._users: tuple[User, ...] | None = ()

    def adjust(self, options: RoomOptions) -> None:
        """Takes those options that can change while people are inside."""
        # A copy, since the YAML's subclass holds more than can be stored.
        self.options = RoomOptions(**{name: getattr(options, name) for name in attrs.fields_dict(RoomOptions)})
        self.maxUsers = options.maxUsers or (10_000 if self.isLimbo else 50)
        self.maxSpectators = options.maxSpectators
        self.password = options.password or None
        self.idleTimeout = options.idleTimeout

    def __repr__(self) -> str:
        return f"<Room {self.id} {self.name!r}>"

    def __contains__(self, user: User) -> bool:
        return user in self.seats

    @property
    def users(self) -> tuple[User, ...]:
        """Everyone inside, spectators included, in order of arrival."""
        if self._users is None:
            self._users = tuple(self.seats)
        return self._users

    @property
    def players(self) -> list[User]:
        """Everyone but the spectators; in a game room, by player number."""
        players = [user for user, seat in self.seats.items() if not seat.isSpectator]
        return sorted(players, key=lambda user: self.seats[user].playerId or 0)

    @property
    def spectators(self) -> list[User]:
        return [user for user, seat in self.seats.items() if seat.isSpectator]

    @property
    def userCount(self) -> int:
        return len(self.seats) - self.spectatorCount

    @property
    def placesTaken(self) -> int:
        """By players, and for those who are expected."""
        if not (self.reserved or self.held):
            return self.userCount
        awaited = {*self.reserved, *(key for key, seat in self.held.items() if not seat.isSpectator)}
        if self.reserved:
            awaited -= {user.key for user in self.players}
        return self.userCount + len(awaited)

    @property
    def spectatorPlacesTaken(self) -> int:
        return self.spectatorCount + sum(seat.isSpectator for seat in self.held.values())

    @property
    def isFull(self) -> bool:
        return self.placesTaken >= self.maxUsers

    @property
    def isWaiting(self) -> bool:
        """Whether it is a durable game room whose players are all away."""
        return self.waitingSince is not None

    @property
    def isOpen(self) -> bool:
        """Whether a stranger could be given a place as a player."""
        return not (self.isFull or self.hasPassword or self.isLocked or self.isWaiting)

    def isRunBy(self, user: User) -> bool:
        return user.key == self.ownerKey or user.hasRole("moderator")

    def showsVariablesTo(self, user: User) -> bool:
        return not self.hasPassword or user in self.seats or user.key == self.ownerKey

    @property
    def isDeserted(self) -> bool:
        return all(user.isBot for user in self.seats)

    @property
    def hasPassword(self) -> bool:
        return self.password is not None

    def playerId(self, user: User) -> int | None:
        """The number of a player in a game room, from 1. None for anybody else."""
        return self.seats.get(user, ORDINARY_SEAT).playerId

    def isSpectator(self, user: User) -> bool:
        return self.seats.get(user, ORDINARY_SEAT).isSpectator


def deliver(notice: Notice, users: Iterable[User]) -> None:
    for user in users:
        # The session of a user who has logged out may belong to somebody else by now.
        if user.isLoggedIn:
            user.session.send(notice)

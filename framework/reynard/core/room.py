import itertools
import math
from collections.abc import Mapping
from typing import Any, Literal, get_args

import attrs

from .packed import Packed
from .refusal import Refusal
from .user import NO_VARIABLES, User, describeUser

DEFAULT_GROUP = "default"
_MAX_SIZE = 2**31 - 1

Lifetime = Literal["untilEmpty", "withOwner", "kept"]


@attrs.frozen(kw_only=True)
class RoomOptions:
    maxUsers: int | None = None
    maxSpectators: int = 0
    isGame: bool = attrs.field(default=False, converter=bool)
    isLimbo: bool = attrs.field(default=False, converter=bool)
    password: str | None = attrs.field(default=None, repr=False)
    group: str = DEFAULT_GROUP
    idleTimeout: float | None = None

    def __attrs_post_init__(self) -> None:
        for name, kind in (("maxUsers", int | None), ("maxSpectators", int), ("password", str | None), ("group", str)):
            if not isinstance(getattr(self, name), kind):
                raise TypeError(f"{name} cannot be a {type(getattr(self, name)).__name__}")
        if self.maxUsers is not None and not 1 <= self.maxUsers <= _MAX_SIZE:
            raise Refusal("badRequest", f"maxUsers must be from 1 to {_MAX_SIZE}.")
        if not 0 <= self.maxSpectators <= _MAX_SIZE:
            raise Refusal("badRequest", f"maxSpectators must be from 0 to {_MAX_SIZE}.")
        if self.maxSpectators and not self.isGame:
            raise Refusal("badRequest", "maxSpectators needs isGame: only game rooms have spectators.")
        if self.idleTimeout is not None and not (self.isGame and 0 < self.idleTimeout < math.inf):
            raise Refusal("badRequest", "idleTimeout is a number of seconds above zero, and needs isGame.")
        if self.isGame and self.isLimbo:
            raise Refusal("badRequest", "isGame and isLimbo cannot both be set.")


@attrs.frozen
class Seat:
    playerId: int | None = None
    isSpectator: bool = False


@attrs.frozen
class Claim:
    """Whose a room variable is: a user's, by key, or the server's."""

    owner: str | None
    isPrivate: bool = False
    isPersistent: bool = False


_ORDINARY_SEAT = Seat()
_SPECTATOR_SEAT = Seat(isSpectator=True)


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
        return self.seats.get(user, _ORDINARY_SEAT).playerId

    def isSpectator(self, user: User) -> bool:
        return self.seats.get(user, _ORDINARY_SEAT).isSpectator

    def freeSeat(self, key: str, asSpectator: bool) -> Seat:
        if asSpectator:
            if not self.isGame:
                raise Refusal("notGameRoom", f"{self.name} is not a game room, so it has no spectators.")
            if self.spectatorPlacesTaken >= self.maxSpectators:
                raise Refusal("roomFull", f"{self.name} has no place left for a spectator.")
            return _SPECTATOR_SEAT
        if key in self.reserved:
            return self.reserved[key]
        if self.isFull:
            raise Refusal("roomFull", f"{self.name} is full.")
        if not self.isGame:
            return _ORDINARY_SEAT
        taken = {seat.playerId for seat in (*self.seats.values(), *self.reserved.values(), *self.held.values())}
        return Seat(next(number for number in itertools.count(1) if number not in taken))

    def takeSeat(self, user: User, seat: Seat) -> None:
        self.spectatorCount += seat.isSpectator - self.isSpectator(user)
        if user not in self.seats:
            user.rooms += (self,)
            user.room = self
            self._users = None
        self.seats[user] = seat

    def vacateSeat(self, user: User) -> Seat:
        seat = self.seats.pop(user)
        self.spectatorCount -= seat.isSpectator
        self._users = None
        user.rooms = tuple(room for room in user.rooms if room is not self)
        user.room = user.rooms[-1] if user.rooms else None
        return seat


def describeRoom(room: Room) -> dict[str, Any]:
    return {
        "id": room.id,
        "name": room.name,
        "group": room.group,
        "isGame": room.isGame,
        "isLimbo": room.isLimbo,
        "hasPassword": room.hasPassword,
        "isLocked": room.isLocked,
        "ownerId": room.owner.id if room.owner else None,
        "userCount": room.userCount,
        "maxUsers": room.maxUsers,
        "spectatorCount": room.spectatorCount,
        "maxSpectators": room.maxSpectators,
        "codeVersion": room.codeVersion,
    }


def describeMember(user: User, seat: Seat) -> dict[str, Any]:
    return {
        **describeUser(user),
        "playerId": seat.playerId,
        "isSpectator": seat.isSpectator,
        "isAway": user.isAway,
        "isBot": user.isBot,
    }


def describeArrival(user: User, seat: Seat) -> dict[str, Any]:
    """A member whom the recipient has not met."""
    return {**describeMember(user, seat), "variables": user.variables}

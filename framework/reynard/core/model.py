"""Sessions, users and rooms, which refer to each other. The rules that change them are in the other modules."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, ClassVar, Protocol, get_args

import attrs

from .limits.addresses import networkOf
from .messages.notices import Notice
from .messages.packed import Packed
from .messages.stream import Link, MessageStream
from .roles import ROLES, Role
from .roomoptions import ORDINARY_SEAT, Claim, Lifetime, Maker, MatchPhase, RoomOptions, Seat
from .serialqueue import SerialQueue

NO_VARIABLES: Mapping[str, Any] = {}


class Session(MessageStream):
    """One client, logged in or not. Once logged in, it can outlast its connection and take up another."""

    __slots__ = ("user",)

    user: "User | None"
    """Who is logged in, or None."""
    address: str
    """The client's IP address. Behind a proxy that is not trusted, the proxy's."""
    isClosed: bool
    """Whether the session has ended for good."""

    def __init__(self, link: Link | None, queue: SerialQueue, onLogout: Callable[[], None]) -> None:
        super().__init__(link, queue, onLogout)
        self.user = None

    @property
    def _isLoggedIn(self) -> bool:
        return self.user is not None


class User:
    """Somebody who is logged in to a zone. Game state names them by `key`."""

    # Not an attrs class: the codec would then accept a user in game state or in a message.
    __slots__ = ("id", "isBot", "isLoggedIn", "key", "name", "role", "room", "rooms", "session", "variables")

    key: str
    """The string by which state names the user. Other clients see it, so it is no secret.

    An account always has the same one. A guest gets a new one at each login, unless they return with their token.
    """
    id: int
    """Unique while the server runs."""
    name: str
    """Unique in the zone while the user is logged in."""
    rooms: "tuple[Room, ...]"
    """The rooms that the user is in, in order of joining."""
    room: "Room | None"
    """The last of `rooms`, or None."""
    isLoggedIn: bool
    """False once the user has left the zone. Messages to them are then dropped."""
    role: Role
    """`guest`, `user`, `moderator` or `admin`."""
    variables: Mapping[str, Any]
    """The user's variables, which `api.setUserVariables` changes."""
    isBot: bool
    """Whether a `Bot` plays this user."""
    session: Session
    """The user's client. A second login of the same user replaces it."""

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
        self.rooms = ()
        self.room = None

    def __repr__(self) -> str:
        return f"<User {self.id} {self.name!r}>"

    def hasRole(self, role: Role) -> bool:
        """Whether the user has that role or a higher one."""
        return ROLES.index(self.role) >= ROLES.index(role)

    @property
    def isAway(self) -> bool:
        """Whether the connection has dropped, and the user may still resume."""
        return self.isLoggedIn and self.session.isAway


class Condition(Protocol):
    """What a room asks of those who enter. A durable room saves `kind` and `terms`."""

    kind: ClassVar[str]

    @property
    def terms(self) -> Any: ...

    def admits(self, user: User, asSpectator: bool) -> bool: ...


CONDITIONS: dict[str, Callable[[Any], Condition]] = {}
"""By kind, what makes one from its terms."""


class Room:
    """A place where users meet. Extensions read it, and change it through the API.

    The members that begin with an underscore are for the rest of the server, and not for extensions.
    """

    isLocal = True
    """False for a copy of a room that is on another node of a cluster."""

    # Not an attrs class: the codec would then accept a room in game state or in a message.
    __slots__ = (
        "_beforeLeaving",
        "_claims",
        "_condition",
        "_emptySince",
        "_held",
        "_latecomers",
        "_layouts",
        "_maker",
        "_match",
        "_matchSeats",
        "_maxPlayers",
        "_options",
        "_reserved",
        "_seats",
        "_teams",
        "_users",
        "_waitingSince",
        "abandonAfter",
        "code",
        "codeVersion",
        "expiresAfter",
        "group",
        "id",
        "idleTimeout",
        "isConfigured",
        "isDestroyed",
        "isGame",
        "isLimbo",
        "isListed",
        "isLocked",
        "lifetime",
        "matchPhase",
        "maxSpectators",
        "maxUsers",
        "name",
        "owner",
        "ownerKey",
        "password",
        "spectatorCount",
        "variables",
    )

    id: int
    """Unique while the server runs. A durable room keeps it over a restart."""
    name: str
    """Unique in the zone, unless the room is unlisted."""
    group: str
    """A label by which rooms are listed and searched."""
    isGame: bool
    """Whether its players have numbers, and it can have spectators."""
    isLimbo: bool
    """Whether its members are not told of each other, so that it can hold thousands."""
    maxUsers: int
    """The most players."""
    maxSpectators: int
    """The most spectators."""
    idleTimeout: float | None
    """The seconds after which a player who has not acted is put out, or None."""
    lifetime: Lifetime
    """When it goes: `untilEmpty`, `withOwner` or `kept`, as `api.createRoom` describes."""
    isLocked: bool
    """Whether clients are kept from joining by themselves."""
    isListed: bool
    """Whether outsiders can see it."""
    code: str | None
    """With which clients enter an unlisted room. None for a listed one."""
    matchPhase: MatchPhase | None
    """`waiting`, `playing` or `over`. None unless the room's extension declares a match."""
    variables: Mapping[str, Any]
    """The room's variables, which `api.setRoomVariables` changes."""
    owner: User | None
    """None if it has no owner, or they are not logged in. An account owns it again at its next login."""
    ownerKey: str | None
    """The owner's key, logged in or not, or None."""
    spectatorCount: int
    """How many spectators are inside."""
    isDestroyed: bool
    """Whether the room has gone."""
    codeVersion: str | None
    """A digest of the source files that its extension is running, or None. Clients see it too."""

    def __init__(self, id: int, name: str, options: RoomOptions, lifetime: Lifetime, owner: User | None) -> None:
        if lifetime not in get_args(Lifetime):
            raise ValueError(f"lifetime must be one of {', '.join(get_args(Lifetime))}, not {lifetime!r}")
        self.id = id
        self.name = name
        self.group = options.group
        self.isGame = options.isGame
        self.isLimbo = options.isLimbo
        self.isListed = options.isListed
        self.code = None
        self._adjust(options)
        self.lifetime = lifetime
        self.owner = owner
        self.ownerKey = owner.key if owner else None
        self._maker: Maker | None = None
        self.abandonAfter: float | None = None
        """How long it waits while all of its players are away. None for a room that does not."""
        self._waitingSince: float | None = None
        self.expiresAfter: float | None = None
        self._emptySince: float | None = None
        self.codeVersion = None
        self.isConfigured = self.isDestroyed = self.isLocked = False
        self.variables = NO_VARIABLES
        self._claims: Mapping[str, Claim] = NO_VARIABLES
        self._layouts: Mapping[str, Packed] = NO_VARIABLES
        self._teams: Mapping[str, int] = NO_VARIABLES
        """The teams that matchmaking has chosen, by user key."""
        self.matchPhase = None
        self._match: dict[str, Any] | None = None
        """The match as members are told of it."""
        self._matchSeats: Mapping[str, Seat] | None = None
        """During a match, the seats of its players by key. Nobody else can be a player then."""
        self._maxPlayers: int | None = None
        """How many seats its match has at most."""
        self._latecomers: tuple[str, ...] = ()
        """The keys of the spectators who came to play during a match, in order of arrival."""
        self._condition: Condition | None = None
        # Set while members are owed a patch, so that those who leave get it first.
        self._beforeLeaving: Callable[[Sequence[User]], None] | None = None
        self.spectatorCount = 0
        self._seats: dict[User, Seat] = {}
        self._reserved: dict[str, Seat] = {}
        self._held: Mapping[str, Seat] = NO_VARIABLES
        """For a moment, for users who are coming from another node. Unlike `_reserved`, never saved."""
        self._users: tuple[User, ...] | None = ()

    def _adjust(self, options: RoomOptions) -> None:
        """Takes those options that can change while people are inside."""
        # A copy, since the YAML's subclass holds more than can be stored.
        self._options = RoomOptions(**{name: getattr(options, name) for name in attrs.fields_dict(RoomOptions)})
        self.maxUsers = options.maxUsers or (10_000 if self.isLimbo else 50)
        self.maxSpectators = options.maxSpectators
        self.password = options.password or None
        self.idleTimeout = options.idleTimeout

    def __repr__(self) -> str:
        return f"<Room {self.id} {self.name!r}>"

    def __contains__(self, user: User) -> bool:
        return user in self._seats

    @property
    def users(self) -> tuple[User, ...]:
        """Everyone inside, spectators included, in order of arrival. `user in room` tests for one."""
        if self._users is None:
            self._users = tuple(self._seats)
        return self._users

    @property
    def players(self) -> list[User]:
        """Everyone but the spectators; in a game room, by player number."""
        players = [user for user, seat in self._seats.items() if not seat.isSpectator]
        return sorted(players, key=lambda user: self._seats[user].playerId or 0)

    @property
    def spectators(self) -> list[User]:
        """Those who are watching."""
        return [user for user, seat in self._seats.items() if seat.isSpectator]

    @property
    def userCount(self) -> int:
        """How many players are inside. Spectators don't count."""
        return len(self._seats) - self.spectatorCount

    @property
    def _placesTaken(self) -> int:
        """By players, and for those who are expected."""
        if not (self._reserved or self._held):
            return self.userCount
        awaited = {*self._reserved, *(key for key, seat in self._held.items() if not seat.isSpectator)}
        if self._reserved:
            awaited -= {user.key for user in self.players}
        return self.userCount + len(awaited)

    def _keepsSeatFor(self, key: str) -> bool:
        return key in self._reserved or key in (self._matchSeats or ())

    @property
    def _keptKeys(self) -> list[str]:
        """Of those who have a seat here even while they are outside: by a reservation, or in the match."""
        return list({**self._reserved, **(self._matchSeats or {})})

    @property
    def isFull(self) -> bool:
        """Whether the players and the reserved places have reached `maxUsers`."""
        return self._placesTaken >= self.maxUsers

    @property
    def isWaiting(self) -> bool:
        """Whether it is a durable game room whose players are all away."""
        return self._waitingSince is not None

    @property
    def _isAttendedGame(self) -> bool:
        return self.isGame and self.userCount + self.spectatorCount > 0 and not self.isWaiting

    @property
    def isOpen(self) -> bool:
        """Whether a stranger could be given a place as a player."""
        if self.matchPhase not in (None, "waiting"):
            return False
        return self.isListed and not (self.isFull or self.hasPassword or self.isLocked or self.isWaiting)

    @property
    def hasPassword(self) -> bool:
        """Whether joining needs a password."""
        return self.password is not None

    def playerId(self, user: User) -> int | None:
        """The number of a player in a game room, from 1. None for anybody else."""
        return self._seats.get(user, ORDINARY_SEAT).playerId

    def isSpectator(self, user: User) -> bool:
        """Whether the user is inside and watching."""
        return self._seats.get(user, ORDINARY_SEAT).isSpectator

    def displayName(self, user: User) -> str:
        """The name that the user goes by in this room: that of their seat, or else their own."""
        seat = self._seats.get(user) or self._reserved.get(user.key, ORDINARY_SEAT)
        return seat.displayName or user.name

    def _isKnownTo(self, user: User) -> bool:
        """Whether the user may be told of the room, and name it by its id."""
        return self.isListed or user in self._seats or self._keepsSeatFor(user.key) or user.key == self.ownerKey

    @property
    def _networks(self) -> Collection[str]:
        """From which its owner and the people inside are connected."""
        people = (user for user in (self.owner, *self._seats) if user is not None and not user.isBot)
        return {networkOf(user.session.address) for user in people}


def deliver(notice: Notice, users: Iterable[User]) -> None:
    for user in users:
        # The session of a user who has logged out may belong to somebody else by now.
        if user.isLoggedIn:
            user.session.send(notice)

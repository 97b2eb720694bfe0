from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal, get_args

from .notices import Notice
from .session import Session

if TYPE_CHECKING:
    from .room import Room

Role = Literal["guest", "user", "moderator", "admin"]
ROLES: tuple[Role, ...] = get_args(Role)

ACCOUNT_PREFIX = "a"
NO_VARIABLES: Mapping[str, Any] = {}


def isAccountKey(key: str) -> bool:
    return key.startswith(ACCOUNT_PREFIX)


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


def describeUser(user: User) -> dict[str, Any]:
    return {"id": user.id, "name": user.name, "key": user.key, "role": user.role}


def deliver(notice: Notice, users: Iterable[User]) -> None:
    for user in users:
        # The session of a user who has logged out may belong to somebody else by now.
        if user.isLoggedIn:
            user.session.send(notice)

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from .notices import Notice
from .session import Session

if TYPE_CHECKING:
    from .room import Room


class User:
    """Somebody who is logged in to a zone. Game state names them by `key`."""

    # Not an attrs class: the codec would then accept a user in game state or in a message.
    __slots__ = ("id", "isLoggedIn", "key", "name", "room", "rooms", "session")

    def __init__(self, id: int, name: str, key: str, session: Session) -> None:
        self.id = id
        self.name = name
        self.key = key
        self.session = session
        self.isLoggedIn = True
        self.rooms: tuple[Room, ...] = ()
        self.room: Room | None = None
        """The last joined of `rooms`."""

    def __repr__(self) -> str:
        return f"<User {self.id} {self.name!r}>"


def describeUser(user: User) -> dict[str, Any]:
    return {"id": user.id, "name": user.name, "key": user.key}


def deliver(notice: Notice, users: Iterable[User]) -> None:
    for user in users:
        # The session of a user who has logged out may belong to somebody else by now.
        if user.isLoggedIn:
            user.session.send(notice)

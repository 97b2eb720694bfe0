from .indexes import RoomIndex, UserIndex
from .model import Room, User
from .roomoptions import DEFAULT_GROUP


class Zone:
    """One application, with users and rooms of its own. Extensions read it, and change it through the API."""

    name: str
    """Its key under `zones` in the YAML."""
    maxUsers: int
    """The most users that may be logged in."""

    def __init__(self, name: str, maxUsers: int, users: UserIndex, rooms: RoomIndex) -> None:
        self.name = name
        self.maxUsers = maxUsers
        self._users = users
        self._rooms = rooms

    def __repr__(self) -> str:
        return f"<Zone {self.name!r}>"

    @property
    def users(self) -> list[User]:
        """A new list of those who are logged in, oldest first."""
        return list(self._users.byKey.values())

    @property
    def rooms(self) -> list[Room]:
        """A new list of its rooms, oldest first."""
        return list(self._rooms.byId.values())

    @property
    def userCount(self) -> int:
        """The length of `users`, without building it."""
        return len(self._users.byKey)

    @property
    def roomCount(self) -> int:
        """The length of `rooms`, without building it."""
        return len(self._rooms.byId)

    def findUser(self, nameOrId: str | int) -> User | None:
        """The user with that name or id, or None.

        Names are compared without regard to case, Unicode form, invisible characters or repeated spaces.
        """
        return self._users.find(nameOrId)

    def userByKey(self, key: str) -> User | None:
        """The user with that key, or None if they are not logged in."""
        return self._users.byKey.get(key)

    def findRoom(self, nameOrId: str | int) -> Room | None:
        """The room with that name or id, or None. Names are compared as in `findUser`."""
        return self._rooms.find(nameOrId)

    def firstFreeRoom(self, group: str = DEFAULT_GROUP) -> Room | None:
        """The group's oldest room that has a free place, no password and no lock, and is not waiting. Or None.

        It may be one that the user is in, one whose game is under way, or, with `allowCreateRoom`, one that a client
        made.
        """
        return self._rooms.firstFree(group)

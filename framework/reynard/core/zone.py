from .indexes import RoomIndex, UserIndex
from .model import Room, User
from .roomoptions import DEFAULT_GROUP


class Zone:
    """One application, with users and rooms of its own. Extensions read it, and change it through the API."""

    def __init__(self, name: str, maxUsers: int, users: UserIndex, rooms: RoomIndex) -> None:
        self.name = name
        self.maxUsers = maxUsers
        self._users = users
        self._rooms = rooms

    def __repr__(self) -> str:
        return f"<Zone {self.name!r}>"

    @property
    def users(self) -> list[User]:
        return list(self._users.byKey.values())

    @property
    def rooms(self) -> list[Room]:
        return list(self._rooms.byId.values())

    @property
    def userCount(self) -> int:
        return len(self._users.byKey)

    @property
    def roomCount(self) -> int:
        return len(self._rooms.byId)

    def findUser(self, nameOrId: str | int) -> User | None:
        return self._users.find(nameOrId)

    def userByKey(self, key: str) -> User | None:
        return self._users.byKey.get(key)

    def findRoom(self, nameOrId: str | int) -> Room | None:
        return self._rooms.find(nameOrId)

    def firstFreeRoom(self, group: str = DEFAULT_GROUP) -> Room | None:
        """The oldest room of the group that has a free place, and neither a password nor a lock."""
        return self._rooms.firstFree(group)

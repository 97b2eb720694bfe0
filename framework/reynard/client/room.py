"""A room as one of its members sees it."""

from typing import TYPE_CHECKING, Any

import msgspec

from reynard.client.listeners import Listenable
from reynard.client.shapes import Member, RoomInfo

if TYPE_CHECKING:
    from reynard.client.client import Client


class Room(Listenable):
    """One stay in a room. Joining the same room again gives a new object."""

    def __init__(self, client: "Client", data: dict[str, Any]) -> None:
        super().__init__()
        info = msgspec.convert(data, RoomInfo)
        self.id = info.id
        self.name = info.name
        self.group = info.group
        self.isGame = info.isGame
        self.isLimbo = info.isLimbo
        self.hasPassword = info.hasPassword
        self.userCount = info.userCount
        self.maxUsers = info.maxUsers
        self.spectatorCount = info.spectatorCount
        self.maxSpectators = info.maxSpectators
        self.users = {member.id: member for member in msgspec.convert(data.get("users", []), list[Member])}
        self.joined = True
        self._client = client
        self._user = client.user

    def __repr__(self) -> str:
        return f"<Room {self.id} {self.name!r}>"

    @property
    def me(self) -> Member | None:
        """This client's own entry in `users`."""
        return self.users.get(self._user.id) if self._user else None

    async def call(self, cmd: str, data: object = None, *, ext: str | None = None) -> Any:
        return await self._client.call(cmd, data, room=self, ext=ext)

    async def send(self, cmd: str, data: object = None, *, ext: str | None = None) -> None:
        await self._client.send(cmd, data, room=self, ext=ext)

    async def publicMessage(self, text: str) -> None:
        await self._client.publicMessage(text, room=self)

    async def leave(self) -> None:
        await self._client.leaveRoom(self)

    def _apply(self, event: str, data: Any) -> None:
        if event not in ("userEntered", "userSwitched", "userLeft"):
            return
        member = msgspec.convert(data, Member)
        if before := self.users.get(member.id):
            self._count(before, -1)
        if event == "userLeft":
            self.users.pop(member.id, None)
        else:
            self.users[member.id] = member
            self._count(member, +1)

    def _count(self, member: Member, change: int) -> None:
        if member.isSpectator:
            self.spectatorCount += change
        else:
            self.userCount += change

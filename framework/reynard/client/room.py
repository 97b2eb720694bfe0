"""A room as one of its members sees it."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Any, Protocol, overload

import msgspec

from reynard.client.compact import CompactView
from reynard.client.listeners import Listenable, Listener, Unsubscribe
from reynard.client.match import Match, matchFor
from reynard.client.shapes import Invitation, Member, RoomInfo, Variables, merged
from reynard.client.timing import Timing
from reynard.client.watchedview import WatchedView, addedItems, changedItems, removedItems
from reynard.core.messages.packed import Packed
from reynard.core.refusal import Refusal

_MEMBER_EVENTS = {"userEntered", "userSwitched", "userAway", "userBack", "userLeft", "displayNameChanged"}


class _Client(Protocol):
    """The client's methods that a room calls with itself filled in."""

    @property
    def user(self) -> Any: ...
    async def call(self, *args: Any, **options: Any) -> Any: ...
    async def send(self, *args: Any, **options: Any) -> None: ...
    async def _input(self, *args: Any) -> int | None: ...
    async def publicMessage(self, *args: Any, **options: Any) -> None: ...
    async def setDisplayName(self, *args: Any, **options: Any) -> None: ...
    async def setReady(self, *args: Any, **options: Any) -> None: ...
    async def startMatch(self, *args: Any, **options: Any) -> None: ...
    async def rematch(self, *args: Any, **options: Any) -> None: ...
    async def leaveRoom(self, *args: Any, **options: Any) -> None: ...
    async def setRoomVariables(self, *args: Any, **options: Any) -> None: ...
    async def objectMessage(self, *args: Any, **options: Any) -> None: ...
    async def invite(self, *args: Any, **options: Any) -> Invitation: ...
    async def changeRoom(self, *args: Any, **options: Any) -> RoomInfo: ...
    async def kickFromRoom(self, *args: Any, **options: Any) -> None: ...
    async def announce(self, *args: Any, **options: Any) -> None: ...


class Room(Listenable):
    """One stay in a room. It lasts through a resume; joining the same room again gives a new object."""

    id: int
    """The server's number for it."""
    name: str
    """By which a listed room is joined."""
    code: str | None
    """With which others join a private room. A listed room has none."""
    group: str
    """By which the room list can be filtered."""
    isGame: bool
    """Whether it has numbered players, and can have spectators."""
    isLimbo: bool
    """Whether its members are hidden from each other."""
    hasPassword: bool
    """Whether joining needs one."""
    isLocked: bool
    """Whether it is closed to newcomers."""
    ownerId: int | None
    """The id of the user who owns it, if anybody does."""
    userCount: int
    """Without the spectators. In a limbo room, the counts stay as they were at the join."""
    maxUsers: int
    """The most that `userCount` can be."""
    spectatorCount: int
    """How many only watch."""
    maxSpectators: int
    """The most that `spectatorCount` can be."""
    users: dict[int, Member]
    """The members by id, spectators included.

    A limbo room shows only the user. A change makes a new member object, so read it from here again.
    """
    variables: Variables
    """The room's variables. Other clients may have chosen them, so check their types."""
    match: Match | None
    """None unless the room's extension declares a match. Each change makes a new value."""
    joined: bool
    """False once the user has left."""

    def __init__(self, client: _Client, data: dict[str, Any]) -> None:
        super().__init__()
        self.users = {}
        self.joined = True
        self._client = client
        self._user = client.user
        self._view = WatchedView()
        self._timing = Timing()
        self._compact = CompactView()
        self._describe(data)

    def _describe(self, data: dict[str, Any]) -> None:
        self._takeInfo(msgspec.convert(data, RoomInfo))
        self._abandonAfter: float = data.get("abandonAfter", 0)
        self._layouts: dict[str, Packed] = {}
        self.variables = data.get("variables", {})
        self._takeMatch(data.get("match"))
        self.users.clear()
        self.users.update({member.id: member for member in msgspec.convert(data.get("users", []), list[Member])})

    def _takeMatch(self, data: dict[str, Any] | None) -> None:
        self.match = matchFor(self._user.key if self._user else None, data)

    def _takeInfo(self, info: RoomInfo) -> None:
        self.id = info.id
        self.name = info.name
        self.code = info.code
        self.group = info.group
        self.isGame = info.isGame
        self.isLimbo = info.isLimbo
        self.hasPassword = info.hasPassword
        self.isLocked = info.isLocked
        self.ownerId = info.ownerId
        self.userCount = info.userCount
        self.maxUsers = info.maxUsers
        self.spectatorCount = info.spectatorCount
        self.maxSpectators = info.maxSpectators

    def __repr__(self) -> str:
        return f"<Room {self.id} {self.name!r}>"

    @property
    def me(self) -> Member | None:
        """This client's own entry in `users`."""
        return self.users.get(self._user.id) if self._user else None

    @property
    def state(self) -> Any:
        """The user's view of the room, or None until it comes. Each change makes a new value; don't modify it."""
        return self._view.view

    @property
    def time(self) -> float | None:
        """The moment that `state` shows, in seconds by the server's clock. None if the view is not timed.

        Calls, sends and inputs carry it as `seenAt`, for lag compensation.
        """
        return self._timing.time

    @property
    def lastInput(self) -> int:
        """The number of the user's last input whose effect is in `state`. It is 0 at first and after a reset."""
        return self._timing.lastInput

    @property
    def tickRate(self) -> float | None:
        """Ticks a second. None if the room does not tick, and until the view comes."""
        return self._timing.tickRate

    @overload
    def onState(self, listener: Listener, /) -> Unsubscribe: ...

    @overload
    def onState(self, path: str, listener: Listener, /) -> Unsubscribe: ...

    def onState(self, path: Any, listener: Any = None, /) -> Unsubscribe:
        """Calls `listener` with the view: at once if it has come, and on each change.

        With a JSON pointer such as "/scores/0", it hears only that part, which is None if it is missing. Within a key,
        write `~0` for `~` and `~1` for `/`.
        """
        return self._view.watch(path, listener) if isinstance(path, str) else self._view.watch("", path)

    def onAdd(self, path: str, listener: Callable[[Any, str], object]) -> Unsubscribe:
        """Calls `listener(item, key)` for each item of the map at `path`: at once for those that are there, then for
        new ones.

        What is missing, or is not a map, counts as an empty one.
        """
        return self._view.watchItems(path, addedItems, listener)

    def onChange(self, path: str, listener: Callable[[Any, str, Any], object]) -> Unsubscribe:
        """Calls `listener(item, key, before)` for each item that has stayed in the map, and differs."""
        return self._view.watchItems(path, changedItems, listener)

    def onRemove(self, path: str, listener: Callable[[Any, str], object]) -> Unsubscribe:
        """Calls `listener(item, key)` for each item that has left the map, as it last was."""
        return self._view.watchItems(path, removedItems, listener)

    def untilState(self, where: Callable[[Any], object] | None = None) -> asyncio.Future[Any]:
        """The first view that `where` accepts, the present one included."""
        return self._view.until(where)

    async def call(self, cmd: str, data: object = None, *, ext: str | None = None) -> Any:
        """Runs a command of the room's extension and gives what it returns."""
        return await self._client.call(cmd, data, room=self, ext=ext)

    async def send(self, cmd: str, data: object = None, *, ext: str | None = None) -> None:
        """Runs a command without asking for an answer. The server's refusal goes to the client's `error` event."""
        await self._client.send(cmd, data, room=self, ext=ext)

    async def input(self, cmd: str, data: object = None) -> int | None:
        """Sends a tick input, and gives its number.

        While the client is reconnecting, and after the user has left the room, it sends nothing and gives None. On a
        closed client it raises `connectionClosed`.
        """
        return await self._client._input(self, cmd, data)

    async def publicMessage(self, text: str, *, params: dict[str, Any] | None = None) -> None:
        """The client's method, for this room."""
        await self._client.publicMessage(text, room=self, params=params)

    async def setDisplayName(self, displayName: str | None) -> None:
        """The client's method, for this room."""
        await self._client.setDisplayName(displayName, room=self)

    async def leave(self) -> None:
        """Leaves this room."""
        await self._client.leaveRoom(self)

    async def setReady(self, isReady: bool = True) -> None:
        """The client's method, for this room."""
        await self._client.setReady(isReady, room=self)

    async def startMatch(self) -> None:
        """The client's method, for this room."""
        await self._client.startMatch(room=self)

    async def rematch(self) -> None:
        """The client's method, for this room."""
        await self._client.rematch(room=self)

    async def setRoomVariables(
        self, variables: Variables, *, isPrivate: bool = False, isPersistent: bool = False, keepOwner: bool = False
    ) -> None:
        """The client's method, for this room."""
        await self._client.setRoomVariables(
            variables, room=self, isPrivate=isPrivate, isPersistent=isPersistent, keepOwner=keepOwner
        )

    async def objectMessage(self, object: object, *, to: Sequence[str | int] | None = None) -> None:
        """The client's method, for this room."""
        await self._client.objectMessage(object, room=self, to=to)

    async def invite(self, name: str) -> Invitation:
        """The client's method, for this room."""
        return await self._client.invite(name, room=self)

    async def changeRoom(
        self, *, isLocked: bool | None = None, maxUsers: int | None = None, maxSpectators: int | None = None
    ) -> RoomInfo:
        """The client's method, for this room."""
        return await self._client.changeRoom(
            room=self, isLocked=isLocked, maxUsers=maxUsers, maxSpectators=maxSpectators
        )

    async def kickFromRoom(self, name: str) -> None:
        """The client's method, for this room."""
        await self._client.kickFromRoom(name, room=self)

    async def announce(self, text: str) -> None:
        """The client's method, for this room."""
        await self._client.announce(text, room=self)

    def _apply(self, event: str, data: Any) -> None:
        if event == "state":
            self._view.replace(data)
        elif event == "patch":
            self._view.patch(data)
        elif event in _MEMBER_EVENTS:
            self._applyToMember(event, msgspec.convert(data, Member))
        elif event == "packed":
            self._layouts = {each["name"]: Packed(each["type"], **dict(each["fields"])) for each in data}
        elif event == "roomChanged":
            self._takeInfo(msgspec.convert(data, RoomInfo))
        elif event == "matchChanged":
            self._takeMatch(data)
        elif event == "roomVariables":
            self.variables = merged(self.variables, data["changes"])
        elif event == "userVariables":
            member = self.users[data["user"]]
            self.users[member.id] = msgspec.structs.replace(member, variables=merged(member.variables, data["changes"]))
        elif event == "roleChanged":
            self.users[data["id"]] = msgspec.structs.replace(self.users[data["id"]], role=data["role"])

    def _endWaits(self, refusal: Refusal) -> None:
        super()._endWaits(refusal)
        self._view.end(refusal)

    def _applyToMember(self, event: str, member: Member) -> None:
        if before := self.users.get(member.id):
            self._count(before, -1)
            # Only the event for an arrival includes the variables.
            member = msgspec.structs.replace(member, variables=before.variables)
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

"""What both SmartFoxServer protocols share. A client must be told of a room or user before a message names it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import groupby
from typing import Annotated, Any, ClassVar, Literal

import attrs
import msgspec
from msgspec import Meta

from ..core import requests
from ..core.data.values import plain
from ..core.messages.descriptions import describeArrival, describeRoom
from ..core.messages.notices import CoreEvent, ExtensionMessage, ViewEvent
from ..core.model import Room, User
from ..core.refusal import Refusal
from ..features.variables.requests import SetRoomVariables
from ..interfaces import ClientConnection
from .interpreter import Failed, Interpreter

Data = dict[str, Any]
Variable = tuple[str, Any, bool, bool]
"""A room variable's name and value, and whether it is private and persistent."""

TypeName = Literal[
    "byte", "short", "int", "long", "float", "double", "text",
    "bool[]", "short[]", "int[]", "long[]", "float[]", "double[]", "string[]",
]  # fmt: skip
Domain = Annotated[str, Meta(pattern=r"\A(\*|(\*\.)?[A-Za-z0-9.-]+)\Z")]

_UNSEATED: Data = {"playerId": None, "isSpectator": False, "variables": {}}


@attrs.frozen(kw_only=True)
class SmartFoxOptions:
    """The settings for SmartFoxServer clients."""

    domains: list[Domain] = attrs.Factory(lambda: ["*"])
    """The sites in Flash's policy file, which is also served as /crossdomain.xml. Without the key, all sites."""
    pushPolicy: bool = True
    """Whether a 1.x socket gets the policy first, unasked. Some clients wait for it."""
    listVariables: bool = False
    """Whether room lists show the variables of each room without a password. Otherwise only its members and its owner
    see them.
    """
    listUsers: bool = False
    """Whether a 2X client's search finds everybody in the zone, and not only those who share a room with it."""
    buddyStates: list[str] = attrs.Factory(lambda: ["Available", "Away", "Occupied"])
    """The states that a 2X client offers for its buddy list. Without the key, Available, Away and Occupied."""
    types: dict[str, dict[str, dict[str, TypeName]]] = attrs.Factory(dict)
    """The 2X types of values: by zone, by the name of a message or a variable, and by key."""

    def checkZones(self, names: Iterable[str]) -> None:
        for name in self.types.keys() - names:
            raise ValueError("there is no zone of that name", ("types", name))


def asObject(data: Any) -> Data:
    """Wraps a value for a place where the protocol takes only an object."""
    return data if isinstance(data, dict) else {} if data is None else {"value": data}


def playerId(member: Data) -> int:
    """-1 for a spectator, and 0 for somebody without a seat in a game."""
    return -1 if member.get("isSpectator") else member.get("playerId") or 0


def errorMessage(about: str, refusal: Refusal) -> ExtensionMessage:
    """For a request that has no failure of its own on the wire."""
    return ExtensionMessage("error", None, {"cmd": about[:100], "code": refusal.code, "message": refusal.message})


class SmartFoxInterpreter(Interpreter):
    """Tracks which rooms and users one client knows. A subclass writes the `send...` methods, and lists `events`."""

    events: ClassVar[Mapping[str, Callable[[Any, CoreEvent], None]]]

    def __init__(self, connection: ClientConnection, options: SmartFoxOptions) -> None:
        super().__init__(connection)
        self.options = options
        self.resetSession()

    def resetSession(self) -> None:
        self.userId: int | None = None
        self.rooms: dict[int, str] = {}
        """The group of each room that the client knows."""
        self.joined: dict[int, set[int]] = {}
        """The ids of the users that it knows in each of its rooms, in the order of joining."""

    def sendRoomAdded(self, room: Data) -> None:
        raise NotImplementedError

    def sendRoomGone(self, roomId: int) -> None:
        raise NotImplementedError

    def sendCounts(self, room: Data) -> None:
        raise NotImplementedError

    def sendEntered(self, event: CoreEvent) -> None:
        raise NotImplementedError

    def sendLeft(self, event: CoreEvent) -> None:
        raise NotImplementedError

    def sendNotice(self, text: str) -> None:
        """Text from the server, which a client shows to its player."""
        raise NotImplementedError

    def sendEvent(self, event: CoreEvent) -> None:
        # An extension may seat a user and then refuse the login, of which the client has not heard.
        if event.name in self.events and (self.userId is not None or event.name == "disconnected"):
            self.events[event.name](self, event)

    def sendError(self, about: str, refusal: Refusal) -> None:
        self.sendMessage(errorMessage(about, refusal))

    def chatRefused(self, refusal: Refusal) -> None:
        self.sendNotice(refusal.message)

    def liveRoom(self, roomId: int) -> Room | None:
        return self.connection.zone.findRoom(roomId) if self.connection.zone else None

    def liveUser(self, userId: int | None) -> User | None:
        return self.connection.zone.findUser(userId or 0) if self.connection.zone else None

    def listedVariables(self, room: Data) -> Mapping[str, Any]:
        isPublic = self.options.listVariables and not room["hasPassword"]
        mayShow = isPublic or room["ownerId"] == self.userId or room["id"] in self.joined
        live = self.liveRoom(room["id"]) if mayShow else None
        return live.variables if live else {}

    def roomWith(self, userId: int) -> int | None:
        """The latest of the client's rooms in which it knows that user."""
        return next((roomId for roomId in reversed(self.joined) if userId in self.joined[roomId]), None)

    def announceRoom(self, room: Data) -> None:
        if room["id"] not in self.rooms:
            self.rooms[room["id"]] = room["group"]
            self.sendRoomAdded(room)

    def dropRoom(self, roomId: int) -> None:
        if self.rooms.pop(roomId, None) is not None:
            self.sendRoomGone(roomId)

    def roomListChanged(self, event: CoreEvent) -> None:
        for room in event.data["added"]:
            self.announceRoom(room)
        for room in (*event.data["added"], *event.data["changed"]):
            if room["id"] in self.rooms:
                self.sendCounts(room)
        for roomId in event.data["removed"]:
            self.dropRoom(roomId)

    def userEntered(self, event: CoreEvent) -> None:
        if (members := self.joined.get(event.roomId or 0)) is not None:
            if event.data["id"] in members:
                # An extension has removed them silently.
                self.sendLeft(CoreEvent("userLeft", event.roomId, event.data))
            members.add(event.data["id"])
            self.sendEntered(event)

    def userLeft(self, event: CoreEvent) -> None:
        if event.data["id"] in (members := self.joined.get(event.roomId or 0, set())):
            members.remove(event.data["id"])
            self.sendLeft(event)

    def sendAbout(self, user: Data, event: CoreEvent, encode: Callable[[CoreEvent], bytes]) -> None:
        """Sends an event that names `user`, after their arrival if need be. In a limbo room they then leave again."""
        members = self.joined.get(event.roomId or 0)
        if members is None:
            return
        if user["id"] in members:
            self.connection.share(event, encode)
            return
        room, live = self.liveRoom(event.roomId or 0), self.liveUser(user["id"])
        seat = room._seats.get(live) if room and live and not room.isLimbo else None
        member = describeArrival(live, seat) if live and seat else {**_UNSEATED, **user}
        self.userEntered(CoreEvent("userEntered", event.roomId, member))
        self.connection.share(event, encode)
        if room is not None and seat is not None:
            # The client has just counted somebody whom the room's count held already.
            self.sendCounts(describeRoom(room))
        else:
            self.userLeft(CoreEvent("userLeft", event.roomId, member))

    def viewChanged(self, event: CoreEvent) -> None:
        """These clients cannot apply a patch, so each change brings the whole view."""
        self.sendMessage(_wholeView(event))

    def setRoomVariables(
        self, roomId: int, variables: Iterable[Variable], failed: Failed, keepOwner: bool = False
    ) -> None:
        for request in _variableRequests(roomId, variables, keepOwner):
            self.submit(request, None, failed)

    def createRoom(
        self,
        request: requests.CreateRoom,
        variables: list[Variable],
        failed: Failed,
        created: Callable[[Data], None],
        opened: Callable[[Data], None] = lambda room: None,
    ) -> None:
        """The room is announced after `opened`, once it has its variables or they have been refused."""

        def setVariables(room: Data) -> None:
            opened(room)
            remaining = _variableRequests(room["id"], variables, keepOwner=False)

            def step(refusal: Refusal | None = None) -> None:
                if refusal is not None:
                    self.sendError("createRoom", refusal)
                if (following := next(remaining, None)) is None:
                    self.announceRoom(room)
                    created(room)
                else:
                    self.submit(following, step, step)

            step()

        self.submit(request, setVariables, failed)


COMMON_EVENTS: Mapping[str, Callable[[SmartFoxInterpreter, CoreEvent], None]] = {
    "roomListChanged": SmartFoxInterpreter.roomListChanged,
    "userEntered": SmartFoxInterpreter.userEntered,
    "userLeft": SmartFoxInterpreter.userLeft,
    "state": SmartFoxInterpreter.viewChanged,
    "patch": SmartFoxInterpreter.viewChanged,
}


@lru_cache(maxsize=1)
def _wholeView(event: ViewEvent) -> ExtensionMessage:
    """Cached, so that consecutive recipients share the result."""
    return ExtensionMessage("state", event.roomId, plain(msgspec.msgpack.decode(event.view)))


def _variableRequests(roomId: int, variables: Iterable[Variable], keepOwner: bool) -> Iterator[requests.Request]:
    """One for each combination of flags."""
    ordered = sorted(variables, key=lambda variable: variable[2:])
    for (isPrivate, isPersistent), alike in groupby(ordered, key=lambda variable: variable[2:]):
        values = {name: value for name, value, *_ in alike}
        yield SetRoomVariables(values, isPrivate, isPersistent, keepOwner, room=roomId)

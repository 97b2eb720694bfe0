"""What both SmartFoxServer protocols share. Their clients look up rooms and users, so each is announced first."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import groupby
from typing import Annotated, Any, ClassVar, Literal

import attrs
import msgspec
from msgspec import Meta

from ..core import requests
from ..core.data.values import plain
from ..core.notices import CoreEvent, ExtensionMessage, ViewEvent
from ..core.refusal import Refusal
from ..core.room import Room, describeArrival, describeRoom
from ..features.variables.requests import SetRoomVariables
from ..interfaces import Line
from .interpreter import Failed, Interpreter

Data = dict[str, Any]
Variable = tuple[str, Any, bool, bool]
"""A room variable's name and value, and whether it is private and persistent."""

TypeName = Literal[
    "byte", "short", "int", "long", "float", "double", "text",
    "bool[]", "short[]", "int[]", "long[]", "float[]", "double[]", "string[]",
]  # fmt: skip
Domain = Annotated[str, Meta(pattern=r"\A(\*|(\*\.)?[A-Za-z0-9.-]+)\Z")]

_STRANGER: Data = {"playerId": None, "isSpectator": False, "variables": {}}


@attrs.frozen(kw_only=True)
class SmartFoxOptions:
    domains: list[Domain] = attrs.Factory(lambda: ["*"])
    pushPolicy: bool = True
    listVariables: bool = False
    types: dict[str, dict[str, dict[str, TypeName]]] = attrs.Factory(dict)
    """By zone, by message or variable, and by key."""


def asObject(data: Any) -> Data:
    """Where the wire takes nothing else."""
    return data if isinstance(data, dict) else {} if data is None else {"value": data}


def complaint(about: str, refusal: Refusal) -> ExtensionMessage:
    """For a request that has no failure of its own on the wire."""
    return ExtensionMessage("error", None, {"cmd": about[:100], "code": refusal.code, "message": refusal.message})


class SmartFoxInterpreter(Interpreter):
    events: ClassVar[Mapping[str, Callable[[Any, CoreEvent], None]]]

    def __init__(self, line: Line, options: SmartFoxOptions) -> None:
        super().__init__(line)
        self.options = options
        self.forgetAll()

    def forgetAll(self) -> None:
        self.userId: int | None = None
        self.rooms: dict[int, str] = {}
        """The group of each room that the client knows."""
        self.joined: dict[int, set[int]] = {}
        """Whom it knows in each of its rooms, the last joined last."""

    def sayRoomAdded(self, room: Data) -> None:
        raise NotImplementedError

    def sayRoomGone(self, roomId: int) -> None:
        raise NotImplementedError

    def sayCounts(self, room: Data) -> None:
        raise NotImplementedError

    def sayEntered(self, event: CoreEvent) -> None:
        raise NotImplementedError

    def sayLeft(self, event: CoreEvent) -> None:
        raise NotImplementedError

    def sayNotice(self, text: str) -> None:
        """The server's own words, which a client shows to its player."""
        raise NotImplementedError

    def tellEvent(self, event: CoreEvent) -> None:
        # An extension may seat a user and then refuse the login, of which the client has not heard.
        if event.name in self.events and (self.userId is not None or event.name == "disconnected"):
            self.events[event.name](self, event)

    def complain(self, about: str, refusal: Refusal) -> None:
        self.tellMessage(complaint(about, refusal))

    def chatRefused(self, refusal: Refusal) -> None:
        self.sayNotice(refusal.message)

    def liveRoom(self, roomId: int) -> Room | None:
        return self.line.zone.findRoom(roomId) if self.line.zone else None

    def listedVariables(self, room: Data) -> Mapping[str, Any]:
        isPublic = self.options.listVariables and not room["hasPassword"]
        mayShow = isPublic or room["ownerId"] == self.userId or room["id"] in self.joined
        live = self.liveRoom(room["id"]) if mayShow else None
        return live.variables if live else {}

    def knows(self, userId: int) -> bool:
        return userId == self.userId or any(userId in members for members in self.joined.values())

    def announceRoom(self, room: Data) -> None:
        if room["id"] not in self.rooms:
            self.rooms[room["id"]] = room["group"]
            self.sayRoomAdded(room)

    def dropRoom(self, roomId: int) -> None:
        if self.rooms.pop(roomId, None) is not None:
            self.sayRoomGone(roomId)

    def roomListChanged(self, event: CoreEvent) -> None:
        for room in event.data["added"]:
            self.announceRoom(room)
        for room in (*event.data["added"], *event.data["changed"]):
            if room["id"] in self.rooms:
                self.sayCounts(room)
        for roomId in event.data["removed"]:
            self.dropRoom(roomId)

    def userEntered(self, event: CoreEvent) -> None:
        if (members := self.joined.get(event.roomId or 0)) is not None:
            if event.data["id"] in members:
                # An extension has taken them out without a word.
                self.sayLeft(CoreEvent("userLeft", event.roomId, event.data))
            members.add(event.data["id"])
            self.sayEntered(event)

    def userLeft(self, event: CoreEvent) -> None:
        if event.data["id"] in (members := self.joined.get(event.roomId or 0, set())):
            members.remove(event.data["id"])
            self.sayLeft(event)

    def shareAbout(self, user: Data, event: CoreEvent, encode: Callable[[CoreEvent], bytes]) -> None:
        """Announces a member who came without a word, as in limbo, where that lasts for this one message."""
        members = self.joined.get(event.roomId or 0)
        if members is None:
            return
        if user["id"] in members:
            self.line.share(event, encode)
            return
        room = self.liveRoom(event.roomId or 0)
        live = self.line.zone.findUser(user["id"]) if self.line.zone else None
        seat = room.seats.get(live) if room and live and not room.isLimbo else None
        member = describeArrival(live, seat) if live and seat else {**_STRANGER, **user}
        self.userEntered(CoreEvent("userEntered", event.roomId, member))
        self.line.share(event, encode)
        if room is not None and seat is not None:
            # The client has just counted somebody whom the room's count held already.
            self.sayCounts(describeRoom(room))
        else:
            self.userLeft(CoreEvent("userLeft", event.roomId, member))

    def viewChanged(self, event: CoreEvent) -> None:
        """These clients cannot apply a patch, so each change brings the whole view."""
        self.tellMessage(_wholeView(event))

    def setRoomVariables(
        self, roomId: int, variables: Iterable[Variable], failed: Failed, keepOwner: bool = False
    ) -> None:
        for request in _variableRequests(roomId, variables, keepOwner):
            self.ask(request, None, failed)

    def furnish(self, room: Data, variables: Iterable[Variable], then: Callable[[Data], None]) -> None:
        """Gives a new room its variables. `then` follows, whether or not they are refused."""
        remaining = _variableRequests(room["id"], variables, keepOwner=False)

        def step(refusal: Refusal | None = None) -> None:
            if refusal is not None:
                self.complain("createRoom", refusal)
            if (request := next(remaining, None)) is None:
                then(room)
            else:
                self.ask(request, step, step)

        step()


@lru_cache(maxsize=1)
def _wholeView(event: ViewEvent) -> ExtensionMessage:
    """Recipients in a row share it."""
    return ExtensionMessage("state", event.roomId, plain(msgspec.msgpack.decode(event.view)))


def _variableRequests(roomId: int, variables: Iterable[Variable], keepOwner: bool) -> Iterator[requests.Request]:
    """One for each combination of flags."""
    ordered = sorted(variables, key=lambda variable: variable[2:])
    for (isPrivate, isPersistent), alike in groupby(ordered, key=lambda variable: variable[2:]):
        values = {name: value for name, value, *_ in alike}
        yield SetRoomVariables(values, isPrivate, isPersistent, keepOwner, room=roomId)

"""The state of one 2X client: the rooms, groups and users that it knows."""

import math
from collections.abc import Callable, Mapping
from itertools import count
from typing import Any, NamedTuple

from ...core import requests
from ...core.messages.descriptions import describeRoom
from ...core.messages.notices import CoreEvent, ExtensionMessage, Notice
from ...core.model import User
from ...core.roomoptions import DEFAULT_GROUP, Claim
from ...interfaces import ClientConnection
from ..interpreter import Failed
from ..smartfox import Data, SmartFoxInterpreter, SmartFoxOptions
from . import packets, shapes
from .reconnection import Reconnectable
from .shapes import Id
from .subjects import STARTED, gameOf

_SERVERS = Claim(None, isPrivate=True)


class Buddy(NamedTuple):
    name: str
    id: int
    variables: Mapping[str, Any]
    isTemporary: bool = False


class Expulsion(NamedTuple):
    moderator: User
    reason: str
    delay: float
    """Seconds for which the player can read the reason, before their game shows that it is disconnected."""


class Client(SmartFoxInterpreter):
    def __init__(
        self, connection: ClientConnection, options: SmartFoxOptions, reconnectable: Reconnectable | None = None
    ) -> None:
        """Only a client on TCP can reconnect."""
        super().__init__(connection, options)
        self.reconnectable = reconnectable
        self._key = "" if reconnectable else connection.world.entropy(16).hex()
        self.zoneName = self.userName = ""
        self.types: shapes.Types = {}
        self.expulsions: list[Expulsion] = []
        """The kicks and bans by 2X moderators that are being decided."""
        # Held back until the login's answer is sent, which must come first and must wait for the room list.
        self._heldBack: list[Notice] | None = None

    @property
    def key(self) -> str:
        """The handshake's token, with which the client hashes its password."""
        return self.reconnectable.token if self.reconnectable else self._key

    def resetSession(self) -> None:
        super().resetSession()
        self.groups: set[str] = set()
        self.shown: dict[int, dict[Id, Data]] = {}
        """What the client was last told of each room, by the packet that changes it."""
        self.buddies: dict[str, Buddy] | None = None
        """By folded name, once the client has loaded them."""
        self.blocked: set[str] = set()
        self.spareIds = count(2**31 - 1, -1)
        self.invitationsSent: dict[int, Data] = {}
        """The recipient of each."""
        self.invitedToWatch: set[int] = set()
        self.views: dict[int, CoreEvent] = {}
        """The latest of each joined room."""

    def send(self, id: int, /, **parameters: Any) -> None:
        payload = packets.payloadOf(int(id), parameters)
        self.listBytes += len(payload)
        self.connection.send(packets.wrap(payload))

    def sendList(self, id: int, /, **parameters: Any) -> None:
        """For an answer that may come after its request has been charged for."""
        before, self.listBytes = self.listBytes, 0
        self.send(id, **parameters)
        if (user := self.liveUser(self.userId)) is not None:
            user.session.charge(self.connection.world, self.listBytes)
        self.listBytes = before

    def nameOf(self, userId: int) -> str:
        """Empty for somebody who is not here."""
        if (user := self.liveUser(userId)) is not None:
            return user.name
        return next((buddy.name for buddy in (self.buddies or {}).values() if buddy.id == userId), "")

    def roomName(self, room: int | str | None) -> str:
        live = self.liveRoom(room) if isinstance(room, int) and room in self.rooms else None
        return live.name if live else str(room)

    def roomToLeave(self, roomId: int | None) -> bool | int:
        """By default, the last that was joined."""
        return True if roomId is None else roomId if roomId in self.joined else False

    def refusing(self, id: int, subject: str = "", zone: str = "") -> Failed:
        return lambda refusal: self.connection.send(shapes.error(id, refusal, subject, zone))

    def welcome(self, zone: str, answer: Data) -> None:
        def greet(rooms: list[Any]) -> None:
            heldBack, self._heldBack = self._heldBack or [], None
            more: Data = {"p": {"token": answer["token"]}} if "token" in answer else {}
            more["rs"] = shapes.short(math.ceil(self.reconnectable.seconds) if self.reconnectable else 0)
            self.send(Id.login, zn=zone, un=user["name"], id=user["id"], pi=shapes.privilege(user), rl=rooms, **more)
            for notice in heldBack:
                self.tell(notice)

        user = answer["user"]
        self.userId, self.zoneName, self.types = user["id"], zone, self.options.types.get(zone, {})
        self.userName, self._heldBack = user["name"], []
        self._listRequest = self.subscribe(DEFAULT_GROUP, greet, lambda refusal: greet([]))

    def tell(self, notice: Notice) -> None:
        isLast = isinstance(notice, CoreEvent) and notice.name == "disconnected"
        if self._heldBack is None or isLast or getattr(notice, "requestId", None) == self._listRequest:
            super().tell(notice)
        else:
            self._heldBack.append(notice)

    def subscribe(self, group: str, listed: Callable[[list[Any]], None], refused: Failed) -> int:
        def succeeded(page: Data) -> None:
            self.groups.add(group)
            # A room that the client is told of again loses its members there.
            rooms = [room for room in page["rooms"] if room["id"] not in self.joined]
            self.rooms.update((room["id"], group) for room in rooms)
            listed([self.show(room, self.listedVariables(room)) for room in rooms])

        request = requests.GetRoomList(group, self.connection.world.limits.maxRoomListPage, watch=True)
        return self.submit(request, succeeded, refused)

    def claimsOf(self, roomId: int) -> Mapping[str, Claim]:
        return live._claims if (live := self.liveRoom(roomId)) else {}

    def describe(self, room: Data, variables: Mapping[str, Any]) -> list[Any]:
        slots = shapes.roomVariables(variables, self.claimsOf(room["id"]), self.types)
        return shapes.room(room, slots + self._started(room))

    def _started(self, room: Data) -> list[Any]:
        """The variable that says whether a game has its players, if the game announces that."""
        game = gameOf(self.liveRoom(room["id"]))
        isStarted = game.isStarted(room["userCount"]) if game else None
        return [] if isStarted is None else shapes.roomVariables({STARTED: isStarted}, {STARTED: _SERVERS}, {})

    def _changeable(self, room: Data) -> dict[Id, Data]:
        started = self._started(room)
        return shapes.changeable(room) | ({Id.roomVariables: {"vl": started}} if started else {})

    def show(self, room: Data, variables: Mapping[str, Any]) -> list[Any]:
        """Like `describe`, for a room that the client will keep."""
        if len(self.shown) > 2 * len(self.rooms):
            self.shown = {id: each for id, each in self.shown.items() if id in self.rooms}
        self.shown[room["id"]] = self._changeable(room)
        return self.describe(room, variables)

    def showChanges(self, room: Data) -> None:
        if room["id"] in self.rooms:
            before, self.shown[room["id"]] = self.shown[room["id"]], self._changeable(room)
            for id, parameters in self.shown[room["id"]].items():
                if before.get(id) != parameters:
                    self.send(id, r=room["id"], **parameters)

    def showStart(self, roomId: int | None, newcomer: Data | None = None) -> None:
        if (live := self.liveRoom(roomId or 0)) is not None and gameOf(live):
            room = describeRoom(live)
            # An arrival is announced before the room counts it.
            if newcomer and not newcomer["isSpectator"] and (user := self.liveUser(newcomer["id"])):
                room = {**room, "userCount": room["userCount"] + (user not in live)}
            self.showChanges(room)

    def showViewsAgain(self) -> None:
        """After a reconnection, since a proxy may have acknowledged a view that never reached the client."""
        for event in self.views.values():
            self.viewChanged(event)

    def sendMessage(self, message: ExtensionMessage) -> None:
        self.connection.share(message, shapes.extensionMessage, self.types)

    def sendRoomAdded(self, room: Data) -> None:
        self.send(Id.createRoom, r=self.show(room, self.listedVariables(room)))

    def sendRoomGone(self, roomId: int) -> None:
        self.send(Id.roomRemoved, r=roomId)

    def sendCounts(self, room: Data) -> None:
        self.connection.send(
            shapes.counts(room["id"], room["userCount"], room["spectatorCount"] if room["isGame"] else None)
        )
        self.showChanges(room)

    def sendEntered(self, event: CoreEvent) -> None:
        self.connection.share(event, shapes.entered, self.types)
        self.showStart(event.roomId, event.data)

    def sendLeft(self, event: CoreEvent) -> None:
        self.connection.share(event, shapes.left)
        self.showStart(event.roomId)

    def sendNotice(self, text: str) -> None:
        self.connection.send(shapes.announcement(CoreEvent("announcement", None, {"user": None, "text": text})))


def clientOf(user: User) -> Client | None:
    """None unless the user is a 2X client of this node."""
    interpreter = getattr(user.session.link, "interpreter", None)
    return interpreter if isinstance(interpreter, Client) else None

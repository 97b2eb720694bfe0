"""The state of one 2X client: the rooms, groups and users that it knows."""

import math
from collections.abc import Callable, Mapping
from typing import Any

from ...core import requests
from ...core.messages.notices import CoreEvent, ExtensionMessage, Notice
from ...core.roomoptions import DEFAULT_GROUP, Claim
from ...interfaces import ClientConnection
from ..interpreter import Failed
from ..smartfox import Data, SmartFoxInterpreter, SmartFoxOptions
from . import packets, shapes
from .reconnection import Reconnectable
from .shapes import Id


class Client(SmartFoxInterpreter):
    def __init__(
        self, connection: ClientConnection, options: SmartFoxOptions, reconnectable: Reconnectable | None = None
    ) -> None:
        """Only a client on TCP can reconnect."""
        super().__init__(connection, options)
        self.reconnectable = reconnectable
        self._key = "" if reconnectable else connection.world.entropy(16).hex()
        self.zoneName = ""
        self.types: shapes.Types = {}
        # Held back until the login's answer is sent, which must come first and must wait for the room list.
        self._heldBack: list[Notice] | None = None

    @property
    def key(self) -> str:
        """The handshake's token, with which the client hashes its password."""
        return self.reconnectable.token if self.reconnectable else self._key

    def resetSession(self) -> None:
        super().resetSession()
        self.groups: set[str] = set()

    def send(self, id: int, /, **parameters: Any) -> None:
        payload = packets.payloadOf(int(id), parameters)
        self.listBytes += len(payload)
        self.connection.send(packets.wrap(payload))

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
        self._heldBack = []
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
            listed([self.describe(room, self.listedVariables(room)) for room in rooms])

        request = requests.GetRoomList(group, self.connection.world.limits.maxRoomListPage, watch=True)
        return self.submit(request, succeeded, refused)

    def claimsOf(self, roomId: int) -> Mapping[str, Claim]:
        return live._claims if (live := self.liveRoom(roomId)) else {}

    def describe(self, room: Data, variables: Mapping[str, Any]) -> list[Any]:
        return shapes.room(room, shapes.roomVariables(variables, self.claimsOf(room["id"]), self.types))

    def sendMessage(self, message: ExtensionMessage) -> None:
        self.connection.share(message, shapes.extensionMessage, self.types)

    def sendRoomAdded(self, room: Data) -> None:
        self.send(Id.createRoom, r=self.describe(room, self.listedVariables(room)))

    def sendRoomGone(self, roomId: int) -> None:
        self.send(Id.roomRemoved, r=roomId)

    def sendCounts(self, room: Data) -> None:
        self.connection.send(
            shapes.counts(room["id"], room["userCount"], room["spectatorCount"] if room["isGame"] else None)
        )

    def sendEntered(self, event: CoreEvent) -> None:
        self.connection.share(event, shapes.entered, self.types)

    def sendLeft(self, event: CoreEvent) -> None:
        self.connection.share(event, shapes.left)

    def sendNotice(self, text: str) -> None:
        self.connection.send(shapes.announcement(CoreEvent("announcement", None, {"user": None, "text": text})))

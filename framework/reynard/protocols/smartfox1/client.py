"""The state of one 1.x client: the rooms and users that it knows, and the format of its extension messages."""

from collections.abc import Mapping

from ...core.messages.notices import CoreEvent, ExtensionMessage
from ...interfaces import ClientConnection
from ..smartfox import Data, SmartFoxInterpreter, SmartFoxOptions
from . import forms, shapes
from .buddies import Buddies


class Client(SmartFoxInterpreter):
    buddies: Buddies

    def __init__(
        self, connection: ClientConnection, options: SmartFoxOptions, port: int | None = None, isSocket: bool = True
    ) -> None:
        super().__init__(connection, options)
        self.key = ""
        """The random key that the client has asked for, with which it hashes its password."""
        self.ownChanges: list[Data] = []
        """The changes of its user's variables that are under way."""
        self._port = port
        self._lastForm: forms.Form = forms.writeXml
        self._forms: dict[str, forms.Form] = {}
        if isSocket and options.pushPolicy:
            connection.send(shapes.policy(options.domains, port))

    def resetSession(self) -> None:
        super().resetSession()
        self.seats: dict[int, int] = {}
        """Its player id in each of its rooms."""
        self.variableNames: dict[int, set[str]] = {}
        """Of each room. The client keeps them when it leaves."""
        self.buddies = Buddies(self)

    @property
    def currentRoom(self) -> int:
        return next(reversed(self.joined), -1)

    def sendMessage(self, message: ExtensionMessage) -> None:
        self.connection.share(message, self._forms.get(message.name, self._lastForm))

    def showRooms(self, rooms: list[Data]) -> None:
        """A game may act on each list that it gets, so what one frame cannot hold follows as added rooms."""
        fit = shapes.fitting(shapes.listedRoom(room, self.listedVariables(room)) for room in rooms)
        self.rooms.update((room["id"], room["group"]) for room in rooms[: len(fit)])
        self.sendList(shapes.frame("rmList", 0, f"<rmList>{''.join(fit)}</rmList>"))
        for room in rooms[: len(fit)]:
            self.afterRoomFrame(room["id"], self.listedVariables(room))
        for room in rooms[len(fit) :]:
            self.announceRoom(room)
            self.sendCounts(room)

    def sendList(self, *frames: bytes) -> None:
        """Sends frames that are written for this client alone, and so count against its rate limit."""
        for frame in frames:
            self.listBytes += len(frame)
            self.connection.send(frame)

    def afterRoomFrame(self, roomId: int, variables: Mapping[str, object]) -> None:
        """Notes the variables that a frame has given a room, and sends those that did not fit into it."""
        if variables:
            self.variableNames[roomId] = set(variables)
            self.sendList(*shapes.oversizedVariables(roomId, variables))

    def sendRoomAdded(self, room: Data) -> None:
        variables = self.listedVariables(room)
        self.sendList(shapes.roomAdded(room, variables))
        self.afterRoomFrame(room["id"], variables)

    def sendRoomGone(self, roomId: int) -> None:
        self.variableNames.pop(roomId, None)
        self.connection.send(shapes.roomGone(roomId))

    def sendCounts(self, room: Data) -> None:
        self.connection.send(shapes.counts(room))

    def sendEntered(self, event: CoreEvent) -> None:
        self.connection.share(event, shapes.entered)
        self.sendList(*shapes.afterEntering(event))

    def sendLeft(self, event: CoreEvent) -> None:
        self.connection.share(event, shapes.left)

    def sendNotice(self, text: str) -> None:
        self.connection.send(shapes.textMessage("dmnMsg", 0, 0, text))

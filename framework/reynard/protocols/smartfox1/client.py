"""One 1.x client: what it has been told, and in which form it talks to extensions."""

import re
from collections.abc import Mapping

from zope.interface import implementer

from ...core import requests
from ...core.notices import CoreEvent, ExtensionMessage
from ...core.refusal import Refusal
from ...interfaces import ClientConnection, IInterpreter
from ..smartfox import Data, SmartFoxInterpreter, SmartFoxOptions, errorMessage
from . import forms, shapes
from .actions import ACTIONS, refuse
from .buddies import Buddies
from .events import EVENTS
from .markup import attribute, child, parse

_ACTION = re.compile(rb"""action\s*=\s*['"](\w{1,30})""")
_MAX_REMEMBERED_FORMS = 256


@implementer(IInterpreter)
class SmartFox1(SmartFoxInterpreter):
    events = EVENTS
    buddies: Buddies

    def __init__(
        self, connection: ClientConnection, options: SmartFoxOptions, port: int | None = None, isSocket: bool = True
    ) -> None:
        super().__init__(connection, options)
        self.key = ""
        self.ownChanges: list[Data] = []
        self._port = port
        self._lastForm: forms.Form = forms.writeXml
        self._forms: dict[str, forms.Form] = {}
        if isSocket and options.pushPolicy:
            connection.send(shapes.policy(options.domains, port))

    def forgetAll(self) -> None:
        super().forgetAll()
        self.seats: dict[int, int] = {}
        """Its player id in each of its rooms."""
        self.variableNames: dict[int, set[str]] = {}
        """Of each room. The client keeps them when it leaves."""
        self.buddies = Buddies(self)

    @property
    def currentRoom(self) -> int:
        return next(reversed(self.joined), -1)

    def roomWith(self, userId: int) -> int | None:
        return next((roomId for roomId in reversed(self.joined) if userId in self.joined[roomId]), None)

    def translate(self, message: bytes) -> None:
        content = message.removeprefix(b"\xef\xbb\xbf").lstrip()
        first = content[:1]
        try:
            if first == b"<":
                self._readXml(content)
            elif first == b"{":
                self._call(forms.readJson(content, self.connection.world.limits.maxNesting))
            elif content:
                self._call(forms.readString(content))
        except Refusal as refusal:
            # Even of a malformed frame, since a join that is never answered blocks all later ones.
            action = _ACTION.search(content, 0, 200) if first == b"<" else None
            refuse(self, action[1].decode() if action else "", refusal)

    def _readXml(self, document: bytes) -> None:
        root = parse(document)
        if root.tag == "policy-file-request":
            self.connection.send(shapes.policy(self.options.domains, self._port))
            return
        body = child(root, "body")
        kind, action = (root.tag, root.get("t")), attribute(body, "action")
        if kind == ("msg", "xt") and action == "xtReq":
            self._call(forms.readXml(body, self.connection.world.limits.maxNesting))
        elif kind == ("msg", "sys") and action in ACTIONS:
            ACTIONS[action](self, body)
        else:
            raise Refusal("badRequest", f"There is no action called {action[:100]!r}.")

    def _call(self, call: forms.Call) -> None:
        form, ext, cmd, roomId, arguments = call
        self._lastForm = form
        if cmd in self._forms or (len(self._forms) < _MAX_REMEMBERED_FORMS and len(cmd) <= 100):
            self._forms[cmd] = form
        # Clients fill the room in with whatever they have.
        room = roomId if roomId in self.joined else None

        def answered(result: object) -> None:
            if result is not None:
                self.connection.send(form(ExtensionMessage(cmd, room, result)))

        request = requests.Call(cmd, arguments, room, ext, isExtLoose=True)
        self.submit(request, answered, lambda refusal: self.connection.send(form(errorMessage(cmd, refusal))))

    def sendMessage(self, message: ExtensionMessage) -> None:
        self.connection.share(message, self._forms.get(message.name, self._lastForm))

    def showRooms(self, rooms: list[Data]) -> None:
        """A game may act on each list that it gets, so what one frame cannot hold follows as added rooms."""
        fit = shapes.fitting(shapes.listedRoom(room, self.listedVariables(room)) for room in rooms)
        self.rooms.update((room["id"], room["group"]) for room in rooms[: len(fit)])
        self.sendList(shapes.frame("rmList", 0, f"<rmList>{''.join(fit)}</rmList>"))
        for room in rooms[: len(fit)]:
            self.completeRoom(room["id"], self.listedVariables(room))
        for room in rooms[len(fit) :]:
            self.announceRoom(room)
            self.sendCounts(room)

    def sendList(self, *frames: bytes) -> None:
        for frame in frames:
            self.listBytes += len(frame)
            self.connection.send(frame)

    def completeRoom(self, roomId: int, variables: Mapping[str, object]) -> None:
        """Follows each frame that has described a room."""
        if variables:
            self.variableNames[roomId] = set(variables)
            self.sendList(*shapes.leftOut(roomId, variables))

    def sendRoomAdded(self, room: Data) -> None:
        variables = self.listedVariables(room)
        self.sendList(shapes.roomAdded(room, variables))
        self.completeRoom(room["id"], variables)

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
        self.connection.send(shapes.words("dmnMsg", 0, 0, text))

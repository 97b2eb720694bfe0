"""Decodes each message of a 1.x client, and passes it to its action."""

import re

from ...core import requests
from ...core.messages.notices import ExtensionMessage
from ...core.refusal import Refusal
from ..smartfox import errorMessage
from . import forms, shapes
from .actions import ACTIONS, refuse
from .client import Client
from .events import EVENTS
from .markup import attribute, child, parse

_ACTION = re.compile(rb"""action\s*=\s*['"](\w{1,30})""")
_MAX_REMEMBERED_FORMS = 256


class SmartFox1(Client):
    events = EVENTS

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

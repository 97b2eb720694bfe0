"""A client of a `MemoryServer` that can take compact updates, report what it has seen, and be slow."""

import msgspec

from reynard.client.compact import CompactView
from reynard.client.patches import applyPatch
from reynard.core.limits.work import Payer
from reynard.protocols.native import NativeProtocol

_PROTOCOL = NativeProtocol(msgspec.json, 32, packs=True)


class _Link:
    carriesBytes, address, format = True, "127.0.0.1", _PROTOCOL.encode

    def __init__(self, viewer, server):
        self.write, self._viewer = viewer.frameReceived, viewer
        self.payer = Payer(server.registry.runtime.world.shares, self.address)
        self.binding = server.registry.open(self)

    def isBehind(self):
        return self._viewer.isSocketFull

    def keepFresh(self):
        self._viewer.wasKeptFresh = True

    def close(self, stopping=False):
        self.write = None


class Viewer:
    def __init__(self, server, name, compact=False):
        self.server, self.wantsCompact, self.isSocketFull = server, compact, False
        self.updates, self.errors, self.view, self.time, self.input = [], [], None, None, 0
        self._seen = self._lastId = 0
        self._compact = CompactView()
        self._link = _Link(self, server)
        self.request("login", {"zone": server.zone().name, "nick": name})
        self.request("joinMe")

    def frameReceived(self, frame):
        self._seen += 1
        if frame[0] in (1, 2):
            self._compact.apply(frame)
            self.view, self.time, self.input = self._compact.view, self._compact.time, self._compact.input
            self.updates.append(frame)
            return
        match message := msgspec.json.decode(frame):
            case {"ok": {"resumeToken": token, "user": user} as answer}:
                self._token, self.key = token, user["key"]
                self._seen = 1 if answer.get("reset", True) else self._seen
            case {"event": "state" | "patch" as event, "data": data}:
                self.view = data if event == "state" else applyPatch(self.view, data)
                self.time, self.input = message["time"], message["input"]
                self.updates.append(frame)
                if event == "state" and self.wantsCompact:
                    self.report()
            case {"error": error}:
                self.errors.append(error["code"])

    def send(self, op, data=None, **envelope):
        frame = msgspec.json.encode({"op": op, "data": data, **envelope})
        self.server.loop.call_soon(self._link.binding.receive, *_PROTOCOL.decode(frame), len(frame))

    def request(self, op, data=None, **envelope):
        self._lastId += 1
        self.send(op, data, id=self._lastId, **envelope)
        self.server.advance(0)

    def report(self):
        self.send("viewSeen", {"time": self.time, "compact": self.wantsCompact})

    def drop(self):
        self.server.loop.call_soon(self._link.binding.connectionLost)
        self.server.advance(0)

    def resume(self, reset=False):
        self._link = _Link(self, self.server)
        self.request("resume", {"resumeToken": self._token, "seen": self._seen, "reset": reset})

"""A client that a test drives step by step. It sees exactly what a real one is sent."""

from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

import msgspec

from ..client.patches import applyPatch
from ..core.limits.work import Payer
from ..core.messages.notices import Format
from ..core.refusal import Refusal
from ..core.zone import Zone
from ..protocols.native import NativeProtocol
from ..sessions.registry import SessionRegistry
from .clock import VirtualLoop

Json = dict[str, Any]


class _Server(Protocol):
    """What a client needs of the server under test."""

    loop: VirtualLoop
    registry: SessionRegistry
    beforeStep: Callable[[], None]

    @property
    def errors(self) -> list[BaseException]: ...
    def zone(self) -> Zone: ...
    def advance(self, seconds: float) -> None: ...
    def runUntil(self, condition: Callable[[], bool]) -> None: ...


class Pending:
    """A request that has been sent."""

    def __init__(self, client: "ScriptedClient", id: int) -> None:
        self._client = client
        self.id = id
        self.answers: list[Json] = []

    @property
    def isAnswered(self) -> bool:
        return bool(self.answers)

    def result(self) -> Any:
        """Runs the server, and its clock if need be, until the answer comes. Raises `Refusal` for an error."""
        server = self._client.server
        server.runUntil(lambda: self.isAnswered or not self._client.isConnected)
        if not self.answers:
            raise Refusal("connectionClosed", "The connection ended before the answer came.")
        if error := self.answers[0].get("error"):
            cause = server.errors[-1] if error["code"] == "internalError" and server.errors else None
            raise Refusal(error["code"], error["message"]) from cause
        return self.answers[0]["ok"]


class _MemoryLink:
    def __init__(self, client: "ScriptedClient", format: Format) -> None:
        self._client = client
        self._loop = client.server.loop
        self.format = format
        self.address = client.address
        self.payer = Payer(client.server.registry.runtime.world.shares, client.address)
        self.visit = client.server.registry.open(self)
        self.isOpen = True

    def write(self, frame: bytes) -> None:
        if self.isOpen:
            self._client.frameReceived(frame)

    def close(self, stopping: bool = False, isFinal: bool = False) -> None:
        if self.isOpen:
            self.isOpen = False
            self._loop.call_soon(self.visit.connectionLost, isFinal)


class ScriptedClient:
    def __init__(self, server: _Server, protocol: NativeProtocol, address: str) -> None:
        self.server = server
        self.address = address
        self.token: str | None = None
        self.received: list[Json] = []
        """Every answer, event and message since the last `clear`, as it was on the wire."""
        self.frames: list[bytes] = []
        """The bytes of everything that it has ever received."""
        self.callIds: list[int] = []
        self.user: Json = {}
        self.resumeToken = ""
        self._seen = self._lastId = 0
        self._views: dict[int, Any] = {}
        self._protocol = protocol
        self._pending: dict[int, Pending] = {}
        self._link = _MemoryLink(self, protocol.encode)

    @property
    def isConnected(self) -> bool:
        return self._link.isOpen

    @property
    def key(self) -> str:
        return str(self.user["key"])

    def frameReceived(self, frame: bytes) -> None:
        message = msgspec.json.decode(frame)
        self.received.append(message)
        self.frames.append(frame)
        self._follow(message)
        if message.get("re") in self._pending:
            self._pending[message["re"]].answers.append(message)

    def _follow(self, message: Json) -> None:
        self._seen += 1
        match message:
            case {"ok": {"resumeToken": str(token), "user": user} as welcome}:
                self.resumeToken, self.user = token, user
                self.token = welcome.get("token", self.token)
                self._lastId = max(self._lastId, welcome.get("lastRequest", 0))
                if welcome.get("reset", True):
                    self._seen, self._views = 1, dict.fromkeys(welcome.get("rooms", ()))
            case {"event": "roomJoined", "room": room}:
                self._views[room] = None
            case {"event": "roomLeft", "room": room}:
                self._views.pop(room, None)
            case {"event": "state", "room": room, "data": view}:
                self._views[room] = view
            case {"event": "patch", "room": room, "data": patch}:
                self._views[room] = applyPatch(self._views[room], patch)

    @property
    def roomId(self) -> int:
        """The id of the room last joined. Raises `LookupError` if it is in none."""
        self._catchUp()
        if not self._views:
            raise LookupError("This client is in no room.")
        return list(self._views)[-1]

    @property
    def state(self) -> Any:
        """The view of the room last joined, built from its snapshot and patches. None if there is none."""
        self._catchUp()
        return next(reversed(self._views.values()), None)

    def stateOf(self, room: int) -> Any:
        self._catchUp()
        return self._views[room]

    def _catchUp(self) -> None:
        # The loop is running already when this is called from the condition of `runUntil`.
        if not self.server.loop.is_running():
            self.server.advance(0)

    def messages(self, name: str) -> list[Any]:
        """The data of each extension message of that name."""
        return [each["data"] for each in self.received if each.get("msg") == name]

    def events(self, name: str) -> list[Any]:
        """The data of each core event of that name."""
        return [each["data"] for each in self.received if each.get("event") == name]

    def clear(self) -> None:
        self.received.clear()

    def send(self, op: str, data: Any = None, **envelope: Any) -> Pending:
        """Sends a request without waiting, so that several can be under way at once."""
        if not self.server.loop.is_running():
            self.server.beforeStep()
        self._lastId += 1
        if op == "call":
            self.callIds.append(self._lastId)
        pending = Pending(self, self._lastId)
        self._pending[pending.id] = pending
        self.sendFrame(msgspec.json.encode({"id": pending.id, "op": op, "data": data, **envelope}))
        return pending

    def sendFrame(self, frame: bytes) -> None:
        if self.isConnected:
            link = self._link
            self.server.loop.call_soon(
                link.payer.run, partial(link.visit.receive, *self._protocol.decode(frame)), len(frame)
            )

    def request(self, op: str, data: Any = None, **envelope: Any) -> Any:
        return self.send(op, data, **envelope).result()

    def login(self, nick: str = "", zone: str | None = None, **credentials: str) -> Json:
        self.request("login", {"zone": zone or self.server.zone().name, "nick": nick, **credentials})
        return self.user

    def logout(self) -> None:
        self.request("logout")

    def joinMe(self) -> None:
        self.request("joinMe")

    def joinRoom(self, room: int | str, **options: Any) -> Any:
        return self.request("joinRoom", {"room": room, **options})

    def leaveRoom(self, room: int | str | None = None) -> None:
        self.request("leaveRoom", {"room": room})

    def publicMessage(self, text: str) -> None:
        self.request("publicMessage", {"text": text})

    def privateMessage(self, to: str, text: str) -> None:
        self.request("privateMessage", {"to": to, "text": text})

    def call(self, command: str, /, **arguments: Any) -> Any:
        return self.request("call", arguments, cmd=command)

    def close(self) -> None:
        """Closes the connection on purpose."""
        self._link.close(isFinal=True)
        self.server.advance(0)

    def drop(self) -> None:
        """Loses the connection. Requests that have been sent still arrive, but their answers don't."""
        self.cut()
        self.server.advance(0)

    def cut(self) -> None:
        self._link.close()

    def resume(self) -> Json:
        """Comes back on a new connection, and gives the server's answer. Raises `Refusal` if the session has ended."""
        old, self._link = self._link, _MemoryLink(self, self._protocol.encode)
        old.close()
        seen = self._seen
        try:
            answer: Json = self.request("resume", {"resumeToken": self.resumeToken, "seen": seen})
        except Refusal:
            self._seen = seen
            raise
        return answer

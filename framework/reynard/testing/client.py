"""A client that a test drives step by step. It sees exactly what a real one is sent."""

import random
from collections.abc import Callable, Mapping
from typing import Any, Protocol
from urllib.parse import quote

import attrs
import msgspec

from ..client.match import Match, matchFor
from ..client.patches import applyPatch
from ..core.refusal import Refusal
from ..core.zone import Zone
from ..extension.routes import HttpResponse
from ..protocols.native import NativeProtocol
from ..sessions.registry import SessionRegistry
from ..transports.latency import Latency
from .clock import VirtualLoop
from .link import MemoryLink

Json = dict[str, Any]

_MISTAKES = ("badRequest", "unknownCommand")


class _Server(Protocol):
    """What a client needs of the server under test."""

    loop: VirtualLoop
    registry: SessionRegistry
    beforeStep: Callable[[], None]

    @property
    def errors(self) -> list[BaseException]: ...
    def zone(self) -> Zone: ...
    def fetch(self, url: str, method: str, *, headers: Mapping[str, str], address: str) -> HttpResponse: ...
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
        """Whether the answer has come."""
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


@attrs.define
class _Stay:
    """What a client knows of one of its rooms."""

    name: str | None = None
    view: Any = None
    time: float | None = None
    lastInput: int = 0
    match: Json | None = None


class ScriptedClient:
    """A client that a test drives step by step. It sees exactly what a real one is sent.

    A request runs the server until it is answered, and moves the clock only if the answer needs that. It returns the
    answer, or raises `Refusal`. For an `internalError`, the handler's exception is the refusal's cause.
    """

    user: Json
    """The user from the login's answer."""
    token: str | None
    """The account's token."""
    guestToken: str | None
    """With which a later login is the same guest."""
    received: list[Json]
    """Every answer, event and message since the last `clear`, decoded from JSON."""
    latency: float
    """Set it to make a round trip take so many seconds, half each way. Messages keep their order.

    The client's calls and inputs then carry the time of the latest update that it has received, for `api.seenBy`.
    """
    jitter: float
    """Set it to make each round trip take up to so many seconds more, by the server's `seed`."""

    def __init__(self, server: _Server, protocol: NativeProtocol, address: str, chance: random.Random) -> None:
        self.latency = 0.0
        self.jitter = 0.0
        self.server = server
        self.address = address
        self.token = None
        self.guestToken = None
        self.received = []
        self.frames: list[bytes] = []
        """The bytes of everything that it has ever received."""
        self.callIds: list[int] = []
        self.user = {}
        self.resumeToken = ""
        self._seen = self._lastId = self._lastNumber = 0
        self._rooms: dict[int, _Stay] = {}
        self._protocol, self._chance = protocol, chance
        self._pending: dict[int, Pending] = {}
        # The commands of the inputs that have yet to be answered, by their requests' ids.
        self._inputs: dict[int, str] = {}
        self._link = self._connect()

    def _connect(self) -> MemoryLink:
        def receive(frame: bytes) -> None:
            # Looked up for each frame, since a test may replace it.
            self.frameReceived(frame)

        return MemoryLink(self.server.loop, self.server.registry, self._protocol, self.address, receive, self._oneWay)

    def _oneWay(self) -> float:
        return Latency(self.latency, self.jitter).oneWay(self._chance) if self.latency or self.jitter else 0

    @property
    def isConnected(self) -> bool:
        """Whether the connection is open."""
        return self._link.isConnected

    @property
    def key(self) -> str:
        """Its user's key."""
        return str(self.user["key"])

    def frameReceived(self, frame: bytes) -> None:
        message = msgspec.json.decode(frame)
        self.received.append(message)
        self.frames.append(frame)
        self._follow(message)
        if message.get("re") in self._pending:
            self._pending[message["re"]].answers.append(message)
        command, error = self._inputs.pop(message.get("re"), None), message.get("error")
        if command is not None and error and error["code"] in _MISTAKES:
            # Nobody waits for an input's answer, so the mistake would go unnoticed.
            self.server.errors.append(Refusal(error["code"], f"The input {command}: {error['message']}"))

    def _follow(self, message: Json) -> None:
        self._seen += 1
        match message:
            case {"ok": {"resumeToken": str(token), "user": user} as welcome}:
                self.resumeToken, self.user = token, user
                self.token = welcome.get("token", self.token)
                self.guestToken = welcome.get("guestToken", self.guestToken)
                self._lastId = max(self._lastId, welcome.get("lastRequest", 0))
                if welcome.get("reset", True):
                    self._seen, self._rooms = 1, {room: _Stay() for room in welcome.get("rooms", ())}
            case {"event": "roomJoined", "room": room, "data": {"name": name}}:
                self._rooms[room] = _Stay(name, match=message["data"].get("match"))
            case {"event": "matchChanged", "room": room, "data": data}:
                self._rooms[room].match = data
            case {"event": "roomLeft", "room": room}:
                self._rooms.pop(room, None)
            case {"event": "state" | "patch" as event, "room": room, "data": data}:
                stay = self._rooms.setdefault(room, _Stay())
                stay.view = data if event == "state" else applyPatch(stay.view, data)
                stay.time, stay.lastInput = message.get("time"), message.get("input", 0)

    def _stayIn(self, room: int | str | None = None) -> _Stay:
        """By default the room last joined. An empty one if there is no such room."""
        return next((stay for id, stay in reversed(self._rooms.items()) if room in (None, id, stay.name)), _Stay())

    @property
    def roomId(self) -> int:
        """The id of the room last joined. Raises `LookupError` if it is in none."""
        self._catchUp()
        if not self._rooms:
            raise LookupError("This client is in no room.")
        return list(self._rooms)[-1]

    @property
    def state(self) -> Any:
        """Its view of the room last joined, decoded from JSON. None before the first view has come."""
        self._catchUp()
        return self._stayIn().view

    @property
    def match(self) -> Match:
        """The match of the room last joined, as the Python client's `room.match`.

        Raises `LookupError` if it has none.
        """
        self._catchUp()
        if (match := matchFor(self.key, self._stayIn().match)) is None:
            raise LookupError("This client is in no room that has a match.")
        return match

    @property
    def lastInput(self) -> int:
        """The number of its last input whose effect is in `state`, or 0."""
        self._catchUp()
        return self._stayIn().lastInput

    def stateOf(self, room: int) -> Any:
        """Its view of the room with that id."""
        self._catchUp()
        return self._rooms[room].view

    def _catchUp(self) -> None:
        # The loop is running already when this is called from the condition of `runUntil`.
        if not self.server.loop.is_running():
            self.server.advance(0)

    def messages(self, name: str) -> list[Any]:
        """The data of each extension message of that name so far."""
        return [each["data"] for each in self.received if each.get("msg") == name]

    def events(self, name: str) -> list[Any]:
        """The data of each core event of that name so far."""
        return [each["data"] for each in self.received if each.get("event") == name]

    def clear(self) -> None:
        """Empties `received`, and so `messages` and `events`."""
        self.received.clear()

    def send(self, op: str, data: Any = None, **envelope: Any) -> Pending:
        """Like `request`, without running the server, so that several can be under way at once."""
        if not self.server.loop.is_running():
            self.server.beforeStep()
        self._lastId += 1
        if op == "call":
            self.callIds.append(self._lastId)
            if (self.latency or self.jitter) and (time := self._stayIn(envelope.get("room")).time) is not None:
                envelope.setdefault("seenAt", time)
        pending = Pending(self, self._lastId)
        self._pending[pending.id] = pending
        self.sendFrame(msgspec.json.encode({"id": pending.id, "op": op, "data": data, **envelope}))
        return pending

    def sendFrame(self, frame: bytes) -> None:
        """Sends raw bytes, without running the server."""
        self._link.send(frame)

    def request(self, op: str, data: Any = None, **envelope: Any) -> Any:
        """Makes any request of the protocol. `envelope` holds the keys beside `op`: `cmd`, `room` and `ext`."""
        return self.send(op, data, **envelope).result()

    def login(self, nick: str = "", zone: str | None = None, **credentials: str) -> Json:
        """Logs in, and gives the user. `credentials` are `password`, `token` and `guestToken`."""
        self.request("login", {"zone": zone or self.server.zone().name, "nick": nick, **credentials})
        return self.user

    def registerGuest(self, password: str = "password") -> Json:
        """Makes an account of this guest, who stays where they are, and gives the user."""
        answer = self.request("registerGuest", {"password": password})
        self.user, self.token, self.guestToken = answer["user"], answer["token"], None
        return self.user

    def logout(self) -> None:
        """Logs out, and stays connected."""
        self.request("logout")

    def joinMe(self) -> None:
        """Asks for a room of the zone's choosing."""
        self.request("joinMe")

    def joinRoom(self, room: int | str | None = None, **options: Any) -> Any:
        """Joins the room with that name or id, or with `code=` an unlisted one. Gives its description."""
        return self.request("joinRoom", {"room": room, **options})

    def setDisplayName(self, displayName: str | None) -> None:
        """Sets the name that it goes by in the room last joined."""
        self.request("setDisplayName", {"displayName": displayName})

    def getMyRooms(self) -> list[Json]:
        """Gives the first page of the rooms in which it has a seat."""
        return list(self.request("getMyRooms")["rooms"])

    def leaveRoom(self, room: int | str | None = None) -> None:
        """Leaves that room, or the one last joined."""
        self.request("leaveRoom", {"room": room})

    def quickJoin(self, game: str, **options: Any) -> Any:
        """Joins an open room of that game, or a new one. Gives its description."""
        return self.request("quickJoin", {"game": game, **options})

    def createGame(self, game: str, **options: Any) -> Any:
        """Makes a room of that game and joins it. Gives its description, with the `code` of an unlisted one."""
        return self.request("createGame", {"game": game, **options})

    def getGames(self, game: str, **options: Any) -> list[Json]:
        """Gives the listed rooms of that game."""
        return list(self.request("getGames", {"game": game, **options})["games"])

    def enterQueue(self, game: str) -> None:
        """Waits for a match of that game."""
        self.request("enterQueue", {"game": game})

    def getParty(self) -> Any:
        """Gives its party, or None."""
        return self.request("getParty")

    def inviteToParty(self, name: str) -> Any:
        """Invites the user of that name."""
        return self.request("inviteToParty", {"name": name})

    def answerPartyInvitation(self, id: str, accept: bool) -> Any:
        """Accepts or declines the invitation with that id."""
        return self.request("answerPartyInvitation", {"id": id, "accept": accept})

    def leaveParty(self) -> None:
        """Leaves its party."""
        self.request("leaveParty")

    def kickFromParty(self, name: str) -> None:
        """As the leader, puts out the member of that name."""
        self.request("kickFromParty", {"name": name})

    def setReady(self, isReady: bool = True) -> None:
        """Says whether it is ready for the match."""
        self.request("setReady", {"isReady": isReady})

    def startMatch(self) -> None:
        """As the host, starts the match."""
        self.request("startMatch")

    def rematch(self) -> None:
        """Asks for another match in the same room."""
        self.request("rematch")

    def publicMessage(self, text: str) -> None:
        """Chats in the room last joined."""
        self.request("publicMessage", {"text": text})

    def privateMessage(self, to: str, text: str) -> None:
        """Writes to the user of that name."""
        self.request("privateMessage", {"to": to, "text": text})

    def call(self, command: str, /, **arguments: Any) -> Any:
        """Calls a command, with its arguments as keywords, and gives the answer."""
        return self.request("call", arguments, cmd=command)

    def fetch(self, path: str, method: str = "GET", **options: Any) -> HttpResponse:
        """Asks a route of its zone, as its user. The options are those of the server's `fetch`."""
        access = self.request("getRouteToken")
        headers = {"authorization": f"Bearer {access['token']}", **options.pop("headers", {})}
        url = f"/{quote(access['zone'])}/{path}"
        return self.server.fetch(url, method, **{"address": self.address, **options}, headers=headers)

    def input(self, command: str, /, **arguments: Any) -> int:
        """Sends a tick input to the room last joined, without running the server, and gives its number.

        An unknown name or wrong arguments go to `server.errors`, and so fail the test. A `Refusal` from the handler
        comes to `received` as an error whose `re` is None.
        """
        number = self._lastNumber = self._lastNumber + 1
        self._inputs[self.send("call", arguments, cmd=command, number=number).id] = command
        return number

    def close(self) -> None:
        """Closes the connection on purpose, and so leaves."""
        self._link.hangUp(isFinal=True)
        self.server.advance(0)

    def drop(self) -> None:
        """Loses the connection, and so is away. Requests that have been sent still arrive, but their answers don't."""
        self.cut()
        self.server.advance(0)

    def cut(self) -> None:
        self._link.hangUp()

    def resume(self) -> Json:
        """Comes back on a new connection, and gives the server's answer. Raises `Refusal` if the session has ended."""
        old, self._link = self._link, self._connect()
        old.hangUp()
        seen = self._seen
        try:
            answer: Json = self.request("resume", {"resumeToken": self.resumeToken, "seen": seen})
        except Refusal:
            self._seen = seen
            raise
        return answer

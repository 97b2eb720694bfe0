"""HTTP long polling: one connection made of many requests, any of which may be lost or repeated."""

import re
from base64 import urlsafe_b64encode
from typing import Any

from twisted.web.resource import Resource
from twisted.web.server import NOT_DONE_YET

from ..core.limits.buffers import SMALL
from ..core.messages.notices import Notice
from ..interfaces import IWireProtocol
from .connection import Connection, ConnectionManager, Receiver
from .formats import WireFormat
from .websocket import DELIBERATE

_HEAD = re.compile(rb"([\w-]{32}) (\d{1,15})\r?")
_LOST = b"closed 1006\n"
# A tiny request must not fetch the same backlog without end.
_MAX_REPEATS = 20
# Seconds. Until then, what is unconfirmed is as a rule one broadcast that a whole class is fetching.
_COUNTED_AFTER = 1
# About a second of a game's updates, which is more than one poll takes to come back.
_FEW_MESSAGES = 30


class PollingFormat(WireFormat):
    def frame(self, notice: Notice) -> bytes:
        return self._encode(notice) + b"\n"


class WaitingRequest:
    """A place for one HTTP request that is waiting for its response."""

    def __init__(self) -> None:
        self.request: Any = None

    def hold(self, request: Any) -> None:
        self.request = request
        request.notifyFinish().addErrback(lambda _: self._abandoned(request))

    def _abandoned(self, request: Any) -> None:
        if self.request is request:
            self.request = None

    def respond(self, status: int, body: bytes = b"") -> None:
        request, self.request = self.request, None
        if request is not None:
            request.write(respond(request, status, body))
            request.finish()


class PollingConnection(Connection[bytes]):
    listener: Receiver

    def __init__(self, manager: ConnectionManager, format: PollingFormat, address: str, id: bytes) -> None:
        self.format, self._decode = format.format, format.decode
        self._id = id
        self._sends = self._repeats = 0
        self._sending, self._receiving = WaitingRequest(), WaitingRequest()
        self._unconfirmed: list[bytes] = []
        self._unconfirmedBytes = self._confirmed = 0
        self._pingedAt: int | None = None
        self._status = b"open\n"
        self._isFlushDue = self._isCountDue = self._isBehind = False
        self.write = self._write
        super().__init__(manager, None, address)

    def send(self, request: Any, number: int, lines: bytes) -> None:
        """A send is answered once its messages have been taken, which is what holds a fast client back."""
        isRepeat = number == self._sends
        if not isRepeat and (number != self._sends + 1 or self._throttle is not None):
            request.write(respond(request, 409, b"Sends are numbered from 1, and each waits for the one before.\n"))
            request.finish()
            return
        self._sending.respond(503)
        self._sending.hold(request)
        self._sends = number
        if self._throttle is None:
            self.unitsReceived([] if isRepeat or not lines else lines.removesuffix(b"\n").split(b"\n"))

    def handle(self, unit: bytes) -> int:
        self.listener.receive(*self._decode(unit), len(unit))
        return len(unit)

    def caughtUp(self) -> None:
        self._sending.respond(204)

    def receive(self, request: Any, seen: int) -> None:
        count = seen - self._confirmed
        if not 0 <= count <= len(self._unconfirmed):
            request.write(respond(request, 409, b"That is not a number of messages that you can have seen.\n"))
            request.finish()
            return
        self._repeats = self._repeats + 1 if self._unconfirmed and not count else 0
        if self._repeats > _MAX_REPEATS:
            self._receiving.respond(410, _LOST)
            self._receiving.hold(request)
            self.abort()
            return
        self._unconfirmedBytes -= sum(map(len, self._unconfirmed[:count]))
        del self._unconfirmed[:count]
        self._confirmed, self._silentBeats = seen, 0
        self.reportBuffers()
        if self._pingedAt is not None and seen >= self._pingedAt:
            self._pingedAt = None
            self.listener.ponged()
        self._receiving.respond(200, self._status)
        self._receiving.hold(request)
        if self._unconfirmed or not self.isOpen:
            self._deliver()

    def isBehind(self) -> bool:
        return len(self._unconfirmed) > _FEW_MESSAGES

    def leave(self, code: int) -> None:
        self.listener.connectionLost(isFinal=code in DELIBERATE)
        self.abort()

    def _write(self, frame: bytes) -> None:
        self._manager.flusher.messages += 1
        self._unconfirmed.append(frame)
        self._unconfirmedBytes += len(frame)
        if not self._isFlushDue:
            self._isFlushDue = True
            self._manager.flusher.add(self)

    def flush(self) -> None:
        self._isFlushDue = False
        if self._unconfirmedBytes > self._manager.limits.maxOutputBytes:
            self._manager.flusher.noteOverflow(self._unconfirmedBytes)
            self.abort()
        elif self._unconfirmed:
            if self._unconfirmedBytes >= SMALL and not self._isCountDue:
                self._isCountDue = True
                self._manager.loop.call_later(_COUNTED_AFTER, self._count, self._confirmed + len(self._unconfirmed))
            self._deliver()

    def _count(self, sent: int) -> None:
        self._isCountDue, self._isBehind = False, self._confirmed < sent
        self.reportBuffers()
        if not self._isBehind:
            self.flush()

    def unsentBytes(self) -> int:
        return self._unconfirmedBytes if self._isBehind else 0

    def _deliver(self) -> None:
        if self._receiving.request is not None:
            self._receiving.respond(200, self._status + b"".join(self._unconfirmed))

    def ping(self) -> None:
        """The next poll is the pong. This also keeps proxies from giving up on one that has waited long."""
        self._pingedAt = self._confirmed + len(self._unconfirmed)
        self._deliver()

    def finish(self, stopping: bool) -> None:
        self._status = b"closed 1012\n" if stopping else b"closed 1000\n"
        self._sending.respond(204)
        self._deliver()

    def abort(self) -> None:
        self._manager.pollers.pop(self._id, None)
        self._unconfirmed, self._unconfirmedBytes = [], 0
        self._sending.respond(410, _LOST)
        self._receiving.respond(410, _LOST)
        self.connectionLost()


class PollingResource(Resource):
    isLeaf = True

    def __init__(self, manager: ConnectionManager, wire: IWireProtocol) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._manager = manager
        self._format = PollingFormat(wire)

    def render(self, request: Any) -> bytes | int:
        if request.method != b"POST":
            request.setHeader("allow", "POST")
            request.setHeader("access-control-allow-headers", "content-type")
            return respond(request, 204 if request.method == b"OPTIONS" else 405)
        verb = b"/".join(request.postpath[1:])
        if verb == b"open":
            return self._open(request)
        if verb == b"leave":
            self._manager.endSession(request.content.getvalue().decode(errors="replace").strip())
            return respond(request, 204)
        if verb not in (b"send", b"receive", b"close"):
            return respond(request, 404, b"Choose from: open, send, receive, close, leave.\n")
        head, _, rest = request.content.getvalue().partition(b"\n")
        if (match := _HEAD.fullmatch(head)) is None:
            return respond(request, 400, b"The first line must be the connection's id, a space and a number.\n")
        if rest.startswith(b"\n") or b"\n\n" in rest:
            return respond(request, 400, b"No line may be empty.\n")
        connection, number = self._manager.pollers.get(match[1]), int(match[2])
        if not isinstance(connection, PollingConnection):
            return respond(request, 410, _LOST)
        if verb == b"receive":
            connection.receive(request, number)
        elif not connection.isOpen:
            return respond(request, 204)
        elif verb == b"send":
            connection.send(request, number, rest)
        else:
            connection.endAfterInput(lambda: connection.leave(number))
            return respond(request, 204)
        return NOT_DONE_YET

    def _open(self, request: Any) -> bytes:
        manager = self._manager
        if (refusal := request.connectRefusal(isPoller=True)) is not None:
            return respond(request, *refusal)
        id, address = urlsafe_b64encode(manager.world.entropy(24)), request.address
        manager.pollers[id] = PollingConnection(manager, self._format, address, id)
        return respond(request, 200, id + b"\n")


def respond(request: Any, status: int, body: bytes = b"") -> bytes:
    request.setResponseCode(status)
    request.setHeader("content-type", "text/plain; charset=utf-8")
    request.setHeader("cache-control", "no-store")
    # The origin is checked when a connection opens. No cookie plays a part.
    request.setHeader("access-control-allow-origin", "*")
    if status != 204:
        request.setHeader("content-length", str(len(body)))
    return body

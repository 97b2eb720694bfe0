"""Numbers requests, counts messages, and replaces a transport that has dropped. It knows nothing of rooms."""

import asyncio
import math
from collections.abc import Callable
from typing import Any

import attrs
import msgspec

from reynard.client.dialing import Dialer
from reynard.client.outbox import Outbox, Request
from reynard.client.reconnecting import Cluster, ReconnectAttempts, pauseBefore
from reynard.client.shapes import User
from reynard.client.transport import Dropped, Message, Transport
from reynard.core.refusal import Refusal

LOGIN_OPS = ("login", "register")

_RESUME_ID = 0
_MAX_HOPS = 4
_RECONNECT_TIMEOUT = 120
_LOGIN_RESTARTS = 4
_MAX_QUEUED_REPORTS = 100
_TEMPORARY_ERRORS = {"busy", "internalError", "storeUnavailable", "unavailable"}


@attrs.frozen
class ReconnectOptions:
    reconnect: bool
    reconnectTimeout: float | None
    maxQueuedRequests: int


class Resumed(msgspec.Struct, frozen=True):
    resumeToken: str
    lastRequest: int
    reset: bool
    user: User
    rooms: list[int]
    cluster: Cluster | None = None


class Transferred(Dropped):
    """The node has sent the client on to another."""

    def __init__(self, url: str) -> None:
        super().__init__(Refusal("connectionLost", f"Could not follow the session to {url}."))
        self.url = url


@attrs.frozen
class _Ticket:
    """Lets the session resume on the node that it has been transferred to."""

    url: str
    token: str
    isLive: bool
    """Whether it came on a live connection, so that no message has been missed."""


class Session:
    def __init__(self, transport: Transport, dialer: Dialer, reconnectOptions: ReconnectOptions) -> None:
        self.isLive = True
        self._transport = transport
        self._dialer = dialer
        self._reconnectOptions = reconnectOptions
        self._url = dialer.fullUrl
        self._cluster: Cluster | None = None
        self._token: str | None = None
        self._ticket: _Ticket | None = None
        self._seen: int | None = 0
        self._lastId = 0
        self._loginHops = self._loginRestarts = 0
        self._outbox = Outbox(reconnectOptions.maxQueuedRequests)
        self._disconnectReason: Refusal | None = None
        self._closeReason: Refusal | None = None
        self._flushing: asyncio.Task[None] | None = None

    @property
    def url(self) -> str:
        """That of the node which it is on."""
        return self._url

    async def request(self, message: Message, onOk: Callable[[Any], None] | None = None) -> Any:
        """Gives the answer. `onOk` gets it first, and even if the caller has stopped waiting."""
        return await self._ask(message, onOk)

    async def getTime(self) -> float:
        """Not through `request`, which is for what the program asks, and which a load test counts."""
        return float(await self._ask({"op": "getTime"}))

    async def _ask(self, message: Message, onOk: Callable[[Any], None] | None = None) -> Any:
        self._checkCanQueue()
        request = self.enqueue(message)
        request.onOk = onOk
        request.waiter = waiter = asyncio.get_running_loop().create_future()
        try:
            await self.flush()
            return await waiter
        except asyncio.CancelledError:
            waiter.cancel()
            if request in self._outbox.queue:
                self._outbox.queue.remove(request)
            raise

    async def send(self, message: Message, packed: bytes | None = None) -> None:
        self._checkCanQueue()
        # The packed form is used only if it goes out at once, since the layouts may change while it waits.
        # Behind an unanswered request, so may the default room or the node.
        mayBeMisrouted = self._outbox.written and ("room" not in message or self._cluster)
        if not self.canWrite or self._outbox.queue or mayBeMisrouted:
            packed = None
        self._outbox.queue.append(Request(None, message["op"], packed or self._transport.encode(message)))
        await self.flush()

    def report(self, message: Message) -> None:
        """Sends what a later report makes good: not at all without a connection, and without waiting for the socket."""
        if self.canWrite and len(self._outbox.queue) < _MAX_QUEUED_REPORTS:
            self._outbox.queue.append(Request(None, message["op"], self._transport.encode(message)))
            if self._flushing is None or self._flushing.done():
                self._flushing = asyncio.create_task(self.flush())

    def enqueue(self, message: Message) -> Request:
        """Gives a request its id and its place. The next `flush` sends it."""
        self._lastId += 1
        request = Request(self._lastId, message["op"], self._transport.encode({"id": self._lastId, **message}))
        self._outbox.queue.append(request)
        return request

    async def flush(self) -> None:
        while self._outbox.queue and self.canWrite:
            await self._transport.send(self._outbox.takeFrame())

    async def receive(self) -> Message:
        """The next message. Raises `Dropped` when it is time to `recover`, and a `Refusal` at the end."""
        try:
            message = await self._transport.receive()
        except Dropped as drop:
            self.isLive = False
            if drop.isFinal or self._token is None or self._closeReason or not self._reconnectOptions.reconnect:
                raise self._disconnectReason or drop.reason from None
            raise
        event = message.get("event")
        if event == "transfer":
            url = self._beginTransfer(message["data"])
            raise self._closeReason or Transferred(url)
        self._seen = (self._seen or 0) + 1
        if event in ("loggedOut", "disconnected"):
            self._token = None
        if event == "cluster":
            self._noteCluster(msgspec.convert(message["data"], Cluster))
        if event == "disconnected":
            self._disconnectReason = Refusal(message["data"]["code"], message["data"]["message"])
        if request := self._outbox.written.get(message.get("re", -1)):
            self._handleAnswer(request, message)
            self._outbox.forget(message["re"])
        return message

    async def recover(self, drop: Dropped, onAway: Callable[[], None], longestWait: float) -> Resumed | None:
        """Tries until the session has a connection again, or raises a `Refusal` that says why it never will.

        A transfer that goes well does not call `onAway`. One before the login has nothing to resume, and gives None.
        """
        urls, lease = (self._cluster.urls, self._cluster.lease) if self._cluster else ([], math.inf)
        first = drop.url if isinstance(drop, Transferred) else self._url
        attempts = ReconnectAttempts([first, *urls, self._dialer.fullUrl], lease, self._dialer.options.connectTimeout)
        if isinstance(drop, Transferred):
            if self._token is None:
                await self._passLoginOn(drop.url)
                return None
            if resumed := await self._resumeVia(drop.url, attempts, self._dialer.options.connectTimeout):
                return resumed
            if not self._reconnectOptions.reconnect:
                raise drop.reason
        elif self._transport.fellSilent:
            attempts.noteSilence(self._url)
        onAway()
        now, timeout = asyncio.get_running_loop().time, self._reconnectOptions.reconnectTimeout
        timeout = max(_RECONNECT_TIMEOUT, longestWait) if timeout is None else timeout
        deadline = now() + timeout
        while True:
            await asyncio.sleep(min(attempts.pause(), deadline - now()))
            for url in attempts.round():
                if resumed := await self._resumeVia(url, attempts, attempts.timeout):
                    return resumed
            if now() >= deadline:
                raise Refusal("reconnectTimeout", f"The server was out of reach for {timeout:g} s.")

    def end(self, refusal: Refusal) -> None:
        """Fails every request, now and later."""
        self._closeReason = refusal
        self._outbox.failAll(refusal.code, refusal.message)

    async def close(self) -> None:
        await self._transport.close()

    @property
    def canWrite(self) -> bool:
        return self.isLive and self._transport.isOpen

    def _checkCanQueue(self) -> None:
        if self._closeReason:
            raise Refusal(self._closeReason.code, self._closeReason.message)
        if not self.canWrite and len(self._outbox.queue) >= self._reconnectOptions.maxQueuedRequests:
            raise Refusal("busy", "Too many requests are waiting for the connection.")

    def _handleAnswer(self, request: Request, answer: Message) -> None:
        if request.op in LOGIN_OPS:
            self._loginHops = self._loginRestarts = 0
        if error := answer.get("error"):
            request.refuse(error["code"], error["message"])
            return
        if request.op in LOGIN_OPS:
            self._token, self._seen = answer["ok"].get("resumeToken"), 1
            self._noteCluster(msgspec.convert(answer["ok"].get("cluster"), Cluster | None))
        request.accept(answer.get("ok"))

    def _noteCluster(self, cluster: Cluster | None) -> None:
        self._cluster = cluster
        if cluster:
            # A frozen node is then given up before its rooms have been adopted.
            self._transport.startHeartbeat(min(0.4 * cluster.lease, self._dialer.options.heartbeatInterval))

    def _beginTransfer(self, transfer: Message) -> str:
        url: str = transfer["url"]
        ticket = transfer.get("ticket")
        if ticket and not (self._ticket and self._ticket.token == ticket):
            # The count of messages seen holds only for the old node.
            self._ticket, self._seen = _Ticket(url, ticket, self.isLive), None
        self.isLive = False
        self._transport.abort()
        return url

    async def _passLoginOn(self, url: str) -> None:
        self._loginHops += 1
        target = url
        while self._loginHops > _MAX_HOPS or not await self._tryConnect(target):
            if self._loginRestarts == _LOGIN_RESTARTS:
                raise Refusal("connectionFailed", f"No node took the login. It was last passed on to {url}.")
            self._loginHops, self._loginRestarts, target = 0, self._loginRestarts + 1, self._dialer.fullUrl
            await asyncio.sleep(pauseBefore(self._loginRestarts))
        self._outbox.rewind(0, withFollowers=True)
        self.isLive = True

    async def _tryConnect(self, url: str) -> bool:
        try:
            self._transport, self._url = await self._dialer.open(url), url
        except Refusal:
            return False
        return True

    async def _resumeVia(self, url: str, attempts: ReconnectAttempts, timeout: float) -> Resumed | None:
        """Tries to resume at that URL, and follows any transfers from there."""
        for _ in range(1 + _MAX_HOPS):
            ticket = self._ticket if self._ticket and self._ticket.url == url else None
            try:
                async with asyncio.timeout(timeout):
                    answer = await self._sendResume(url, ticket)
            except (Refusal, Dropped, TimeoutError) as failure:
                self._transport.abort()
                if isinstance(failure, Dropped) and failure.isFinal:
                    raise failure.reason from None
                if isinstance(failure, TimeoutError):
                    attempts.noteSilence(url)
                break
            if "ok" in answer:
                return self._applyResume(msgspec.convert(answer["ok"], Resumed), ticket)
            if answer.get("event") == "transfer":
                if (url := self._beginTransfer(answer["data"])) in attempts.failed:
                    break
                continue
            self._transport.abort()
            error = answer["data"] if answer.get("event") == "disconnected" else answer["error"]
            if error["code"] == "unavailable":
                attempts.noteAdoption()
            elif error["code"] == "noSession" and ticket and ticket.isLive:
                # The session may still be on the old node, so the next attempt uses its token.
                self._ticket = None
            elif error["code"] not in _TEMPORARY_ERRORS:
                raise Refusal(error["code"], error["message"])
            break
        attempts.failed.add(url)
        return None

    async def _sendResume(self, url: str, ticket: _Ticket | None) -> Message:
        token, seen = (ticket.token, 0 if ticket.isLive else None) if ticket else (self._token, self._seen)
        data = {"resumeToken": token} if seen is None else {"resumeToken": token, "seen": seen}
        self._transport, self._url = await self._dialer.open(url), url
        await self._transport.send(self._transport.encode({"id": _RESUME_ID, "op": "resume", "data": data}))
        return await self._transport.receive()

    def _applyResume(self, resumed: Resumed, ticket: _Ticket | None) -> Resumed:
        self._token, self._ticket = resumed.resumeToken, None
        self._seen = 1 if resumed.reset or ticket else (self._seen or 0) + 1
        self._lastId = max(self._lastId, resumed.lastRequest)
        self.isLive = True
        self._noteCluster(resumed.cluster)
        if resumed.reset:
            self._outbox.failWritten("outcomeUnknown", "The answer was lost. The request may have taken effect.")
        else:
            # Only a move that a request caused says exactly where the old node stopped.
            wasAskedFor = ticket is not None and resumed.lastRequest in self._outbox.written
            self._outbox.rewind(resumed.lastRequest, withFollowers=wasAskedFor)
        return resumed

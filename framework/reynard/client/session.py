"""Numbers requests, counts messages, and replaces a transport that has dropped. It knows nothing of rooms."""

import asyncio
import random
from collections import deque
from collections.abc import Awaitable, Callable
from typing import Any

import attrs
import msgspec

from reynard.client.shapes import User
from reynard.client.transport import Dropped, Message, Transport
from reynard.core.refusal import Refusal

LOGIN_OPS = ("login", "register")

_RESUME_ID = 0
_FIRST_PAUSE = 0.25
_LONGEST_PAUSE = 5.0
_PASSING_TROUBLE = {"busy", "internalError", "storeUnavailable"}


@attrs.frozen
class Patience:
    connectTimeout: float
    reconnect: bool
    reconnectTimeout: float
    maxQueuedRequests: int


class Resumed(msgspec.Struct, frozen=True):
    resumeToken: str
    lastRequest: int
    reset: bool
    user: User
    rooms: list[int]


@attrs.define(eq=False)
class _Request:
    id: int | None
    op: str
    frame: bytes
    onOk: Callable[[Any], None] | None = None
    waiter: asyncio.Future[Any] | None = None

    @property
    def isAbandoned(self) -> bool:
        return self.waiter is not None and self.waiter.cancelled()

    def accept(self, ok: Any) -> None:
        if self.onOk:
            self.onOk(ok)
        if self.waiter and not self.waiter.done():
            self.waiter.set_result(ok)

    def refuse(self, code: str, message: str) -> None:
        if self.waiter and not self.waiter.done():
            self.waiter.set_exception(Refusal(code, message))


class Session:
    def __init__(self, transport: Transport, dial: Callable[[], Awaitable[Transport]], patience: Patience) -> None:
        self._transport = transport
        self._dial = dial
        self._patience = patience
        self._token: str | None = None
        self._seen = 0
        self._lastId = 0
        self._isLive = True
        # Requests that the server cannot have taken; and, by id, those that it may have taken and has not answered.
        self._queue: deque[_Request] = deque()
        self._written: dict[int, _Request] = {}
        self._farewell: Refusal | None = None
        self._ending: Refusal | None = None

    async def ask(self, message: Message, onOk: Callable[[Any], None] | None = None) -> Any:
        """Gives the answer. `onOk` gets it first, and even if the caller has stopped waiting."""
        self._requireRoom()
        request = self.enqueue(message)
        request.onOk = onOk
        request.waiter = waiter = asyncio.get_running_loop().create_future()
        try:
            await self.flush()
            return await waiter
        except asyncio.CancelledError:
            waiter.cancel()
            if request in self._queue:
                self._queue.remove(request)
            raise

    async def tell(self, message: Message, packed: bytes | None = None) -> None:
        self._requireRoom()
        # While it waits, the layouts may change; and behind an unanswered request, so may the default room.
        if not self._canWrite or self._queue or (self._written and "room" not in message):
            packed = None
        self._queue.append(_Request(None, message["op"], packed or self._transport.encode(message)))
        await self.flush()

    def enqueue(self, message: Message) -> _Request:
        """Gives a request its id and its place. The next `flush` sends it."""
        self._lastId += 1
        request = _Request(self._lastId, message["op"], self._transport.encode({"id": self._lastId, **message}))
        self._queue.append(request)
        return request

    async def flush(self) -> None:
        while self._queue and self._canWrite:
            request = self._queue.popleft()
            # One without an id is forgotten once written: nothing could tell whether to send it again.
            if request.id is not None:
                self._written[request.id] = request
            await self._transport.send(request.frame)

    async def receive(self) -> Message:
        """The next message. Raises `Dropped` when it is time to `resume`, and a `Refusal` at the end."""
        try:
            message = await self._transport.receive()
        except Dropped as drop:
            self._isLive = False
            if drop.isFinal or self._token is None or self._ending or not self._patience.reconnect:
                raise self._farewell or drop.reason from None
            raise
        self._seen += 1
        event = message.get("event")
        if event in ("loggedOut", "disconnected"):
            self._token = None
        if event == "disconnected":
            self._farewell = Refusal(message["data"]["code"], message["data"]["message"])
        if request := self._written.get(message.get("re", -1)):
            self._settle(request, message)
            del self._written[message["re"]]
        return message

    async def resume(self) -> Resumed:
        """Tries until the session has a connection again, or raises a `Refusal` that says why it never will."""
        now, timeout = asyncio.get_running_loop().time, self._patience.reconnectTimeout
        deadline = now() + timeout
        pause = _FIRST_PAUSE
        while True:
            # The jitter spreads out the crowd that a restart has dropped all at once.
            await asyncio.sleep(min(pause * random.uniform(0.25, 1), deadline - now()))
            if resumed := await self._attempt():
                self._catchUp(resumed)
                return resumed
            if now() >= deadline:
                raise Refusal("reconnectTimeout", f"The server was out of reach for {timeout:g} s.")
            pause = min(pause * 2, _LONGEST_PAUSE)

    def end(self, refusal: Refusal) -> None:
        """Fails every request, now and later."""
        self._ending = refusal
        for request in (*self._written.values(), *self._queue):
            request.refuse(refusal.code, refusal.message)
        self._written.clear()
        self._queue.clear()

    async def close(self) -> None:
        await self._transport.close()

    @property
    def _canWrite(self) -> bool:
        return self._isLive and self._transport.isOpen

    def _requireRoom(self) -> None:
        if self._ending:
            raise Refusal(self._ending.code, self._ending.message)
        if not self._canWrite and len(self._queue) >= self._patience.maxQueuedRequests:
            raise Refusal("busy", "Too many requests are waiting for the connection.")

    def _settle(self, request: _Request, answer: Message) -> None:
        if error := answer.get("error"):
            request.refuse(error["code"], error["message"])
            return
        if request.op in LOGIN_OPS:
            self._token, self._seen = answer["ok"].get("resumeToken"), 1
        request.accept(answer.get("ok"))

    async def _attempt(self) -> Resumed | None:
        request = {"id": _RESUME_ID, "op": "resume", "data": {"resumeToken": self._token, "seen": self._seen}}
        try:
            async with asyncio.timeout(self._patience.connectTimeout):
                self._transport = await self._dial()
                await self._transport.send(self._transport.encode(request))
                answer = await self._transport.receive()
        except (Refusal, Dropped, TimeoutError) as failure:
            self._transport.abort()
            if isinstance(failure, Dropped) and failure.isFinal:
                raise failure.reason from None
            return None
        if "ok" in answer:
            return msgspec.convert(answer["ok"], Resumed)
        self._transport.abort()
        error = answer["data"] if answer.get("event") == "disconnected" else answer["error"]
        if error["code"] in _PASSING_TROUBLE:
            return None
        raise Refusal(error["code"], error["message"])

    def _catchUp(self, resumed: Resumed) -> None:
        self._token = resumed.resumeToken
        self._seen = 1 if resumed.reset else self._seen + 1
        self._lastId = max(self._lastId, resumed.lastRequest)
        self._isLive = True
        if resumed.reset:
            for request in self._written.values():
                request.refuse("outcomeUnknown", "The answer was lost. The request may have taken effect.")
            self._written.clear()
        else:
            untaken = [self._written.pop(id) for id in list(self._written) if id > resumed.lastRequest]
            self._queue.extendleft(request for request in reversed(untaken) if not request.isAbandoned)

"""Calls of methods on other nodes. However often or late a call arrives, it runs at most once."""

import asyncio
import functools
import inspect
import typing
from collections import deque
from collections.abc import Awaitable, Callable
from types import GenericAlias
from typing import Any, ParamSpec, TypeVar, overload

import msgspec

from ...core.data.codec import encode
from ...core.refusal import Refusal
from ...features.nodes import remote as remote
from ...runtime.services import Runtime
from ...runtime.vetoes import refusalOf
from ..errors import NoAnswer, unavailable
from .channels import Channels

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

EVERYBODY = "all"
_ATTEMPTS = 3


class Call(msgspec.Struct, tag=True):
    sender: str
    address: str
    arguments: bytes
    serial: int = 0
    """0 if no answer is wanted."""
    deadline: float = 0


class Reply(msgspec.Struct, tag=True):
    serial: int
    result: bytes = b""
    refusal: tuple[str, str] | None = None


_decode = msgspec.msgpack.Decoder(Call | Reply).decode


@functools.cache
def _typesOf(function: Callable[..., Any]) -> tuple[Any, Any]:
    hints = typing.get_type_hints(function)
    result = hints.pop("return")
    return GenericAlias(tuple, tuple(hints.values())), result


def _pack(method: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bytes:
    """The other node takes every argument by position, so keywords and defaults are filled in here."""
    if kwargs or len(args) < len(_typesOf(method.__func__)[0].__args__):
        bound = inspect.signature(method).bind(*args, **kwargs)
        bound.apply_defaults()
        args = bound.args
    return encode(args)


class _Caller:
    """What a node remembers of another's calls."""

    def __init__(self) -> None:
        self.replies: dict[int, bytes | None] = {}
        self.arrivals: deque[tuple[float, int]] = deque()
        # A call with a serial up to this one has run already, or its caller has given up.
        self.forgotten = 0

    def forgetUpTo(self, time: float) -> None:
        while self.arrivals and self.arrivals[0][0] < time:
            serial = self.arrivals.popleft()[1]
            self.forgotten = max(self.forgotten, serial)
            del self.replies[serial]


class Messenger:
    def __init__(
        self,
        runtime: Runtime,
        channels: Channels,
        node: str,
        timeout: float,
        now: Callable[[], float],
        mayAnswer: Callable[[str], bool],
    ) -> None:
        """`now` is a clock on which all nodes agree."""
        self.node = node
        self._runtime = runtime
        self._channels = channels
        self._timeout = timeout
        self._now = now
        self._mayAnswer = mayAnswer
        self._methods: dict[str, Any] = {}
        self._addresses: dict[Any, str] = {}
        self._serial = 0
        self._waiting: dict[int, asyncio.Future[Reply]] = {}
        self._callers: dict[str, _Caller] = {}
        self.subscriptions = [channels.subscribe(name, self._heard) for name in (EVERYBODY, f"node:{node}")]

    def serve(self, owner: object, scope: str = "") -> None:
        """Offers the `remote` methods of `owner`, in place of those of an earlier one of its class and scope."""
        for name, function in inspect.getmembers(type(owner), inspect.isfunction):
            if "remoteName" in vars(function):
                address = f"{scope}/{vars(function)['remoteName']}"
                self._addresses.pop(self._methods.get(address), None)
                self._methods[address] = getattr(owner, name)
                self._addresses[self._methods[address]] = address

    def tell(
        self, node: str, method: Callable[Arguments, object], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> None:
        """Without an answer, and so lost if Redis is down. `EVERYBODY` stands for all other nodes."""
        if (address := self._addresses.get(method)) is not None:
            channel = EVERYBODY if node == EVERYBODY else f"node:{node}"
            self._channels.publish(channel, encode(Call(self.node, address, _pack(method, args, kwargs))))

    @overload
    async def ask(
        self,
        node: str,
        method: Callable[Arguments, Awaitable[Result]],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result: ...

    @overload
    async def ask(
        self, node: str, method: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result: ...

    async def ask(self, node: str, method: Any, *args: Any, **kwargs: Any) -> Any:
        """Refuses as the method does, or with `NoAnswer`, after which it may or may not have run."""
        if node == self.node:
            result = method(*args, **kwargs)
            return await result if inspect.isawaitable(result) else result
        if method not in self._addresses or not self._mayAnswer(node):
            raise NoAnswer()
        serial = self._serial = self._serial + 1
        arguments = _pack(method, args, kwargs)
        message = encode(Call(self.node, self._addresses[method], arguments, serial, self._now() + self._timeout))
        answered = self._waiting[serial] = self._runtime.loop.create_future()
        try:
            # Redis drops what is published while its receiver is connecting again.
            for _ in range(_ATTEMPTS):
                self._channels.publish(f"node:{node}", message)
                if (await asyncio.wait([answered], timeout=self._timeout / _ATTEMPTS))[0]:
                    break
            else:
                raise NoAnswer()
        finally:
            del self._waiting[serial]
        reply = answered.result()
        if reply.refusal is not None:
            raise Refusal(*reply.refusal)
        return msgspec.msgpack.decode(reply.result, type=_typesOf(method.__func__)[1])

    def _heard(self, message: bytes) -> None:
        decoded = _decode(message)
        if isinstance(decoded, Reply):
            if decoded.serial in self._waiting and not self._waiting[decoded.serial].done():
                self._waiting[decoded.serial].set_result(decoded)
        elif decoded.serial:
            self._runOnce(decoded)
        elif decoded.sender != self.node:
            self._runtime.startTask(self._reply(decoded, self._run(decoded)))

    def forgetOldCalls(self) -> None:
        """A repeat of one of them is past its deadline, so nothing need be kept of a node that has stopped calling."""
        for node, caller in list(self._callers.items()):
            caller.forgetUpTo(self._runtime.loop.time() - 2 * self._timeout)
            if not caller.arrivals:
                del self._callers[node]

    def _runOnce(self, call: Call) -> None:
        caller, now = self._callers.setdefault(call.sender, _Caller()), self._runtime.loop.time()
        caller.forgetUpTo(now - 2 * self._timeout)
        if reply := caller.replies.get(call.serial):
            self._channels.publish(f"node:{call.sender}", reply)
        elif call.serial > caller.forgotten and call.serial not in caller.replies and self._now() < call.deadline:
            caller.replies[call.serial] = None
            caller.arrivals.append((now, call.serial))
            self._runtime.startTask(self._reply(call, self._run(call)))

    async def _run(self, call: Call) -> Any:
        if self._runtime.isStopping or call.address not in self._methods:
            raise unavailable()
        method = self._methods[call.address]
        result = method(*msgspec.msgpack.decode(call.arguments, type=_typesOf(method.__func__)[0]))
        return await result if inspect.isawaitable(result) else result

    async def _reply(self, call: Call, pending: Awaitable[Any]) -> None:
        try:
            reply = Reply(call.serial, encode(await pending))
        except Exception as error:
            refusal = refusalOf(error, self._runtime)
            reply = Reply(call.serial, refusal=(refusal.code, refusal.message))
        replies = self._callers[call.sender].replies if call.sender in self._callers else {}
        if call.serial in replies:
            message = replies[call.serial] = encode(reply)
            self._channels.publish(f"node:{call.sender}", message)

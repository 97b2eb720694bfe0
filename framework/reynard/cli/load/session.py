"""A client's session that times its requests and counts its messages, so that a scenario need not."""

import asyncio
import time
from collections.abc import Callable
from typing import Any, Self

import attrs

from ...client.dialing import Dialer
from ...client.session import ReconnectOptions, Session
from ...client.transport import Message, TransportOptions
from ...core.refusal import Refusal
from .tally import Tally


@attrs.frozen
class Plan:
    """The options of `reynard load`."""

    url: str
    clients: int
    seconds: float
    ramp: float
    timeout: float
    expected: frozenset[str] = frozenset()
    """The codes of refusals that are part of the game."""
    dialer: Dialer = attrs.field(
        init=False, eq=False, default=attrs.Factory(lambda self: Dialer(self.url, TransportOptions(self.timeout)), True)
    )


class CountedRefusal(Refusal):
    """A refusal that has been counted as an error already."""


class MeasuredSession(Session):
    plan: Plan
    tally: Tally
    isOver: Callable[[], bool]
    lastRequestAt: float | None = None

    @classmethod
    async def open(cls, plan: Plan, tally: Tally, isOver: Callable[[], bool]) -> Self:
        began = time.perf_counter()
        # No reconnecting: a dropped connection is a result. A cluster's transfers are still followed.
        session = cls(await plan.dialer.open(plan.url), plan.dialer, ReconnectOptions(False, 0, 500))
        tally.timed("connect", time.perf_counter() - began)
        session.plan, session.tally, session.isOver = plan, tally, isOver
        return session

    async def request(self, message: Message, onOk: Callable[[Any], None] | None = None) -> Any:
        await self._begin()
        name = f"call {message['cmd']}" if "cmd" in message else message["op"]
        began = time.perf_counter()
        self.tally.unanswered += 1
        try:
            async with asyncio.timeout(self.plan.timeout):
                answer = await super().request(message, onOk)
        except TimeoutError:
            raise self._count(name, Refusal("timeout", f"No answer within {self.plan.timeout:g} s.")) from None
        except Refusal as refusal:
            # A lost connection is one error, however many requests it takes with it.
            if refusal.code == "connectionClosed":
                raise
            self._answered(name, began)
            raise refusal if refusal.code in self.plan.expected else self._count(name, refusal) from None
        finally:
            self.tally.unanswered -= 1
        self._answered(name, began)
        return answer

    async def send(self, message: Message, packed: bytes | None = None) -> None:
        await self._begin()
        await super().send(message, packed)
        self.tally.sends += 1
        # Writing seldom waits, so a loop of sends would keep every other client from running.
        await asyncio.sleep(0)

    async def receive(self) -> Message:
        message = await super().receive()
        if "re" not in message:
            # Over TCP, heartbeats and the goodbye come as messages.
            self.tally.received += message.get("event") != "heartbeat" and not self._closeReason
        elif message["re"] is None and (error := message.get("error")) and error["code"] not in self.plan.expected:
            self.tally.failed(error["code"], f"send: {error['message']}")
        return message

    def abort(self) -> None:
        self._transport.abort()

    async def _begin(self) -> None:
        if self.isOver():
            # Until the scenario is cancelled.
            await asyncio.Future()
        if self._closeReason:
            # Or a scenario that catches every refusal would spin without ever giving way.
            await asyncio.sleep(0)
        self.lastRequestAt = time.monotonic()

    def _answered(self, name: str, began: float) -> None:
        seconds = time.perf_counter() - began
        self.tally.timed(name, seconds)
        self.tally.all.add(seconds)

    def _count(self, name: str, refusal: Refusal) -> CountedRefusal:
        self.tally.failed(refusal.code, f"{name}: {refusal.message}")
        return CountedRefusal(refusal.code, refusal.message)

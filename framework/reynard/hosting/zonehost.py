"""Runs a zone extension. Its handlers run side by side, except that input waits while its code is being loaded."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from ..core.lanes import Lane
from ..core.refusal import Refusal
from .api import Api, ZoneApi
from .host import Host
from .inputs import CallInput, Done, HookInput, Input
from .plans import ExtensionPlan

if TYPE_CHECKING:
    from .hostedzone import HostedZone


class ZoneHost(Host):
    def __init__(self, zone: "HostedZone", name: str, plan: ExtensionPlan) -> None:
        super().__init__(zone, name, plan)
        self.isRunning = False
        """From a `start` that returned until `stop`."""
        self._waiting: list[tuple[Input, Done]] = []
        self._mayPass: Callable[[Input], bool] | None = _isCallFromZone

    def _makeApi(self) -> Api:
        return ZoneApi(self)

    def ask(self, input: Input, done: Done) -> None:
        if self._mayPass is not None and not self._mayPass(input):
            self._waiting.append((input, done))
        elif self.hasStopped:
            done(None, Refusal("unknownCommand", "That extension has been removed.") if input.hasAnswer else None)
        else:
            self.perform(input, done)

    def post(self, input: Input, done: Done) -> None:
        Lane(self.runtime.scheduler).push(partial(self.ask, input, done))

    def holdInput(self, exceptCalls: bool = False) -> None:
        """Other zone extensions can always call, since their own `start` and `stop` may need to."""
        self._mayPass = _isCall if exceptCalls else _isCallFromZone

    def admitInput(self) -> None:
        waiting, self._waiting, self._mayPass = self._waiting, [], None
        for input, done in waiting:
            self.post(input, done)

    async def start(self) -> Refusal | None:
        self.timers.beginStart()
        refusal = await self.runtime.waitFor(partial(self.perform, HookInput("start")))
        self.timers.endStart()
        self.isRunning = refusal is None
        return refusal

    async def stop(self) -> None:
        if self.isRunning:
            self.isRunning = False
            await self.runtime.waitFor(partial(self.perform, HookInput("stop")))


def _isCall(input: Input) -> bool:
    return isinstance(input, CallInput)


def _isCallFromZone(input: Input) -> bool:
    return isinstance(input, CallInput) and not input.isFromRoom

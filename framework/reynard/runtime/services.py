"""What all the zones of one server share."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from typing import Any

import attrs

from ..core.refusal import Refusal
from ..core.serialqueue import Scheduler
from ..core.world import World
from ..features.accounts.passwords import Cost, Passwords
from ..features.feature import FeatureZone
from ..interfaces import IStore
from ..replay.folder import RecordingFolder
from .inputs import Done, LoadedExtension
from .realtime.phases import TickPhases
from .timing import Meter


class Inspector:
    """Hooks through which the test kit checks every handler. A real server has this one, which does nothing."""

    watchesTurns = False
    """Without this, only `handlerFailed` is called. With it, each call of `view` is checked too."""

    def turnBegan(self, runner: LoadedExtension) -> None:
        pass

    def turnRefused(self, runner: LoadedExtension, name: str, refusal: Refusal) -> None:
        """In a room that does not roll back."""

    def inputBegan(self, runner: LoadedExtension) -> None:
        pass

    def inputRefused(self, runner: LoadedExtension, name: str, refusal: Refusal) -> None:
        """No room rolls one input of a tick back."""

    def handlerReturned(self, runner: LoadedExtension, name: str) -> None:
        """May raise, which fails the handler."""

    def handlerFailed(self, error: BaseException) -> None:
        pass


@attrs.define
class Runtime:
    world: World
    loop: asyncio.AbstractEventLoop
    inThread: Callable[[Callable[[], Any]], Awaitable[Any]]
    store: IStore
    recordingFolder: RecordingFolder | None
    inspector: Inspector = attrs.Factory(Inspector)
    passwordCost: Cost = attrs.Factory(Cost)
    passwords: Passwords = attrs.Factory(
        lambda self: Passwords(self.world, self.inThread, self.passwordCost), takes_self=True
    )
    zones: Mapping[str, FeatureZone] = attrs.Factory(dict)
    scheduler: Scheduler = attrs.Factory(lambda self: Scheduler(self.world.clock), takes_self=True)
    meter: Meter = attrs.Factory(lambda self: Meter(self.world), takes_self=True)
    tickPhases: TickPhases = attrs.Factory(TickPhases)
    isStopping: bool = False
    holdsLease: Callable[[], bool] = lambda: True
    """False while another node may have adopted this one's durable rooms."""
    # The loop holds its tasks only weakly.
    _tasks: "set[asyncio.Task[Any]]" = attrs.Factory(set)

    def startTask(self, coroutine: Coroutine[Any, Any, Any]) -> "asyncio.Task[Any]":
        task = self.loop.create_task(coroutine)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def waitFor(self, begin: Callable[[Done], None]) -> "asyncio.Future[Refusal | None]":
        """Makes a function that takes a `Done` awaitable. Gives the refusal, if there is one."""
        ended = self.loop.create_future()
        begin(lambda result, refusal: None if ended.cancelled() else ended.set_result(refusal))
        return ended

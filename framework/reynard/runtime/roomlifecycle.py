"""Loads and unloads a room's extension: at its creation, a restart, a reload, an idle spell and its end.

Each of these holds the room's lane, so no turn runs in the middle of one.
"""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from ..core.refusal import Refusal
from ..core.world import Cancellable
from ..durability.records import SavedRoom
from ..durability.repository import RETRY_SECONDS, keyOf
from ..durability.saver import keeperFor
from ..extension.base import Extension
from ..extension.errors import ExtensionError
from ..loading.migration import revive, successor
from ..loading.plans import ExtensionPlan
from ..replay.recorder import recorderFor
from .inputs import Done, EventInput, HookInput, Input, NoInput

if TYPE_CHECKING:
    from .roomrunner import RoomHost

# How long the timers of a room that cannot be loaded wait before they make it try again.
_REST_SECONDS = 30


class RoomLife:
    def __init__(self, host: "RoomHost") -> None:
        self._host = host
        self.key = keyOf(host.room)
        self.keepsRecord = False
        """Whether what is saved outlasts the room, as for one that has been taken out of the YAML."""
        self.isRunning = False
        self.isAsleep = False
        self.isStuck = False
        """Whether the lane is waiting for the store to give the room back."""
        self.lastUsed = 0.0
        # The events that came while the room could not be loaded.
        self._missed: list[Input] = []
        self._idleCheck: Cancellable | None = None

    def begin(self, extension: Extension[Any]) -> None:
        host = self._host
        host.install(host.plan, extension)
        self._showCode()
        # Without a Task, so that plain hooks have run by the time of the creator's next request.
        host.lane.push(partial(self._start, self._created))

    def _created(self, result: Any, refusal: Refusal | None) -> None:
        if refusal is not None:
            self._begun(None, refusal)
        else:
            self._keep()
            self._host.take(HookInput("created"), self._begun)

    def _begun(self, result: Any, refusal: Refusal | None) -> None:
        host = self._host
        if refusal is None:
            host.take(NoInput(), lambda result, refusal: host.lane.release())
            return
        host.log.error("%s could not start (%s), so the room is closed", host, refusal.code)
        host.breakdown = Refusal("internalError", "The room could not start.")
        host.zone.rooms.destroy(host.room)
        host.lane.release()

    def resume(self, saved: SavedRoom, extension: Extension[Any] | None) -> None:
        """Carries on from the store. Without `extension`, the room sleeps until it is needed."""
        host = self._host
        host.random.setstate((saved.randomKey, saved.randomDrawn))
        host.timers.restore(saved.timers, saved.lastTimerId)
        self._showCode()
        self.isAsleep = True
        if extension is not None:
            self._exclusively(partial(self._resume, extension))

    async def _resume(self, extension: Extension[Any]) -> None:
        try:
            await self._carryOn(extension)
        except ExtensionError as error:
            self._stayAsleep(error)

    def wake(self, input: Input, done: Done) -> None:
        """Loads the room for `input`, whose job holds the lane."""
        self._host.runtime.startTask(self._wake(input, done))

    async def _wake(self, input: Input, done: Done) -> None:
        host = self._host
        while self.isAsleep:
            try:
                saved = await host.zone.vault.read(self.key)
                await self._carryOn(revive(host.plan, saved.state, saved.shape, saved.timers))
            except ExtensionError as error:
                if type(input) is EventInput and not input.isRefusable:
                    self._missed.append(input)
                self._stayAsleep(error)
                done(None, Refusal("internalError", "The room could not be loaded."))
                return
            except Refusal as refusal:
                if input.isRefusable or host.runtime.isStopping:
                    done(None, refusal)
                    return
                self.isStuck = True
                await asyncio.sleep(RETRY_SECONDS)
                self.isStuck = False
        host.take(input, done)

    async def waitForStore(self) -> SavedRoom | None:
        """For a job that holds the lane. Gives the room's record."""
        self.isStuck = True
        try:
            return await self._host.zone.vault.findOnceWorking(self.key)
        finally:
            self.isStuck = False

    async def _carryOn(self, extension: Extension[Any]) -> None:
        self._host.install(self._host.plan, extension)
        if await self._host.runtime.waitFor(self._start) is not None:
            raise ExtensionError("its start failed")
        self.isAsleep = False
        await self._keepAndShow()
        host = self._host
        if host.keeper is None:
            host.zone.vault.delete(self.key)
        while self._missed:
            missed = self._missed.pop(0)
            host.unheard(missed, None, await host.runtime.waitFor(partial(host.take, missed)))

    def _stayAsleep(self, cause: ExtensionError) -> None:
        host = self._host
        host.log.error("%s cannot be loaded: %s. What is saved of it stays in the store", host, cause)
        host.timers.pause()
        host.runtime.world.clock.callLater(_REST_SECONDS, lambda: host.timers.resume() if self.isAsleep else None)
        for user in host.room.users:
            if user in host.room:
                host.zone.rooms.leave(user, host.room)

    def switch(self, plan: ExtensionPlan) -> "asyncio.Future[bool]":
        """Moves to other code, and gives whether that worked. If not, the old code carries on."""
        return self._exclusively(partial(self._switch, plan))

    async def _switch(self, plan: ExtensionPlan) -> bool:
        host = self._host
        if not host.isActive:
            return True
        if self.isAsleep:
            host.plan, host.spec = plan, plan.spec
            host.timers.resume()
            if not plan.spec.durable:
                # Only a durable room may live in the store.
                host.tell(NoInput())
            self._showCode()
            return True
        if host.keeper is not None and host.keeper.isBehind:
            host.log.error("%s stays on its old code: the store has not taken its last change", host)
            return False
        await self._stop()
        oldPlan, old, keeper, timers = host.plan, host.extension, host.keeper, host.timers.saved()
        try:
            host.install(plan, successor(host, plan))
            # What the new code's `start` does is saved only once it has returned.
            host.keeper = None
            if (refusal := await host.runtime.waitFor(self._start)) is not None:
                raise ExtensionError(f"its start failed ({refusal.code})")
        except ExtensionError as error:
            host.log.error("%s stays on its old code: %s", host, error)
            host.install(oldPlan, old)
            host.keeper = keeper
            host.timers.restore(*timers)
            await host.runtime.waitFor(self._start)
            self.isRunning = True
            return False
        if keeper is not None:
            keeper.close()
        self._showCode()
        await self._keepAndShow()
        if keeper is not None and host.keeper is None:
            host.zone.vault.delete(self.key)
        return True

    def roomLost(self) -> None:
        # A turn that is under way deletes the record along with its own commit.
        if self._host.keeper is not None and not self._host.isInTurn:
            self._host.keeper.roomLost()
        self.end()

    def end(self) -> "asyncio.Future[bool]":
        """Stops the extension, after the turns that are queued. Gives whether everything is saved."""
        self._host.retire()
        return self._exclusively(self._end)

    async def _end(self) -> bool:
        host = self._host
        if self._idleCheck is not None:
            self._idleCheck.cancel()
        if self.isRunning:
            breakdown, host.breakdown = host.breakdown, None
            await self._stop()
            host.breakdown = breakdown
        host.breakdown = host.breakdown or Refusal("noSuchRoom", f"There is no room called {host.room.name}.")
        host.hasStopped = host.keeper is None or await host.keeper.flush()
        if host.keeper is not None:
            host.keeper.close()
        if not host.runtime.isStopping and host.zone.roomHosts.get(host.room) is host:
            del host.zone.roomHosts[host.room]
        return host.hasStopped

    def _checkIdleIn(self, seconds: float) -> None:
        if self._idleCheck is not None:
            self._idleCheck.cancel()
        self._idleCheck = self._host.runtime.world.clock.callLater(seconds, self._exclusively, self._sleepIfIdle)

    async def _sleepIfIdle(self) -> None:
        host = self._host
        if host.keeper is None or not host.isActive:
            return
        world = host.runtime.world
        left = self.lastUsed + world.limits.idleRoomTimeout - world.clock.monotonic()
        if left > 0.001:
            self._checkIdleIn(left)
        elif not self._maySleep or not await self._sleep():
            self._checkIdleIn(world.limits.idleRoomTimeout)
        else:
            host.views.forgetAll()

    @property
    def _maySleep(self) -> bool:
        room = self._host.room
        if room.isWaiting:
            return all(user.isAway or user.isBot for user in room.seats)
        return room.lifetime == "kept" and not room.seats

    def sleep(self) -> "asyncio.Future[bool]":
        """Drops the extension from memory, if the store has all of it. The next turn loads it again."""
        return self._exclusively(self._sleep)

    async def _sleep(self) -> bool:
        host = self._host
        if host.keeper is None or host.outside.isBusy or not await host.keeper.flush():
            return False
        await self._stop()
        if not await host.keeper.flush():
            await host.runtime.waitFor(self._start)
            self.isRunning = True
            return False
        host.keeper.close()
        host.keeper, self.isAsleep = None, True
        del host.extension
        return True

    def _start(self, done: Done) -> None:
        host = self._host

        def started(result: Any, refusal: Refusal | None) -> None:
            host.timers.endStart()
            self.isRunning = refusal is None
            if refusal is not None:
                host.witness.close()
            done(result, refusal)

        host.witness = recorderFor(host)
        host.timers.beginStart()
        host.take(HookInput("start"), started)

    async def _stop(self) -> None:
        self.isRunning = False
        await self._host.runtime.waitFor(partial(self._host.take, HookInput("stop")))
        self._host.witness.close()

    def _keep(self) -> None:
        host = self._host
        host.keeper = keeperFor(host)
        host.timers.resume()
        if host.keeper is not None and (host.room.lifetime == "kept" or host.room.isGame):
            self._checkIdleIn(host.runtime.world.limits.idleRoomTimeout)

    async def _keepAndShow(self) -> None:
        self._keep()
        await self._host.runtime.waitFor(partial(self._host.take, NoInput()))

    def _showCode(self) -> None:
        host = self._host
        host.zone.rooms.setCode(host.room, host.zone.plan.codeVersion, host.spec.layouts)
        waits = host.spec.durable and host.room.isGame
        host.room.abandonAfter = (host.zone.plan.options.abandonAfter or None) if waits else None
        host.zone.absences.review(host.room)

    def _exclusively(self, work: Callable[[], Awaitable[Any]]) -> "asyncio.Future[Any]":
        host = self._host
        ended = host.runtime.loop.create_future()

        async def run() -> None:
            outcome = False
            try:
                outcome = await work()
            finally:
                host.lane.release()
                if not ended.done():
                    ended.set_result(outcome)

        host.lane.push(lambda: host.runtime.startTask(run()))
        return ended

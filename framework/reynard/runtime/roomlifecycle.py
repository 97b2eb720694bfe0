"""Starts and stops a room's extension: when the room is created, restored, reloaded, idle or destroyed.

Each of these holds the room's queue, so no turn runs in the middle of one.
"""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from ..core.clock import Cancellable
from ..core.refusal import Refusal
from ..durability.records import SavedRoom
from ..durability.repository import RETRY_SECONDS
from ..durability.saver import saverFor
from ..extension.common import Extension
from ..extension.errors import ExtensionError
from ..loading.migration import revive
from ..loading.plans import ExtensionPlan
from ..matches.state import MatchState
from ..replay.recorder import Recorder
from .inputs import Done, EventInput, HookInput, Input, NoInput
from .observer import NO_OBSERVER
from .turn import TurnRunner

# How long the timers of a room that cannot be loaded wait before they make it try again.
_LOAD_RETRY_SECONDS = 30


class RoomLifecycle:
    __slots__ = ("_idleCheck", "_missed", "_onEnd", "_runner", "isAsleep")

    def __init__(self, runner: TurnRunner, onEnd: Callable[[], None]) -> None:
        self._runner = runner
        self._onEnd = onEnd
        self.isAsleep = False
        """Whether the extension is in the store only, and not in memory."""
        # The events that came while the room could not be loaded.
        self._missed: list[Input] = []
        self._idleCheck: Cancellable | None = None

    @property
    def key(self) -> str:
        return self._runner.record.key

    @property
    def isStuck(self) -> bool:
        """Whether the queue is held up until the store works again."""
        return self._runner.record.isWaiting

    def begin(self, extension: Extension[Any]) -> None:
        """Runs `start` and `created` in a new room."""
        runner = self._runner
        runner.install(runner.plan, extension)
        self._applyCodeToRoom()
        # Without a Task, so that plain hooks have run by the time of the creator's next request.
        runner.queue.push(partial(self._start, self._created))

    def _created(self, result: Any, refusal: Refusal | None) -> None:
        if refusal is not None:
            self._begun(None, refusal)
        else:
            self._beginSaving()
            self._runner.runTurn(HookInput("created"), self._begun)

    def _begun(self, result: Any, refusal: Refusal | None) -> None:
        runner = self._runner
        if refusal is None:
            runner.runTurn(NoInput(), lambda result, refusal: runner.queue.release())
            return
        runner.log.error("%s could not start (%s), so the room is closed", runner, refusal.code)
        runner.breakdown = Refusal("internalError", "The room could not start.")
        runner.zone.rooms.destroy(runner.room)
        runner.queue.release()

    def resume(self, saved: SavedRoom, extension: Extension[Any] | None) -> None:
        """Carries on from the store. Without `extension`, the room sleeps until it is needed."""
        runner = self._runner
        runner.random.setstate((saved.randomKey, saved.randomDrawn))
        runner.timers.restore(saved.timers, saved.lastTimerId)
        if saved.match is not None or runner.spec.match is not None:
            runner.needMatch().restore(saved.match or MatchState())
        self._applyCodeToRoom()
        self.isAsleep = True
        if extension is not None:
            self._exclusively(partial(self._resume, extension))

    async def _resume(self, extension: Extension[Any]) -> None:
        try:
            await self._startFromSaved(extension)
        except ExtensionError as error:
            self._stayAsleep(error)

    def wake(self, input: Input, done: Done) -> None:
        """Loads the room for `input`, whose job holds the queue."""
        self._runner.runtime.startTask(self._wake(input, done))

    async def _wake(self, input: Input, done: Done) -> None:
        runner = self._runner
        while self.isAsleep:
            try:
                saved = await runner.zone.repository.read(self.key)
                await self._startFromSaved(revive(runner.plan, saved.state, saved.shape, saved.timers))
            except ExtensionError as error:
                if type(input) is EventInput and not input.isRefusable:
                    self._missed.append(input)
                self._stayAsleep(error)
                done(None, Refusal("internalError", "The room could not be loaded."))
                return
            except Refusal as refusal:
                if input.isRefusable or runner.runtime.isStopping:
                    done(None, refusal)
                    return
                runner.record.isWaiting = True
                await asyncio.sleep(RETRY_SECONDS)
                runner.record.isWaiting = False
        runner.runTurn(input, done)

    async def _startFromSaved(self, extension: Extension[Any]) -> None:
        self._runner.install(self._runner.plan, extension)
        if await self._runner.runtime.waitFor(self._start) is not None:
            raise ExtensionError("its start failed")
        self.isAsleep = False
        await self._saveAndShow()
        runner = self._runner
        if runner.saver is None:
            runner.zone.repository.delete(self.key)
        while self._missed:
            missed = self._missed.pop(0)
            runner.logUnanswered(missed, None, await runner.runtime.waitFor(partial(runner.runTurn, missed)))

    def _stayAsleep(self, cause: ExtensionError) -> None:
        runner = self._runner
        runner.log.error("%s cannot be loaded: %s. What is saved of it stays in the store", runner, cause)
        runner.timers.pause()
        runner.runtime.world.clock.callLater(
            _LOAD_RETRY_SECONDS, lambda: runner.timers.resume() if self.isAsleep else None
        )
        for user in runner.room.users:
            if user in runner.room:
                runner.zone.rooms.leave(user, runner.room)

    def switch(self, plan: ExtensionPlan) -> "asyncio.Future[bool]":
        """Moves to other code, and gives whether that worked. If not, the old code carries on."""
        return self._exclusively(partial(self._switch, plan))

    async def _switch(self, plan: ExtensionPlan) -> bool:
        runner = self._runner
        if not runner.isActive:
            return True
        if self.isAsleep:
            runner.plan, runner.spec = plan, plan.spec
            runner.timers.resume()
            if not plan.spec.durable:
                # Only a durable room may sleep, so this wakes it.
                runner.enqueueUnanswered(NoInput())
            self._applyCodeToRoom()
            return True
        if runner.isBehind:
            runner.log.error("%s stays on its old code: the store has not taken its last change", runner)
            return False
        await self._stop()
        oldPlan, old, saver, timers = runner.plan, runner.extension, runner.saver, runner.timers.saved()
        try:
            runner.install(plan, runner.successor(plan))
            # What the new code's `start` does is saved only once it has returned.
            runner.saver = None
            if (refusal := await runner.runtime.waitFor(self._start)) is not None:
                raise ExtensionError(f"its start failed ({refusal.code})")
        except ExtensionError as error:
            runner.log.error("%s stays on its old code: %s", runner, error)
            runner.install(oldPlan, old)
            runner.saver = saver
            runner.timers.restore(*timers)
            await runner.runtime.waitFor(self._start)
            runner.isRunning = True
            return False
        if saver is not None:
            saver.close()
        self._applyCodeToRoom()
        await self._saveAndShow()
        if saver is not None and runner.saver is None:
            runner.zone.repository.delete(self.key)
        return True

    def roomLost(self) -> None:
        # A turn that is under way deletes the record along with its own commit.
        if self._runner.saver is not None and not self._runner.isInTurn:
            self._runner.saver.roomLost()
        self.end()

    def end(self) -> "asyncio.Future[bool]":
        """Stops the extension, after the turns that are queued. Gives whether everything is saved."""
        self._runner.retire()
        return self._exclusively(self._end)

    async def _end(self) -> bool:
        runner = self._runner
        if self._idleCheck is not None:
            self._idleCheck.cancel()
        if runner.isRunning:
            breakdown, runner.breakdown = runner.breakdown, None
            await self._stop()
            runner.breakdown = breakdown
        runner.breakdown = runner.breakdown or Refusal("noSuchRoom", f"There is no room called {runner.room.name}.")
        runner.hasStopped = runner.saver is None or await runner.saver.flush()
        if runner.saver is not None:
            runner.saver.close()
        self._onEnd()
        return runner.hasStopped

    def _checkIdleIn(self, seconds: float) -> None:
        if self._idleCheck is not None:
            self._idleCheck.cancel()
        self._idleCheck = self._runner.runtime.world.clock.callLater(seconds, self._exclusively, self._sleepIfIdle)

    async def _sleepIfIdle(self) -> None:
        runner = self._runner
        if runner.saver is None or not runner.isActive:
            return
        world = runner.runtime.world
        left = runner.lastUsed + world.limits.idleRoomTimeout - world.clock.monotonic()
        if left > 0.001:
            self._checkIdleIn(left)
        elif not self._maySleep or not await self._sleep():
            self._checkIdleIn(world.limits.idleRoomTimeout)
        else:
            runner.views.forgetAll()

    @property
    def _maySleep(self) -> bool:
        room = self._runner.room
        if room.isWaiting:
            return all(user.isAway or user.isBot for user in room.users)
        return room.lifetime == "kept" and not room.users

    def sleep(self) -> "asyncio.Future[bool]":
        """Drops the extension from memory, if the store has all of it. The next turn loads it again."""
        return self._exclusively(self._sleep)

    async def _sleep(self) -> bool:
        runner = self._runner
        if runner.saver is None or runner.outside.isBusy or not await runner.saver.flush():
            return False
        await self._stop()
        if not await runner.saver.flush():
            await runner.runtime.waitFor(self._start)
            runner.isRunning = True
            return False
        runner.saver.close()
        runner.saver, self.isAsleep = None, True
        del runner.extension
        return True

    def _start(self, done: Done) -> None:
        runner = self._runner

        def started(result: Any, refusal: Refusal | None) -> None:
            runner.timers.endStart()
            runner.isRunning = refusal is None
            if refusal is not None:
                runner.observer.close()
            done(result, refusal)

        zone, folder = runner.zone.plan, runner.runtime.recordingFolder
        if folder is not None and zone.options.record:
            runner.observer = Recorder(runner, zone, runner.runtime.world.clock, folder)
        else:
            runner.observer = NO_OBSERVER
        runner.timers.beginStart()
        runner.runTurn(HookInput("start"), started)

    async def _stop(self) -> None:
        if self._runner.bursts is not None:
            self._runner.bursts.end()
        self._runner.isRunning = False
        await self._runner.runtime.waitFor(partial(self._runner.runTurn, HookInput("stop")))
        self._runner.observer.close()

    def _beginSaving(self) -> None:
        runner = self._runner
        runner.saver = saverFor(runner)
        runner.timers.resume()
        if runner.saver is not None and (runner.room.lifetime == "kept" or runner.room.isGame):
            self._checkIdleIn(runner.runtime.world.limits.idleRoomTimeout)

    async def _saveAndShow(self) -> None:
        self._beginSaving()
        runner = self._runner
        if runner.match is not None and runner.spec.match is not None:
            await runner.runtime.waitFor(partial(runner.runTurn, runner.match.checkInput()))
        await runner.runtime.waitFor(partial(runner.runTurn, NoInput()))

    def _applyCodeToRoom(self) -> None:
        """Sets what depends on the extension: the version that clients see, and how long absent players may be."""
        runner = self._runner
        runner.zone.rooms.setCode(runner.room, runner.zone.plan.codeVersion, runner.spec.layouts)
        if runner.match is not None:
            runner.match.showAgain()
            runner.match.show()
        waits = runner.spec.durable and runner.room.isGame
        runner.room.abandonAfter = (runner.zone.plan.options.abandonAfter or None) if waits else None
        runner.zone.absences.review(runner.room)

    def _exclusively(self, work: Callable[[], Awaitable[Any]]) -> "asyncio.Future[Any]":
        """Runs `work` between two turns."""
        runner = self._runner
        ended = runner.runtime.loop.create_future()

        async def run() -> None:
            outcome = False
            try:
                outcome = await work()
            finally:
                runner.queue.release()
                if not ended.done():
                    ended.set_result(outcome)

        runner.queue.push(lambda: runner.runtime.startTask(run()))
        return ended

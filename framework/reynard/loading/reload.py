"""Moves running zones to new code and a new configuration, without a disconnection."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import attrs

from ..core.events import UserAway, UserJoin
from ..core.model import Room
from ..core.refusal import Refusal
from ..durability.pendingratings import resumePendingRatings
from ..durability.repository import configuredKey
from ..durability.restore import Adopt, Found, fitConfigured, openRooms
from ..extension.bot import BotSession
from ..extension.common import Extension
from ..extension.errors import ExtensionError
from ..runtime.roomrunner import RoomRunner
from ..runtime.zone import RunningZone
from ..runtime.zonelifecycle import announceReady
from ..runtime.zonerunner import ZoneRunner
from .freshstarts import FreshStarts, Subject
from .migration import revive
from .plans import ExtensionPlan, RoomPlan, ZonePlan
from .settings import unstructure

log = logging.getLogger("reynard.server")

_ROOMS_PER_BATCH = 50
_MAX_NAMED = 10


@attrs.define
class ReloadReport:
    """What went wrong in a reload after it could no longer be undone. The log has the causes."""

    onOldCode: list[str] = attrs.Factory(list)
    notStarted: list[str] = attrs.Factory(list)
    notApplied: list[str] = attrs.Factory(list)
    needRestart: list[str] = attrs.Factory(list)

    @property
    def problems(self) -> list[str]:
        kinds = {
            "Left on old code": self.onOldCode,
            "Could not start": self.notStarted,
            "Not applied": self.notApplied,
            "These change only at a restart": self.needRestart,
        }
        return [f"{kind}: {_listSome(items)}" for kind, items in kinds.items() if items]


def _listSome(items: list[str]) -> str:
    more = len(items) - _MAX_NAMED
    return ", ".join(items[:_MAX_NAMED]) + (f" and {more} more" if more > 0 else "")


class ZoneReload:
    """Call `dryRun`, `pause`, `swap`, `commit` and `finish` in that order. Until `commit`, `undo` restores the zone."""

    def __init__(self, zone: RunningZone, plan: ZonePlan, freshStarts: FreshStarts) -> None:
        self._zone, self._freshStarts = zone, freshStarts
        self._old, self._new = zone.plan, plan
        self._oldRunners = zone.runners
        self._oldRooms = {configuredKey(name): name for name in zone.plan.rooms}
        self._newRooms = {configuredKey(name): room for name, room in plan.rooms.items()}
        self._stopped: list[tuple[ZoneRunner, ExtensionPlan, Extension[Any], Any]] = []
        self._savedRooms: dict[str, Found | None] = {}

    async def dryRun(self) -> None:
        """Tries every migration on a copy. `freshStarts` learns of those that fail. Raises for any other fault."""
        zone = self._zone
        for name, plan in self._new.extensions.items():
            label = zone.runners.get(name, name)
            with _naming(label), self._freshStarts.trying(self._subjectOf(name), label):
                zone.runners[name].successor(plan) if name in zone.runners else plan.instantiate()
        runners = list(zone.roomRunners.values())
        for start in range(0, len(runners), _ROOMS_PER_BATCH):
            await asyncio.gather(*[self._dryRunRoom(runner) for runner in runners[start : start + _ROOMS_PER_BATCH]])
        for name, room in self._new.rooms.items():
            label = f"The room {name!r} of zone {zone.name!r}"
            with _naming(label), self._freshStarts.trying((zone.name, configuredKey(name)), label):
                await self._dryRunConfiguredRoom(name, room)

    def _subjectOf(self, zoneExtension: str) -> Subject:
        return self._zone.name, f"extension/{zoneExtension}"

    async def _dryRunRoom(self, runner: RoomRunner) -> None:
        with _naming(runner), self._freshStarts.trying((self._zone.name, runner.record.key), runner):
            if not runner.isActive or (plan := self._planOf(runner)) is None:
                return
            if runner.isRunning:
                runner.successor(plan)
            elif runner.lifecycle.isAsleep and (saved := await self._zone.repository.find(runner.record.key)):
                revive(plan, saved.state, saved.shape, saved.timers)

    async def _dryRunConfiguredRoom(self, name: str, plan: RoomPlan) -> None:
        zone, key = self._zone, configuredKey(name)
        room = zone.public.findRoom(name)
        runner = zone.roomRunners.get(room) if room else None
        if room is not None and not room.isConfigured:
            raise ExtensionError("a room that was made at run time has that name")
        if plan.extension is not None:
            plan.extension.instantiate()
            if plan.extension.spec.durable and runner is None:
                saved = await zone.repository.find(key)
                self._savedRooms[key] = None if saved is None else fitConfigured(self._new, name, saved)
                if self._savedRooms[key] and room is not None:
                    raise ExtensionError("the store holds an earlier life of it, which only a restart can bring back")

    def _planOf(self, runner: RoomRunner) -> ExtensionPlan | None:
        if not runner.room.isConfigured:
            return self._new.planFor(runner.spec.reference, unstructure(runner.plan.settings))
        room = self._newRooms.get(runner.record.key)
        return room.extension if room else None

    async def pause(self) -> None:
        """Lets the zone extensions' handlers finish, and keeps further input waiting."""
        runners = self._oldRunners.values()
        for runner in runners:
            runner.holdInput()
        try:
            async with asyncio.timeout(2 * self._zone.runtime.world.limits.handlerTimeout):
                # Twice, since one extension's handler may call another that had finished.
                for runner in (*runners, *runners):
                    await runner.finishHandlers()
        except TimeoutError:
            raise ExtensionError(f"The extensions of zone {self._zone.name!r} keep each other busy") from None

    async def swap(self) -> None:
        zone = self._zone
        for runner in reversed(self._oldRunners.values()):
            await runner.stop()
            self._stopped.insert(0, (runner, runner.plan, runner.extension, runner.timers.saved()))
        runners = {}
        for name, plan in self._new.extensions.items():
            runner = runners[name] = self._oldRunners.get(name) or ZoneRunner(zone, name, plan)
            with _naming(runner):
                if isFresh := name not in self._oldRunners or self._subjectOf(name) in self._freshStarts:
                    runner.timers.restore((), runner.timers.lastId)
                runner.install(plan, plan.instantiate() if isFresh else runner.successor(plan))
        zone.runners, zone.plan = runners, self._new
        for runner in runners.values():
            if refusal := await runner.start():
                raise ExtensionError(f"{runner} could not start ({refusal.code})")

    async def undo(self) -> None:
        zone = self._zone
        if self._stopped or zone.plan is self._new:
            for runner in reversed(zone.runners.values()):
                await runner.stop()
        for room in [room for runner in zone.runners.values() for room in runner.roomsMadeByStart]:
            zone.rooms.destroy(room)
        runners, zone.runners, zone.plan = zone.runners, self._oldRunners, self._old
        for runner, plan, extension, timers in self._stopped:
            runner.install(plan, extension)
            runner.timers.restore(*timers)
        for runner, *_ in self._stopped:
            await runner.start()
        self._resumeInput(runners)

    def _resumeInput(self, others: dict[str, ZoneRunner]) -> None:
        for runner in others.values():
            if self._zone.runners.get(runner.name) is not runner:
                runner.retire()
                runner.hasStopped = True
        for runner in (*others.values(), *self._zone.runners.values()):
            runner.admitInput()

    def commit(self) -> None:
        """Lets input reach the new zone extensions. From here on, the reload cannot be undone."""
        self._zone.public.maxUsers = self._new.options.maxUsers
        self._zone.isListed = True
        self._zone.features.configure(self._new.features)
        self._resumeInput(self._oldRunners)

    async def finish(self, adopt: Adopt, report: ReloadReport) -> None:
        """Moves each room to the new code, between two of its turns."""
        zone = self._zone
        await zone.features.loadEventually()
        resumePendingRatings(zone)
        runners = [runner for runner in zone.roomRunners.values() if runner.isActive]
        switches = []
        for count, runner in enumerate(runners):
            switches.append(self._switchRoom(runner))
            if not count % _ROOMS_PER_BATCH:
                await asyncio.sleep(0)
        moved = await asyncio.gather(*switches)
        report.onOldCode += [
            self._label(runner.room.name) for runner, isMoved in zip(runners, moved, strict=True) if not isMoved
        ]
        earlier = set(zone.roomRunners.values())
        self._configureRooms(adopt, report)
        opened = [runner for runner in zone.roomRunners.values() if runner.room.isConfigured and runner not in earlier]
        for user in zone.public.users:
            if isinstance(user.session, BotSession):
                user.session.renew()
        await announceReady([runner for name, runner in zone.runners.items() if name not in self._oldRunners])
        for zoneRunner in zone.runners.values():
            await zoneRunner.schedule(isFirstStart=False)
        for runner in opened:
            await zone.runtime.waitFor(runner.whenIdle)
            if runner.breakdown is not None or not runner.isRunning:
                report.notStarted.append(self._label(runner.room.name))

    def _label(self, roomName: str) -> str:
        return f"the room {roomName!r} of zone {self._zone.name!r}"

    def _switchRoom(self, runner: RoomRunner) -> "asyncio.Future[bool]":
        outcome: asyncio.Future[bool] = self._zone.runtime.loop.create_future()
        try:
            plan = self._planOf(runner)
        except ExtensionError as error:
            runner.log.error("%s stays on its old code: %s", runner, error)
            outcome.set_result(False)
            return outcome
        if plan is not None and (self._zone.name, runner.record.key) in self._freshStarts:
            return self._zone.runtime.startTask(self._startAfresh(runner, plan))
        if plan is not None:
            return runner.lifecycle.switch(plan)
        if runner.record.key in self._newRooms:
            self._zone.rooms.setCode(runner.room, None, {})
            ended = runner.lifecycle.end()
            if runner.spec.durable:
                ended.add_done_callback(lambda _: self._zone.repository.delete(runner.record.key))
            return ended
        outcome.set_result(True)
        return outcome

    async def _startAfresh(self, runner: RoomRunner, plan: ExtensionPlan) -> bool:
        if not runner.isActive:
            return True
        await runner.lifecycle.end()
        # The new extension adds its own, and needs their seats.
        for user in runner.room.users:
            if isinstance(user.session, BotSession) and not user.session.isFromOutside and user in runner.room:
                self._zone.rooms.leave(user, runner.room)
        if runner.spec.durable and (runner.room.isDestroyed or not plan.spec.durable):
            self._zone.repository.delete(runner.record.key)
        if not runner.room.isDestroyed:
            log.warning("%s starts afresh", runner)
            self._openRunner(runner.room, plan)
        return True

    def _openRunner(self, room: Room, plan: ExtensionPlan) -> None:
        """Gives a room a new extension, which hears of those who are inside as if they had just come."""
        self._zone.openRunner(room, plan, plan.instantiate())
        runner = self._zone.roomRunners[room]
        for user, seat in room._seats.items():
            runner.deliverEvent(UserJoin(user, room, seat.playerId, seat.isSpectator))
            if user.isAway:
                runner.deliverEvent(UserAway(user, (room,)))

    def _configureRooms(self, adopt: Adopt, report: ReloadReport) -> None:
        zone = self._zone
        for key, name in self._oldRooms.items():
            room = zone.public.findRoom(name)
            if key not in self._newRooms and room is not None and room.isConfigured:
                if room in zone.roomRunners:
                    zone.roomRunners[room].record.outlivesRoom = True
                zone.rooms.closeOnceEmpty(room)
        for name, plan in self._new.rooms.items():
            try:
                if (room := zone.public.findRoom(name)) is not None and room.isConfigured:
                    self._adjust(room, plan, report)
                elif room is None and (found := self._savedRooms.get(configuredKey(name))):
                    openRooms(zone, [found], adopt)
                else:
                    zone.openConfigured(name, plan)
            except ExtensionError as error:
                log.error("%s", error)
                report.notApplied.append(f"{self._label(name)} ({error})")

    def _adjust(self, room: Room, plan: RoomPlan, report: ReloadReport) -> None:
        zone, options = self._zone, plan.options
        room.lifetime = "kept"
        if (options.isGame, options.isLimbo, options.group) != (room.isGame, room.isLimbo, room.group):
            report.needRestart.append(f"the options of {self._label(room.name)} (its isGame, isLimbo or group differs)")
        else:
            zone.rooms.adjust(room, options, room.isLocked)
        earlier = self._old.rooms.get(self._oldRooms.get(configuredKey(room.name), ""))
        zone.setConfiguredVariables(room, plan.variables, earlier.variables if earlier else {})
        if room in zone.roomRunners:
            zone.roomRunners[room].record.outlivesRoom = False
        elif plan.extension is not None:
            self._openRunner(room, plan.extension)


@contextmanager
def _naming(subject: object) -> Iterator[None]:
    """Puts `subject` in front of the message of an error that is raised inside."""
    try:
        yield
    except ExtensionError as error:
        raise ExtensionError(f"{subject}: {error}") from None
    except Refusal as refusal:
        raise ExtensionError(f"{subject}: {refusal.message}") from None

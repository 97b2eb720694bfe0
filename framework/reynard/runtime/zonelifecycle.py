"""Starts and stops a zone."""

import asyncio
from collections.abc import Container, Iterable
from functools import partial

from ..core import events
from ..core.refusal import Refusal
from ..durability.pendingratings import resumePendingRatings
from ..extension.errors import ExtensionError
from ..store.errors import StoreError
from .inputs import EventInput
from .roomrunner import RoomRunner
from .zone import RunningZone
from .zonerunner import ZoneRunner


async def startZone(zone: RunningZone, mayStayShut: Container[int] = ()) -> None:
    """The durable rooms are back already, so that an extension's `start` finds them.

    A configured room must start too, unless its id is in `mayStayShut`.
    """
    try:
        await zone.loginService.guestTokens.load(zone.runtime.store, zone.runtime.world)
        await zone.features.load()
    except Refusal as refusal:
        raise StoreError(f"The zone {zone.name!r} cannot read its data: {refusal.message}") from None
    for runner in zone.runners.values():
        if failure := await runner.start():
            raise ExtensionError(f"{runner} could not start ({failure.code})")
    for runner in zone.runners.values():
        runner.admitInput()
    for name, plan in zone.plan.rooms.items():
        room = zone.public.findRoom(name)
        if room is None or not room.isConfigured:
            zone.openConfigured(name, plan)
        else:
            # A variable that clients may write keeps its restored value.
            kept = {key: each for key, each in plan.variables.items() if not each[1] and key in room.variables}
            zone.setConfiguredVariables(room, plan.variables, kept)
    for roomRunner in [runner for runner in zone.roomRunners.values() if runner.room.isConfigured]:
        await zone.runtime.waitFor(roomRunner.whenIdle)
        if roomRunner.room.id not in mayStayShut and (roomRunner.breakdown is not None or not roomRunner.isRunning):
            raise ExtensionError(f"{roomRunner} could not start")
    resumePendingRatings(zone)


async def announceReady(runners: Iterable[ZoneRunner]) -> None:
    input = EventInput(events.ServerReady())
    for runner in runners:
        runner.logUnanswered(input, None, await runner.runtime.waitFor(partial(runner.enqueue, input)))
        await runner.schedule(isFirstStart=True)


async def stopZone(zone: RunningZone) -> None:
    """A shutdown is not a departure: no room is destroyed, and nobody leaves one."""
    zone.isClosing = True
    zone.rooms.stop()
    zone.idle.close()
    zone.features.close()
    for runner in zone.allRunners:
        runner.outside.cancel()
    # First, in case a slow handler or hook uses up the time.
    await asyncio.gather(*[runner.saver.saveEarly() for runner in zone.roomRunners.values() if runner.saver])
    await _finishWork(zone)
    ended: set[RoomRunner] = set()
    while running := [runner for runner in zone.roomRunners.values() if runner not in ended]:
        ended.update(running)
        await asyncio.gather(*[runner.lifecycle.end() for runner in running])
    for zoneRunner in reversed(zone.runners.values()):
        zoneRunner.retire()
        await zoneRunner.finishHandlers()
        await zoneRunner.stop()
        zoneRunner.hasStopped = True
    for feature in zone.features:
        await feature.finish()


async def _finishWork(zone: RunningZone) -> None:
    """Rooms still hear events meanwhile, so that what one turn does to another room is saved too."""
    while not any(runner.isHurried for runner in zone.allRunners):
        for runner in zone.runners.values():
            await runner.finishHandlers()
        busy = [runner for runner in zone.roomRunners.values() if runner.queue.busy]
        if not busy and not any(runner.isBusy for runner in zone.runners.values()):
            return
        await asyncio.gather(*[zone.runtime.waitFor(runner.whenIdle) for runner in busy])

"""Starts and stops a zone."""

import asyncio
from collections.abc import Iterable
from functools import partial

from ..core import events
from ..core.refusal import Refusal
from ..durability.pendingratings import resumeErrands
from ..extension.errors import ExtensionError
from ..store.errors import StoreError
from .inputs import EventInput
from .roomrunner import RoomHost
from .zone import HostedZone
from .zonerunner import ZoneHost


async def startZone(zone: HostedZone) -> None:
    """The durable rooms are back already, so that an extension's `start` finds them."""
    try:
        await zone.features.load()
    except Refusal as refusal:
        raise StoreError(f"The zone {zone.name!r} cannot read its data: {refusal.message}") from None
    for host in zone.hosts.values():
        if failure := await host.start():
            raise ExtensionError(f"{host} could not start ({failure.code})")
    for host in zone.hosts.values():
        host.admitInput()
    for name, plan in zone.plan.rooms.items():
        room = zone.public.findRoom(name)
        if room is None or not room.isConfigured:
            zone.openConfigured(name, plan)
        else:
            # What clients may write is theirs to keep.
            kept = {key: each for key, each in plan.variables.items() if not each[1] and key in room.variables}
            zone.setConfiguredVariables(room, plan.variables, kept)
    for roomHost in [host for host in zone.roomHosts.values() if host.room.isConfigured]:
        await zone.runtime.waitFor(roomHost.whenIdle)
        if roomHost.breakdown is not None or not roomHost.life.isRunning:
            raise ExtensionError(f"{roomHost} could not start")
    resumeErrands(zone)


async def announceReady(hosts: Iterable[ZoneHost]) -> None:
    input = EventInput(events.ServerReady())
    for host in hosts:
        host.unheard(input, None, await host.runtime.waitFor(partial(host.post, input)))


async def stopZone(zone: HostedZone) -> None:
    """A shutdown is not a departure: no room is destroyed, and nobody leaves one."""
    zone.isClosing = True
    zone.rooms.stop()
    zone.features.close()
    for host in zone.allHosts:
        host.outside.cancel()
    # First, in case a slow handler or hook uses up the time.
    await asyncio.gather(*[host.keeper.saveEarly() for host in zone.roomHosts.values() if host.keeper])
    await _finishWork(zone)
    ended: set[RoomHost] = set()
    while running := [host for host in zone.roomHosts.values() if host not in ended]:
        ended.update(running)
        await asyncio.gather(*[host.life.end() for host in running])
    for zoneHost in reversed(zone.hosts.values()):
        zoneHost.retire()
        await zoneHost.finishHandlers()
        await zoneHost.stop()
        zoneHost.hasStopped = True
    if zone.features.ratings is not None:
        await zone.features.ratings.drain()


async def _finishWork(zone: HostedZone) -> None:
    """Rooms still hear events meanwhile, so that what one turn does to another room is saved too."""
    while not any(host.isHurried for host in zone.allHosts):
        for host in zone.hosts.values():
            await host.finishHandlers()
        busy = [host for host in zone.roomHosts.values() if host.lane.busy]
        if not busy and not any(host.isBusy for host in zone.hosts.values()):
            return
        await asyncio.gather(*[zone.runtime.waitFor(host.whenIdle) for host in busy])

"""The one place where the parts are wired together. `reynard.app.process` gives the result sockets."""

import asyncio
import logging
import os
from collections.abc import Awaitable, Callable, Collection, Mapping
from pathlib import Path
from typing import Any

import attrs

from ..config import Config, ConfigError
from ..core.clock import Clock
from ..core.refusal import Refusal
from ..core.world import Ids, World
from ..durability.restore import findRooms, openRooms
from ..extension.errors import ExtensionError
from ..features.accounts.passwords import Cost
from ..interfaces import IStore
from ..loading.freshstarts import FreshStarts, Subject
from ..loading.reload import ReloadReport, ZoneReload
from ..replay.folder import RecordingFolder
from ..runtime.links import ZoneLinks
from ..runtime.services import Inspector, Runtime
from ..runtime.tasks import makeTask
from ..runtime.zone import RunningZone
from ..runtime.zonelifecycle import announceReady, startZone, stopZone
from ..sessions.dispatcher import SessionRouter
from ..sessions.registry import SessionRegistry
from ..store.errors import StoreError

log = logging.getLogger("reynard.server")

# These size things that are built once.
_FIXED_LIMITS = ("maxHashThreads", "maxNameLength", "maxNesting", "maxThreads")


class Deployment:
    """What differs between a single server, which this is, and a node of a cluster. The hooks run in this order."""

    def __init__(self, server: "Server") -> None:
        """The server has its configuration and its runtime, and no registry or zone yet."""
        self.server = server
        self.router = SessionRouter()

    def holdsLease(self) -> bool:
        return True

    def isDegraded(self) -> bool:
        return False

    def linkZone(self, zone: RunningZone) -> ZoneLinks:
        return ZoneLinks()

    def bound(self, urls: Mapping[str, str], isEverywhere: bool) -> None:
        """Takes the listeners' URLs. `isEverywhere`: the HTTP one is on every address of the machine."""

    async def open(self) -> None:
        """The store is open, and no zone has started."""

    async def restoreRooms(self, zones: list[RunningZone]) -> None:
        # All before any room runs, so that no new room takes a saved one's id.
        found = [await findRooms(zone, self.server.isDeveloping) for zone in zones]
        for zone, rooms in zip(zones, found, strict=True):
            self.server.misfitRooms |= {each.saved.id for each in rooms if each.isConfigured and each.extension is None}
            openRooms(zone, rooms, self.server.registry.adopt)

    async def serving(self) -> None:
        """The listeners take connections."""

    async def drain(self) -> None:
        """`drainTime` begins."""

    async def endDrain(self) -> None:
        """The listeners are about to close."""

    async def beginStop(self) -> None:
        """The zones are about to stop."""

    async def close(self) -> None:
        """Every zone has stopped, and the store is still open."""


class Server:
    def __init__(
        self,
        config: Config,
        loop: asyncio.AbstractEventLoop,
        clock: Clock,
        inThread: Callable[[Callable[[], Any]], Awaitable[Any]],
        store: IStore,
        data: Path | None,
        entropy: Callable[[int], bytes] = os.urandom,
        inspector: Inspector | None = None,
        passwordCost: Cost | None = None,
        makeIds: Callable[[str], Ids] = lambda kind: Ids(),
        deploy: "Callable[[Server], Deployment]" = Deployment,
    ) -> None:
        """Recordings go under `data`. Without it, nothing is recorded."""
        loop.set_task_factory(makeTask)
        self.config = config
        self.isDeveloping = False
        """With `--reload`, a saved room that no longer fits its code does not keep the server from starting."""
        self.misfitRooms: set[int] = set()
        """The ids of such rooms."""
        world = World(clock, config.limits, entropy, makeIds("users"), makeIds("rooms"))
        recordingFolder = None if data is None else RecordingFolder(data / "recordings", world, inThread)
        self.zones: dict[str, RunningZone] = {}
        self.runtime = Runtime(
            world,
            loop,
            inThread,
            store,
            recordingFolder,
            inspector or Inspector(),
            passwordCost or Cost(),
            zones=self.zones,
            holdsLease=lambda: self.deployment.holdsLease(),
        )
        self.deployment = deploy(self)
        self.registry = SessionRegistry(self.runtime, self.zones, self.deployment.router)
        self.zones.update(self._makeNewZones(config))
        self.changing = asyncio.Lock()
        """Held while zones or their code change: by a reload, an adoption or the shutdown."""

    def _makeNewZones(self, config: Config) -> dict[str, RunningZone]:
        plans = [plan for name, plan in config.zones.items() if name not in self.zones]
        return {plan.name: RunningZone(self.runtime, plan, self.deployment.linkZone) for plan in plans}

    async def start(self) -> None:
        """Raises `StoreError`, or `ExtensionError` if an extension cannot start. Call `stop` even then."""
        await self.runtime.store.open()
        await self.deployment.open()
        await self._startZones(list(self.zones.values()))
        self.registry.startGraces()

    async def _startZones(self, zones: list[RunningZone]) -> None:
        try:
            await self.deployment.restoreRooms(zones)
        except Refusal as refusal:
            raise StoreError(f"The saved rooms cannot be read: {refusal.message}") from None
        for zone in zones:
            await startZone(zone, self.misfitRooms)
        for zone in zones:
            await announceReady(zone.runners.values())

    async def reload(self, load: Callable[[], Config], afresh: Collection[Subject] = ()) -> ReloadReport:
        """Raises `ConfigError`, `ExtensionError` or `StoreError` if the old code goes on serving.

        Those in `afresh` lose their state if it does not fit the new code.
        """
        async with self.changing:
            if self.runtime.isStopping:
                raise ConfigError("The server is stopping")
            with self.config.loader.replaced():
                config = load()
                try:
                    reloads, added = await self._swap(config, FreshStarts(afresh))
                except BaseException:
                    config.loader.close()
                    raise
            self._adopt(config, report := ReloadReport())
            self.zones.update(added)
            for reload in reloads:
                reload.commit()
            for reload in reloads:
                await reload.finish(self.registry.adopt, report)
            self.registry.startGraces()
            return report

    async def _swap(self, config: Config, fresh: FreshStarts) -> tuple[list[ZoneReload], dict[str, RunningZone]]:
        reloads = [
            ZoneReload(self.zones[name], plan, fresh) for name, plan in config.zones.items() if name in self.zones
        ]
        added = self._makeNewZones(config)
        for reload in reloads:
            await reload.dryRun()
        fresh.check()
        try:
            await self._startZones(list(added.values()))
            await asyncio.gather(*[reload.pause() for reload in reloads])
            for reload in reloads:
                await reload.swap()
        except (ExtensionError, StoreError):
            for reload in reloads:
                await reload.undo()
            for zone in added.values():
                await stopZone(zone)
                self.registry.forget(zone)
            raise
        return reloads, added

    def _adopt(self, config: Config, report: ReloadReport) -> None:
        old = self.config
        fixed = {name: getattr(old.limits, name) for name in _FIXED_LIMITS}
        changed = [name for name, value in fixed.items() if getattr(config.limits, name) != value]
        changed += [name for name in ("listen", "store", "protocols") if getattr(config, name) != getattr(old, name)]
        changed += ["cluster"] if config.keys.cluster != old.keys.cluster else []
        report.needRestart += changed
        limits, keys = attrs.evolve(config.limits, **fixed), attrs.evolve(config.keys, cluster=old.keys.cluster)
        self.config = attrs.evolve(
            config, limits=limits, listen=old.listen, store=old.store, protocols=old.protocols, keys=keys
        )
        self.runtime.world.limits = self.config.limits
        for name, zone in self.zones.items():
            if name not in config.zones and zone.isListed:
                zone.isListed = False
                log.warning("The zone %r takes no more logins. It serves those who are inside until a restart", name)
            if name not in config.zones and zone.public.userCount:
                report.needRestart.append(f"the removal of zone {name!r} (it still has users)")
        for zone in self.zones.values():
            for spec in old.zones[zone.name].specs if zone.isListed and zone.name in old.zones else ():
                spec.isOutdated = spec not in config.zones[zone.name].specs

    async def stop(self) -> bool:
        """Whether everything was saved and stopped within `shutdownTimeout`."""
        await self.deployment.beginStop()
        runtime, seconds = self.runtime, self.config.limits.shutdownTimeout
        runtime.isStopping = True
        hurry = runtime.world.clock.callLater(seconds / 2, self._hurry)
        try:
            async with asyncio.timeout(seconds):
                async with self.changing:
                    await asyncio.gather(*[stopZone(zone) for zone in self.zones.values()])
                self.registry.closeAll()
                await self.deployment.close()
                if runtime.recordingFolder is not None:
                    await runtime.recordingFolder.flush()
                await runtime.store.close()
        except TimeoutError:
            self._nameUnfinished("did not stop within shutdownTimeout", ["the store"])
            return False
        finally:
            hurry.cancel()
            if late := [
                str(runner) for zone in self.zones.values() for runner in zone.allRunners if runner.wasCutShort
            ]:
                log.error("These had a handler cut short: %s", "; ".join(late))
            self.registry.closeAll()
        return not (self._nameUnfinished("could not be saved", []) or late)

    def _hurry(self) -> None:
        for zone in self.zones.values():
            for runner in zone.allRunners:
                runner.hurry()

    def _nameUnfinished(self, complaint: str, otherwise: list[str]) -> list[str]:
        names = [str(runner) for zone in self.zones.values() for runner in zone.allRunners if not runner.hasStopped]
        names += [
            f"the end of {key} in zone {name!r}"
            for name, zone in self.zones.items()
            for key in zone.repository.deletions
        ]
        if names := names or otherwise:
            log.error("These %s: %s", complaint, "; ".join(names))
        return names

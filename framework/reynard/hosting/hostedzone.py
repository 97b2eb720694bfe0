"""A running zone: its core, its extensions, and the routing of events between them."""

import asyncio
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from ..core import events
from ..core.indexes import UserIndex
from ..core.lanes import Lane
from ..core.logins import Logins
from ..core.refusal import Refusal
from ..core.room import Lifetime, Room, RoomOptions
from ..core.rooms import Rooms
from ..core.session import Session
from ..core.user import User
from ..core.zone import Zone
from .errors import ExtensionError, suggest
from .extension import Extension
from .host import Host
from .inputs import Done, EventInput, HookInput
from .plans import ExtensionPlan, ZonePlan
from .roomhost import RoomHost
from .runtime import Runtime
from .settings import structure
from .spec import specOf


class HostedZone:
    def __init__(self, runtime: Runtime, plan: ZonePlan) -> None:
        self.runtime = runtime
        self.plan = plan
        self.name = plan.name
        world = runtime.world
        users = UserIndex(world.limits.maxNameLength)
        self.rooms = Rooms(world, users, self._publish)
        self.public = Zone(plan.name, plan.options.maxUsers, users, self.rooms.index)
        self.logins = Logins(world, self.public, users, self.rooms, self._publish)
        self.hosts: dict[str, Host] = {}
        self.roomHosts: dict[Room, RoomHost] = {}
        self.loggingIn: set[Session] = set()
        # Keeps the zone extensions' newRoom and roomLost in order for each room.
        self._roomLanes: dict[Room, Lane] = {}

    async def start(self) -> None:
        for name, plan in self.plan.extensions.items():
            self.hosts[name] = Host(self, name, plan.spec, _instantiate(plan))
        for host in self.hosts.values():
            if refusal := await self._wait(partial(host.post, HookInput("start"))):
                # Only those that have started are stopped.
                self.hosts = dict(list(self.hosts.items())[: list(self.hosts).index(host.name)])
                raise ExtensionError(f"{host} could not start ({refusal.code})")
        for name, room in self.plan.rooms.items():
            try:
                self._openRoom(name, room.options, None, "kept", room.extension)
            except Refusal as error:
                raise ExtensionError(f"The room {name!r} of zone {self.name!r} cannot be made: {error}") from None
        for roomHost in list(self.roomHosts.values()):
            await self._wait(roomHost.whenIdle)
            if roomHost.breakdown is not None:
                raise ExtensionError(f"{roomHost} could not start")

    async def announceReady(self) -> None:
        input = EventInput(events.ServerReady())
        for host in self.hosts.values():
            host.unheard(input, None, await self._wait(partial(host.post, input)))

    async def stop(self) -> None:
        """A shutdown is not a departure: no room is destroyed, and nobody leaves one."""
        for host in self.hosts.values():
            host.retire()
        for host in self.hosts.values():
            await host.finishHandlers()
        while running := [host for host in self.roomHosts.values() if not host.hasStopped]:
            await asyncio.gather(*[self._wait(host.stop if host.isActive else host.whenIdle) for host in running])
        for host in reversed(self.hosts.values()):
            await host.finishHandlers()
            await self._wait(host.stop)

    def _wait(self, begin: Callable[[Done], None]) -> "asyncio.Future[Refusal | None]":
        ended = self.runtime.loop.create_future()
        begin(lambda result, refusal: None if ended.cancelled() else ended.set_result(refusal))
        return ended

    def createRoom(
        self,
        name: str,
        options: RoomOptions,
        owner: User | None,
        lifetime: Lifetime | None,
        extension: type | None,
        settings: Any,
    ) -> Room:
        if extension is None:
            if settings is not None:
                raise TypeError("settings are those of a room's extension, and this room has none")
            return self._openRoom(name, options, owner, lifetime, None)
        spec = specOf(extension)
        if not spec.isForRooms:
            raise TypeError(f"{extension.__name__} is not a RoomExtension")
        settings = structure(spec.settingsType, dict(settings) if isinstance(settings, Mapping) else settings)
        return self._openRoom(name, options, owner, lifetime, ExtensionPlan(spec, settings))

    def _openRoom(
        self, name: str, options: RoomOptions, owner: User | None, lifetime: Lifetime | None, plan: ExtensionPlan | None
    ) -> Room:
        if plan is None:
            return self.rooms.create(name, options, owner, lifetime)
        extension = _instantiate(plan)
        room = self.rooms.create(name, options, owner, lifetime)
        host = self.roomHosts[room] = RoomHost(self, room, plan.spec, extension)
        host.begin()
        return room

    def admit(self, session: Session, name: str) -> User:
        if session not in self.loggingIn and not session.isClosed:
            raise Refusal("loginRefused", "That client is not asking to log in to this zone.")
        return self.logins.login(session, name)

    def hostOf(self, target: str | Room) -> Host:
        if isinstance(target, str):
            if target not in self.hosts:
                raise LookupError(f"This zone has no extension called {target!r}. {suggest(target, self.hosts)}")
            return self.hosts[target]
        if target.isDestroyed:
            raise Refusal("noSuchRoom", f"There is no room called {target.name}.")
        if target not in self.roomHosts:
            raise LookupError(f"The room {target.name!r} has no extension")
        return self.roomHosts[target]

    def listeners(self, kind: type[events.Event], room: Room | None = None) -> list[Host]:
        """The zone's extensions that handle an event, in the order of the configuration, and then the room's."""
        hosts: Iterable[Host] = self.hosts.values()
        if room in self.roomHosts:
            hosts = (*hosts, self.roomHosts[room])
        return [host for host in hosts if kind in host.spec.handlers]

    def _publish(self, event: Any) -> None:
        input = EventInput(event)
        for host in self.listeners(type(event)):
            lane = self._laneFor(event)
            # Ahead of the client's waiting requests, so that userJoin comes before the user's next command.
            lane.pushUrgent(partial(host.perform, input, partial(self._heard, lane, host, input)))
        for room in event.rooms if isinstance(event, events.UserLost | events.LogOut) else (event.room,):
            if (roomHost := self.roomHosts.get(room)) is not None:
                roomHost.hear(event)
        if isinstance(event, events.RoomLost):
            self._roomLanes.pop(event.room, None)

    def _laneFor(self, event: Any) -> Lane:
        if isinstance(event, events.NewRoom | events.RoomLost):
            return self._roomLanes.setdefault(event.room, Lane(self.runtime.scheduler))
        user: User = event.user
        return user.session.lane

    def _heard(self, lane: Lane, host: Host, input: EventInput, result: Any, refusal: Refusal | None) -> None:
        lane.release()
        host.unheard(input, result, refusal)


def _instantiate(plan: ExtensionPlan) -> Extension[Any]:
    extension = plan.spec.cls()
    extension.settings = plan.settings
    extension.state = plan.spec.stateType()
    return extension

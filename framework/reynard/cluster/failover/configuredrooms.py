"""Adopted rooms that the YAML configures.

Every node has its own room of each configured name, so it runs a dead node's under another name, and only until a
node that is starting asks for it.
"""

import asyncio
from collections.abc import Callable
from contextlib import suppress

import attrs

from ...core.model import Room, User
from ...core.refusal import Refusal
from ...durability.repository import configuredKey
from ...runtime.roomrunner import RoomRunner
from ...runtime.zone import RunningZone
from ...sessions.dispatcher import RequestDispatcher
from ..directory.users import UserDirectory
from ..membership.messenger import EVERYBODY, remote
from ..membership.node import Node
from ..mobility import isOnEveryNode
from .owners import RoomOwners, nameKeyOf


@attrs.define(eq=False)
class AdoptedConfiguredRooms:
    _node: Node
    _zone: RunningZone
    _owners: RoomOwners
    _users: UserDirectory
    _dispatcherOf: Callable[[User], RequestDispatcher | None]
    _leaving: dict[Room, asyncio.Task[None]] = attrs.Factory(dict)

    def closed(self, runner: RoomRunner) -> None:
        """After the room's `RoomLost`."""

        async def letGo() -> None:
            try:
                await self._zone.runtime.waitFor(runner.whenIdle)
                if runner.hasStopped:
                    await self._owners.letGo(runner.lifecycle.key)
            finally:
                del self._leaving[runner.room]

        if runner.lifecycle.key in self._owners.storedAs and not runner.room.isConfigured:
            self._leaving[runner.room] = self._zone.runtime.startTask(letGo())

    async def reclaim(self) -> bool:
        """A starting node asks the others to give such rooms up. Gives whether there is something new to adopt."""
        zone, isAnyFree = self._zone, False
        for name, plan in zone.plan.rooms.items():
            if plan.extension and plan.extension.spec.durable and zone.public.findRoom(name) is None:
                for peer in self._node.readyPeers:
                    with suppress(Refusal):
                        if await self._node.messenger.ask(peer.id, self.giveUp, configuredKey(name)):
                            isAnyFree = True
                            break
        return isAnyFree

    @remote("Lodgers.giveUp")
    async def giveUp(self, nameKey: str) -> bool:
        """Its players resume at the node that asks, as after a stop."""
        zone = self._zone
        if (room := next(filter(self._canGo, self._adoptedAs(nameKey)), None)) is None:
            return False
        players = [user for user in room.users if not user.isBot]
        self._node.expectAdoptions()
        self._node.messenger.tell(EVERYBODY, self._node.expectAdoptions)
        # First, so that the room does not hear them leave.
        zone.roomRunners[room].lifecycle.end()
        for user, dispatcher in [(user, self._dispatcherOf(user)) for user in players]:
            user.session.close(stopping=True)
            dispatcher.end() if dispatcher else zone.logins.logout(user)
        zone.rooms.destroy(room)
        await asyncio.gather(self._leaving[room], *map(self._users.publishNow, players))
        return True

    def _adoptedAs(self, nameKey: str) -> list[Room]:
        keys = [key for key, stored in self._owners.storedAs.items() if nameKeyOf(stored) == nameKey != key]
        rooms = (self._zone.public.findRoom(int(key.removeprefix("room/"))) for key in keys)
        return [room for room in rooms if room is not None]

    def _canGo(self, room: Room) -> bool:
        """Not if somebody inside would lose their session or another game."""
        others = (other for user in room.users for other in user.rooms if other is not room)
        canResume = all(user.isBot or user.session.ticket for user in room.users)
        return canResume and all(isOnEveryNode(other) and not self._zone.isDurable(other) for other in others)

"""Seats that a node holds for users who are on their way to it."""

from typing import Any

from ...core.admission import Asker
from ...core.clock import Cancellable
from ...core.messages.descriptions import describeRoom
from ...core.model import Room, User
from ...core.refusal import Refusal
from ...core.roomoptions import Seat
from ...features.nodes import UserSummary
from ...runtime.zone import RunningZone
from ..membership.messenger import remote
from ..membership.node import Node


class HeldSeats:
    def __init__(self, node: Node, zone: RunningZone) -> None:
        self._zone, self._lifetime = zone, node.options.ticketLifetime
        self._expiries: dict[tuple[Room, str], Cancellable] = {}

    @remote("HeldSeats.hold")
    async def holdFor(
        self,
        summary: UserSummary,
        variables: dict[str, Any],
        roomId: int,
        password: str | None,
        asSpectator: bool,
        asker: Asker,
        displayName: str | None,
    ) -> dict[str, Any]:
        user = self._zone.remoteUsers.proxyFor(summary)
        user.variables = variables
        return await self.hold(user, self._zone.rooms.find(roomId), password, asSpectator, asker, displayName)

    async def hold(
        self,
        user: User,
        room: Room,
        password: str | None,
        asSpectator: bool,
        asker: Asker,
        displayName: str | None = None,
    ) -> dict[str, Any]:
        zone = self._zone
        await zone.vetJoin(user, room, asSpectator, asker, password)
        # Again, since the handlers have taken time.
        zone.checkSeating(room)
        self.take(room, user.key)
        seat = zone.rooms.findSeat(user, room, password, asSpectator, asker, displayName)
        room._held = {**room._held, user.key: seat}
        self.renew(room, user.key)
        zone.rooms.listing.touched(room)
        count, description = "spectatorCount" if asSpectator else "userCount", describeRoom(room)
        return description | {count: description[count] + 1}

    def renew(self, room: Room, key: str) -> None:
        if key not in room._held:
            raise Refusal("unavailable", f"The seat in {room.name} was not held for long enough. Try again.")
        if (room, key) in self._expiries:
            self._expiries[room, key].cancel()
        clock = self._zone.runtime.world.clock
        self._expiries[room, key] = clock.callLater(self._lifetime, self.take, room, key)

    def take(self, room: Room, key: str) -> Seat | None:
        if (expiry := self._expiries.pop((room, key), None)) is None:
            return None
        expiry.cancel()
        held = dict(room._held)
        seat, room._held = held.pop(key), held
        if not room.isDestroyed:
            self._zone.rooms.index.placeFreed(room)
            self._zone.rooms.listing.touched(room)
        return seat

    @remote("HeldSeats.release")
    def release(self, roomId: int, key: str) -> None:
        if (room := self._zone.public.findRoom(roomId)) is not None:
            self.take(room, key)

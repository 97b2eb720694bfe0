"""Seats that a node holds for users who are on their way to it."""

from typing import TYPE_CHECKING, Any, Literal

from ...core.refusal import Refusal
from ...core.room import Room, Seat, describeRoom
from ...core.user import User
from ...core.world import Cancellable
from ..directory.summaries import UserSummary
from ..membership.messenger import remote

if TYPE_CHECKING:
    from ..zone import SharedZone

Asker = Literal["client", "invited", "matchmaking", "server"]
"""A lock or a kick stops the first and the third. The room's `joinRequest` hears of the first two."""


class HeldSeats:
    def __init__(self, zone: "SharedZone") -> None:
        self._zone = zone
        self._expiries: dict[tuple[Room, str], Cancellable] = {}
        zone.node.messenger.serve(self, zone.name)

    @remote("HeldSeats.hold")
    async def hold(
        self,
        summary: UserSummary,
        variables: dict[str, Any],
        roomId: int,
        password: str | None,
        asSpectator: bool,
        asker: Asker,
    ) -> dict[str, Any]:
        """Checks all that a join does. Gives the room as it will be once the user is inside."""
        zone, user = self._zone, self._zone.people.proxyFor(summary)
        user.variables, room = variables, zone.rooms.find(roomId)
        self._check(user, room, password, asker)
        if asker in ("client", "invited"):
            await zone.vetJoin(user, room, asSpectator)
            self._check(user, room, password, asker)
        self.release(roomId, user.key)
        seat = room.freeSeat(user.key, asSpectator)
        room.held = {**room.held, user.key: seat}
        self.renew(room, user.key)
        zone.rooms.listing.touched(room)
        count, description = "spectatorCount" if asSpectator else "userCount", describeRoom(room)
        return description | {count: description[count] + 1}

    def _check(self, user: User, room: Room, password: str | None, asker: Asker) -> None:
        rooms = self._zone.rooms
        rooms.checkExists(room)
        rooms.guesses.check(user, room, password)
        if asker in ("client", "matchmaking"):
            rooms.checkLock(user, room)
        if asker == "matchmaking" and room.isWaiting:
            raise Refusal("roomLocked", f"{room.name} is waiting for its players.")
        self._zone.checkSeating(room)

    def renew(self, room: Room, key: str) -> None:
        if key not in room.held:
            raise Refusal("unavailable", f"The seat in {room.name} was not held for long enough. Try again.")
        if (room, key) in self._expiries:
            self._expiries[room, key].cancel()
        clock = self._zone.runtime.world.clock
        self._expiries[room, key] = clock.callLater(self._zone.node.options.ticketLifetime, self.take, room, key)

    def take(self, room: Room, key: str) -> Seat | None:
        if (expiry := self._expiries.pop((room, key), None)) is None:
            return None
        expiry.cancel()
        held = dict(room.held)
        seat, room.held = held.pop(key), held
        if not room.isDestroyed:
            self._zone.rooms.index.placeFreed(room)
            self._zone.rooms.listing.touched(room)
        return seat

    @remote("HeldSeats.release")
    def release(self, roomId: int, key: str) -> None:
        if (room := self._zone.public.findRoom(roomId)) is not None:
            self.take(room, key)

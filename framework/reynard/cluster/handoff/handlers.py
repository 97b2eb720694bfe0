"""The core requests that may concern another node."""

from functools import partial
from typing import TYPE_CHECKING, Any

from ...core import requests
from ...core.refusal import Refusal
from ...core.user import User
from ...runtime.inputs import Done
from ...runtime.vetoes import finish
from ...runtime.zone import Operation
from ...sessions.handlers import OPERATIONS, sendPrivately
from .moves import Move, canMove

if TYPE_CHECKING:
    from ..zone import SharedZone


def _joinRoom(zone: "SharedZone", user: User, request: requests.JoinRoom, done: Done) -> None:
    async def join() -> dict[str, Any]:
        leave = request.leave
        leaving = (user.room if leave else None) if isinstance(leave, bool) else zone.rooms.joined(user, leave)
        room = await zone.findElsewhere(request.room)
        move = Move(room.card.node, room.id, leaving, isAsked=True)
        return await zone.moves.toRoom(user, move, "client", request.password, request.asSpectator)

    if zone.public.findRoom(request.room) is not None:
        OPERATIONS[requests.JoinRoom](zone, user, request, done)
    else:
        finish(zone.runtime, join(), done)


def _getRoomList(zone: "SharedZone", user: User, request: requests.GetRoomList, done: Done) -> None:
    async def page() -> dict[str, Any]:
        if request.watch:
            await zone.listing.news.untilSubscribed()
        return await zone.listing.pageOfAll(user, request.group, request.after, request.limit)

    def answer(result: Any, refusal: Refusal | None) -> None:
        kept = zone.listing.takeKept(user)
        done(result, refusal)
        zone.listing.tellOne(user, kept)

    if not canMove(user):
        OPERATIONS[requests.GetRoomList](zone, user, request, done)
        return
    user.session.checkCredit(zone.runtime.world)
    if request.watch is not None:
        (zone.listing.watch if request.watch else zone.listing.unwatch)(user, request.group)
    # News that overtook the page would be overwritten by it, though the page may be older.
    zone.listing.keepBack(user)
    finish(zone.runtime, page(), answer)


def _privateMessage(zone: "SharedZone", user: User, request: requests.PrivateMessage, done: Done) -> None:
    async def send() -> None:
        recipient = await zone.locateUser(request.to)
        zone.rooms.checkPresent(user)
        refusal: Refusal | None = await zone.runtime.waitFor(partial(sendPrivately, zone, user, recipient, request))
        if refusal is not None:
            raise refusal

    if zone.public.findUser(request.to) is not None:
        OPERATIONS[requests.PrivateMessage](zone, user, request, done)
    else:
        finish(zone.runtime, send(), done)


SHARED_OPERATIONS: dict[type[requests.Request], Operation] = {
    requests.JoinRoom: _joinRoom,
    requests.GetRoomList: _getRoomList,
    requests.PrivateMessage: _privateMessage,
}

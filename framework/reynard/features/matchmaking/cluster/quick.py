"""Join-or-create across nodes. One node at a time may make a room of a kind, so that players are not left apart."""

import asyncio
import hashlib
from contextlib import suppress
from typing import Any
from weakref import WeakValueDictionary

from ....cluster.errors import DirectoryDown, unavailable
from ....cluster.handoff.moves import Move
from ....cluster.zone import SharedZone
from ....core.data.codec import encode
from ....core.messages.descriptions import describeRoom
from ....core.model import User
from ....core.refusal import Refusal
from .. import requests
from ..quick import QuickJoins

_CANDIDATES = 10
_PAUSE = 0.01
_JUST_TAKEN = ("noSuchRoom", "roomFull", "roomLocked", "wrongPassword")


class ClusterQuickJoins(QuickJoins):
    zone: SharedZone
    _locks: "WeakValueDictionary[str, asyncio.Lock]"

    def __init__(self, zone: SharedZone, options: Any) -> None:
        super().__init__(zone, options)
        self.node = zone.node
        self._locks = WeakValueDictionary()

    async def _quickJoin(self, user: User, request: requests.QuickJoin) -> dict[str, Any]:
        self.checkChoices(request)
        if self._isServedHere(user, request):
            return describeRoom(self.seat(user, request.game, request.where))
        digest = hashlib.blake2b(encode((request.game, sorted(request.where.items()))), digest_size=12).hexdigest()
        kind = f"{self.zone.name}/{digest}"
        # One at a time, or a crowd would all ask for the same seat.
        async with self._locks.setdefault(kind, asyncio.Lock()):
            deadline = self.zone.runtime.loop.time() + self.node.options.requestTimeout
            while (room := await self._try(user, request, kind)) is None:
                if self.zone.runtime.loop.time() > deadline:
                    raise unavailable()
                await asyncio.sleep(_PAUSE)
            return room

    def _isServedHere(self, user: User, request: requests.QuickJoin) -> bool:
        mustStay = not (self.node.readyPeers and self.zone.moves.isFreeToGo(user, user.room))
        return self.find(user, request.game, request.where) is not None or mustStay

    async def _try(self, user: User, request: requests.QuickJoin, kind: str) -> dict[str, Any] | None:
        """None while another node is making a room."""
        if self._isServedHere(user, request):
            return describeRoom(self.seat(user, request.game, request.where))
        if (joined := await self._joinElsewhere(user, request)) is not None:
            return joined
        if not await self.node.directory.lock(kind, self.node.options.requestTimeout / 3):
            return None
        try:
            if (joined := await self._joinElsewhere(user, request)) is not None:
                return joined
            joined = describeRoom(room := self.seat(user, request.game, request.where))
            await self.zone.listing.publishNow(room)
            return joined
        finally:
            with suppress(DirectoryDown):
                await self.node.directory.unlock(kind)

    async def _joinElsewhere(self, user: User, request: requests.QuickJoin) -> dict[str, Any] | None:
        after: int | None = 0
        while after is not None:
            rooms, after = await self.zone.listing.search(request.where, request.game, True, after, _CANDIDATES)
            ready = {peer.id for peer in self.node.readyPeers}
            for room in (room for room in rooms if room.card.node in ready):
                try:
                    move = Move(room.card.node, room.id, user.room, isAsked=True)
                    return await self.zone.moves.toRoom(user, move, "matchmaking")
                except Refusal as refusal:
                    if refusal.code not in _JUST_TAKEN:
                        raise
        return None

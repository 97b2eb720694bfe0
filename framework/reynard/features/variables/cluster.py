from typing import Any

from ...cluster.handoff.moves import canMove
from ...cluster.zone import SharedZone
from ...core.listing import merge
from ...core.model import User
from . import requests
from .feature import Variables, describeFound

# In bytes of requests. Redis may walk a thousand rooms for one search.
_SEARCH_COST = 4096


class ClusterVariables(Variables):
    zone: SharedZone

    async def _findRooms(self, user: User, request: requests.FindRooms) -> dict[str, Any]:
        if not canMove(user):
            return await super()._findRooms(user, request)
        user.session.checkCredit(self.world)
        size = self.zone.listing.sizeFor(request.limit)
        query = request.where, request.group, request.hasSpace, request.after or 0, size + 1
        local = self.find(*query, user)
        user.session.charge(self.world, _SEARCH_COST)
        elsewhere, end = await self.zone.listing.search(*query, isClient=True)
        rooms, next = merge(local, elsewhere, end, size)
        self.zone.listing.chargeForPage(user, len(rooms))
        shown = [room for room in rooms if not room.isDestroyed and room.showsVariablesTo(user)]
        return {"rooms": [describeFound(room) for room in shown], "next": next}

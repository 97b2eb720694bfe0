"""The routes about users."""

from collections.abc import Iterable
from itertools import chain
from typing import Annotated, Any

import attrs
from msgspec import Meta

from ..app.server import Server
from ..core.messages.chat import checkText
from ..core.messages.descriptions import describeUser
from ..core.model import User, deliver
from ..core.refusal import Refusal
from ..features.moderation.enforcer import Enforcer, Target, pageAfter
from ..features.moderation.feature import announcement
from ..features.moderation.sanctions import Kind, Sanction
from ..runtime.zone import RunningZone
from .endpoints import Caller, Limit, Offset, Search, endpoint, searchPage, zoneNamed, zonesNamed

UserKey = Annotated[str, Meta(pattern=r"^[abg][\w-]{16}$")]


def describeForAdmin(zone: RunningZone, user: User) -> dict[str, Any]:
    return {
        **describeUser(user),
        "zone": zone.name,
        "address": user.session.address,
        "isAway": user.isAway,
        "isBot": user.isBot,
        "rooms": [{"id": room.id, "name": room.name} for room in user.rooms],
    }


def _describeSanction(sanction: Sanction) -> dict[str, Any]:
    return sanction.describe() | {"address": sanction.network}


@attrs.frozen
class UserRoutes:
    _server: Server

    @endpoint("GET", "users")
    def users(
        self, caller: Caller, zone: str | None = None, search: Search = "", offset: Offset = 0, limit: Limit = 50
    ) -> dict[str, Any]:
        """Searches by name or address. Gives `total` and `users`.

        Each has `id`, `name`, `key`, `role`, `zone`, `address`, `isAway`, `isBot` and `rooms`. A cluster lists them
        node after node, each with its `node`.
        """
        zones = zonesNamed(self._server, zone)
        page, total = searchPage(
            zones, lambda each: each.users.byFoldedName, lambda user: user.session.address, search, offset, limit
        )
        return {"users": [describeForAdmin(*pair) for pair in page], "total": total}

    @endpoint("POST", "zones/{zone}/users/{user}/kick")
    async def kick(self, caller: Caller, zone: str, user: int, reason: str = "") -> None:
        """Kicks the user. In a cluster, it follows one who is moving."""
        enforcer = zoneNamed(self._server, zone).features.need(Enforcer)
        target = await enforcer.locateUser(user)
        caller.details["name"] = target.name
        enforcer.kick(target, reason, caller.name)

    @endpoint("GET", "sanctions")
    def allSanctions(self, caller: Caller, zone: str | None = None, after: str | None = None) -> dict[str, Any]:
        """Gives `next`, and the `sanctions` in force in every zone, each with its `address` and its `zone`."""
        enforcers = {each.name: each.features.need(Enforcer) for each in zonesNamed(self._server, zone)}
        page, following = pageAfter(chain.from_iterable(each.inForce() for each in enforcers.values()), after)
        rows = [
            _describeSanction(sanction) | {"zone": name}
            for sanction in page
            for name, enforcer in enforcers.items()
            if enforcer.sanctions.byId.get(sanction.id) is sanction
        ]
        return {"sanctions": rows, "next": following}

    @endpoint("GET", "zones/{zone}/sanctions")
    def sanctions(self, caller: Caller, zone: str, after: str | None = None) -> dict[str, Any]:
        """Gives `next`, and the zone's `sanctions` as a moderator gets them, each also with its `address`."""
        page, following = pageAfter(zoneNamed(self._server, zone).features.need(Enforcer).inForce(), after)
        return {"sanctions": [_describeSanction(each) for each in page], "next": following}

    @endpoint("POST", "zones/{zone}/sanctions")
    async def impose(
        self,
        caller: Caller,
        zone: str,
        kind: Kind,
        name: str | None = None,
        key: UserKey | None = None,
        address: str | None = None,
        guestAddress: str = "",
        reason: str = "",
        seconds: float | None = None,
    ) -> dict[str, Any]:
        """Bans or mutes an account, an address or both, and gives the sanction. A guest's takes their address.

        `key` picks a listed user, who may have left. For a guest, give their `name` and `guestAddress` with it.
        """
        enforcer = zoneNamed(self._server, zone).features.need(Enforcer)
        if name is None and key is None and address is None:
            raise Refusal("badRequest", "Give a name, an address, or both.")
        if key is not None:
            target = await enforcer.targetListed(key, name or "", guestAddress or address or "")
        else:
            target = Target() if name is None else await enforcer.targetNamed(name, byAddress=False)
        if address is None and kind == "ban" and target.role == "guest":
            # Nothing else would keep a guest out.
            address = caller.details["address"] = target.guestAddress
        sanction = await enforcer.impose(kind, target.at(address), reason, seconds, caller.name)
        caller.details["id"] = sanction["id"]
        return sanction

    @endpoint("DELETE", "zones/{zone}/sanctions/{id}")
    async def lift(self, caller: Caller, zone: str, id: str) -> dict[str, Any]:
        """Lifts the sanction. Gives `remaining`: those of its kind that still cover its address."""
        enforcer = zoneNamed(self._server, zone).features.need(Enforcer)
        if (sanction := enforcer.sanctions.byId.get(id)) is not None:
            caller.details |= {"kind": sanction.kind, "name": sanction.name, "address": sanction.network}
        remaining, _ = pageAfter(await enforcer.lift(id), None)
        return {"remaining": [_describeSanction(each) for each in remaining]}

    @endpoint("POST", "announcements")
    def announce(self, caller: Caller, text: str, zone: str | None = None, room: int | None = None) -> dict[str, int]:
        """Sends the text to everybody, a zone or a room, on every node. Gives the number of `recipients`."""
        zones = zonesNamed(self._server, zone)
        if room is not None and zone is None:
            raise Refusal("badRequest", "A room needs its zone.")
        users: Iterable[User] = (user for each in zones for user in each.public.users)
        recipients = list(users if room is None else zones[0].rooms.find(room).users)
        deliver(announcement(checkText(text, self._server.config.limits), None), recipients)
        return {"recipients": len(recipients)}

"""What owners and moderators do: change a room, kick and ban."""

from functools import partial
from typing import Any, ClassVar

import attrs

from ...core import requests
from ...core.admission import isRunBy
from ...core.messages.descriptions import describeRoom
from ...core.model import Room, User
from ...core.refusal import Refusal
from ...features.feature import OwnerRequest
from ...features.matchmaking import requests as matchmaking
from ...features.matchmaking.owners import Owners
from ...features.moderation import requests as moderation
from ...runtime.zone import RunningZone
from ...sessions.protocolrequest import ProtocolRequest
from ..smartfox import Data
from .client import Client, Expulsion, clientOf
from .parameters import read
from .shapes import Id

_DEFAULT_HOURS = 24
_BY_ADDRESS = 0
_MAX_DELAY = 30


class ChangeRoom(matchmaking.ChangeRoom, OwnerRequest, ProtocolRequest):
    name: str | None = None

    def serve(self, zone: RunningZone, user: User) -> Data:
        zone.features.handlerOf(self)
        if not isRunBy(room := zone.rooms.find(self.room or 0), user):
            raise Refusal("notOwner", f"Only the owner of {room.name} can do that.")
        self.change(zone, user, room)
        return describeRoom(room)

    def change(self, zone: RunningZone, user: User, room: Room) -> None:
        if self.name is not None:
            # Everybody sees a room's name, and an extension may look a room up by it.
            if not user.hasRole("moderator"):
                zone.checkAllowed(requests.CreateRoom())
                if not zone.plan.options.allowCreateRoom:
                    raise Refusal("notAllowed", "This zone does not let clients name rooms.")
            zone.features.checkShown(user, self.name)
            zone.features.checkName(self.name)
            zone.rooms.rename(room, self.name)
        else:
            zone.features.need(Owners).checkResize(user, room, self.maxUsers, self.maxSpectators)
            zone.rooms.change(room, None, self.maxUsers, self.maxSpectators)


class ChangePassword(ChangeRoom):
    standsFor: ClassVar[type] = ChangeRoom
    holdsSecrets = True
    password: str = ""

    def change(self, zone: RunningZone, user: User, room: Room) -> None:
        zone.rooms.adjust(room, attrs.evolve(room._options, password=self.password or None), room.isLocked)


def changeRoom(id: Id, client: Client, parameters: Data) -> None:
    roomId = read(parameters, "r", int)
    if id is Id.renameRoom:
        request = ChangeRoom(room=roomId, name=read(parameters, "n", str))
    elif id is Id.roomPassword:
        request = ChangePassword(room=roomId, password=read(parameters, "p", str, ""))
    else:
        sizes = (read(parameters, key, int, None) for key in ("u", "s"))
        request = ChangeRoom(None, *sizes, room=roomId)
    before = client.shown.get(roomId, {}).get(id)

    def changed(room: Data) -> None:
        # The client waits for an answer even if nothing that it can see has changed.
        if (shown := client.shown.get(roomId)) is not None and shown.get(id) == before:
            shown.pop(id, None)
        client.showChanges(room)

    def refused(refusal: Refusal) -> None:
        client.refusing(id, (request.name if refusal.code == "nameTaken" else None) or client.roomName(roomId))(refusal)

    client.submit(request, changed, refused)


async def _expel(request: "Kick | Ban", zone: RunningZone, user: User) -> Any:
    """The moderation feature decides. A 2X target is then shown the moderator's words in its own way."""
    handler, target = zone.features.handlerOf(request), zone.public.findUser(request.name)
    if target is None or target.isAway or (client := clientOf(target)) is None:
        return await handler(user, request)
    client.expulsions.append(expulsion := Expulsion(user, request.reason, min(request.delay, _MAX_DELAY)))
    try:
        return await handler(user, request)
    finally:
        client.expulsions.remove(expulsion)


class Kick(moderation.Kick, ProtocolRequest):
    delay: int = 0

    def serve(self, zone: RunningZone, user: User) -> Any:
        return _expel(self, zone, user)


class Ban(moderation.Ban, ProtocolRequest):
    delay: int = 0

    def serve(self, zone: RunningZone, user: User) -> Any:
        return _expel(self, zone, user)


def kickOrBan(client: Client, parameters: Data) -> None:
    """The C# client sends some kicks with the id of a ban, so the mode tells them apart."""
    name, reason = client.nameOf(read(parameters, "u", int)), read(parameters, "m", str, "")
    delay = read(parameters, "d", int, 0)
    if (mode := read(parameters, "b", int, None)) is None:
        client.submit(Kick(name, reason, delay), None, partial(client.sendError, "kick"))
    else:
        seconds = 3600 * (read(parameters, "dh", int, 0) or _DEFAULT_HOURS)
        client.submit(Ban(name, reason, seconds, mode == _BY_ADDRESS, delay), None, partial(client.sendError, "ban"))

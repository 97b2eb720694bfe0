"""What owners and moderators do: change a room, kick and ban."""

from functools import partial
from typing import Any, ClassVar

import attrs

from ...core.admission import isRunBy
from ...core.messages.chat import checkText
from ...core.messages.descriptions import describeRoom
from ...core.model import Room, User, deliver
from ...core.refusal import Refusal
from ...features.feature import OwnerRequest, present, requireRole
from ...features.matchmaking import requests as matchmaking
from ...features.matchmaking.owners import Owners
from ...features.moderation import requests as moderation
from ...features.moderation.feature import announcement, checkOutranks
from ...runtime.zone import RunningZone
from ...sessions.protocolrequest import ProtocolRequest
from ..smartfox import Data
from .client import Client
from .parameters import read
from .shapes import Id

_DEFAULT_HOURS = 24
_BY_ADDRESS = 0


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


async def _tellAndExpel(request: "Kick | Ban", zone: RunningZone, user: User) -> Any:
    handler = zone.features.handlerOf(request)
    if request.reason:
        requireRole(user, "moderator")
        target = present(await zone.locateUser(request.name))
        checkOutranks(user, target.role)
        deliver(announcement(checkText(request.reason, zone.runtime.world.limits), user), (target,))
    return await handler(user, request)


class Kick(moderation.Kick, ProtocolRequest):
    def serve(self, zone: RunningZone, user: User) -> Any:
        return _tellAndExpel(self, zone, user)


class Ban(moderation.Ban, ProtocolRequest):
    def serve(self, zone: RunningZone, user: User) -> Any:
        return _tellAndExpel(self, zone, user)


def kickOrBan(client: Client, parameters: Data) -> None:
    """The C# client sends some kicks with the id of a ban, so the mode tells them apart."""
    name, reason = client.nameOf(read(parameters, "u", int)), read(parameters, "m", str, "")
    if (mode := read(parameters, "b", int, None)) is None:
        client.submit(Kick(name, reason), None, partial(client.sendError, "kick"))
    else:
        seconds = 3600 * (read(parameters, "dh", int, 0) or _DEFAULT_HOURS)
        client.submit(Ban(name, reason, seconds, mode == _BY_ADDRESS), None, partial(client.sendError, "ban"))

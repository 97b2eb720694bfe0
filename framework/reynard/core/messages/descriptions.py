"""Users and rooms as clients are told of them."""

from typing import Any

from ..model import Room, User
from ..roomoptions import Seat


def describeUser(user: User) -> dict[str, Any]:
    return {"id": user.id, "name": user.name, "key": user.key, "role": user.role}


def describeRoom(room: Room) -> dict[str, Any]:
    """That of an unlisted room holds its code, so it is only for those who may enter."""
    description = {
        "id": room.id,
        "name": room.name,
        "group": room.group,
        "isGame": room.isGame,
        "isLimbo": room.isLimbo,
        "hasPassword": room.hasPassword,
        "isLocked": room.isLocked,
        "ownerId": room.owner.id if room.owner else None,
        "userCount": room.userCount,
        "maxUsers": room.maxUsers,
        "spectatorCount": room.spectatorCount,
        "maxSpectators": room.maxSpectators,
        "codeVersion": room.codeVersion,
        **({"matchPhase": room.matchPhase} if room.matchPhase else {}),
    }
    return description if room.isListed else description | {"code": room.code}


def describeMember(user: User, seat: Seat) -> dict[str, Any]:
    return {
        **describeUser(user),
        "displayName": seat.displayName or user.name,
        "playerId": seat.playerId,
        "isSpectator": seat.isSpectator,
        "isAway": user.isAway,
        "isBot": user.isBot,
    }


def describeArrival(user: User, seat: Seat) -> dict[str, Any]:
    """A member whom the recipient has not met."""
    return {**describeMember(user, seat), "variables": user.variables}

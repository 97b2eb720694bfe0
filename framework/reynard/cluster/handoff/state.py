"""What a user takes along to another node. It is a wire format between two releases, so its fields are fixed."""

from typing import Any, Self

import msgspec

from ...core.data.values import plain
from ...core.model import User
from ...core.requests import Call, JoinMe
from ...features.friends.feature import Friends
from ...features.matchmaking.queues import Queues
from ...features.moderation.enforcer import Enforcer
from ...features.moderation.sanctions import Sanction
from ...features.nodes import Move, UserSummary
from ...runtime.zone import RunningZone
from ..mobility import isOnEveryNode


class PendingRequest(msgspec.Struct):
    """The request during which the user has moved. It is either answered or, with `again`, run anew."""

    id: int | None
    result: Any = None
    again: tuple[str | None, Any, str | None] | None = None
    """A command, its arguments and its extension. The command None stands for joinMe."""

    @classmethod
    def toRepeat(cls, id: int | None, request: Call | JoinMe) -> Self:
        return cls(
            id, again=(request.cmd, request.arguments, request.ext) if isinstance(request, Call) else (None,) * 3
        )


class HandoffState(msgspec.Struct, kw_only=True):
    """All that a user takes along to another node."""

    user: UserSummary
    lastRequest: int
    request: PendingRequest | None = msgspec.field(name="errand")
    roomId: int | None
    copies: list[str] = msgspec.field(name="twins")
    """The names of the user's rooms of which every node has its own."""
    variables: dict[str, Any]
    watches: list[str | None]
    blocks: dict[str, str]
    mute: Sanction | None
    queue: tuple[str, float, float] | None
    features: dict[str, Any] = {}
    """What each part's `packUser` gave, by its name."""


def packUser(
    zone: RunningZone, user: User, move: Move, lastRequest: int, request: PendingRequest | None
) -> HandoffState:
    friends, queues = zone.features.get(Friends), zone.features.get(Queues)
    return HandoffState(
        user=UserSummary.of(user, zone.otherNodes.id),
        lastRequest=lastRequest,
        request=request,
        roomId=move.roomId,
        copies=[room.name for room in user.rooms if room is not move.leaving and isOnEveryNode(room)],
        variables=dict(user.variables),
        watches=list(zone.rooms.listing.watchedBy(user)),
        blocks=friends.guestBlocks.get(user.key, {}) if friends else {},
        mute=zone.features.need(Enforcer).sanctions.find("mute", user.key),
        queue=queues.placeOf(user) if queues else None,
        features={part.name: plain(data) for part in zone.features if (data := part.packUser(user)) is not None},
    )

"""Limits how many rooms of one group users may have made."""

from collections.abc import Iterable

import attrs

from .limits.addresses import networkOf
from .limits.share import isExempt
from .model import Room, User
from .refusal import Refusal
from .roomoptions import Maker


def makerFor(user: User) -> Maker:
    return Maker(user.key, networkOf(user.session.address))


@attrs.frozen
class RoomQuota:
    """For `createRoom`: the most rooms of its group that a node may have. Durable ones still count after a restart."""

    user: User
    """Whom the room is made for."""
    total: int | None = attrs.field(default=None, kw_only=True)
    """The most in all."""
    perUser: int = attrs.field(default=5, kw_only=True)
    """The most that were made for this user."""
    perAddress: int = attrs.field(default=50, kw_only=True)
    """The most that were made for this user's address or IPv6 /64, unless that is loopback."""


def checkQuota(quota: RoomQuota, rooms: Iterable[Room]) -> None:
    maker, makers = makerFor(quota.user), [room._maker for room in rooms]
    if quota.total is not None and len(makers) >= quota.total:
        raise Refusal("tooManyRooms", "There is no room for another game. Try again later.")
    known = list(filter(None, makers))
    if sum(other.key == maker.key for other in known) >= quota.perUser:
        raise Refusal("tooManyRooms", "You have started too many games. End one first.")
    # A guest gets a new key by logging in again, so the address counts too.
    if not isExempt(maker.network) and sum(other.network == maker.network for other in known) >= quota.perAddress:
        raise Refusal("tooManyRooms", "Too many games have been started from your address. End one first.")

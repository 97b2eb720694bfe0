"""The stored form of a durable room, in MessagePack. Every later release must read it: add fields with defaults.

Each room is one record in the namespace `ZONE:rooms`. It holds the room's password and its players' secrets, but of a
resume token only a digest.
"""

from collections.abc import Mapping
from typing import Any

import msgspec

from ..core.data.codec import DAMAGE
from ..core.roles import Role
from ..core.roomoptions import Claim, Lifetime, Maker, RoomOptions, Seat
from ..extension.errors import ExtensionError
from ..matches.state import MatchState
from ..runtime.timers import Timer

FORMAT = 1


class SavedTicket(msgspec.Struct):
    digest: bytes
    secret: bytes
    confirmed: int


class SavedMember(msgspec.Struct):
    id: int
    name: str
    key: str
    seat: Seat
    joinedAt: float
    lastRequest: int
    ticket: SavedTicket | None
    bot: str | None
    role: Role = "guest"
    variables: Mapping[str, Any] = {}


class _Versioned(msgspec.Struct):
    format: int


class SavedRoom(_Versioned):
    id: int
    name: str
    options: RoomOptions
    lifetime: Lifetime
    ownerKey: str | None
    expiresAfter: float | None
    emptySince: float | None
    reserved: dict[str, Seat]
    members: list[SavedMember]
    extension: str
    settings: Any
    codeVersion: str | None
    shape: str
    state: bytes
    randomKey: bytes
    randomDrawn: int
    timers: tuple[Timer, ...]
    lastTimerId: int
    isLocked: bool = False
    variables: Mapping[str, Any] = {}
    claims: Mapping[str, Claim] = {}
    waitingSince: float | None = None
    code: str | None = None
    stamp: int = 0
    """A random number, which shows whether a commit went through when the store's answer was lost."""
    match: MatchState | None = None
    maker: Maker | None = None
    latecomers: tuple[str, ...] = ()
    condition: tuple[str, Any] | None = None
    """The kind and the terms of the room's `Condition`."""


_decodeFormat = msgspec.msgpack.Decoder(_Versioned).decode
_decodeRoom = msgspec.msgpack.Decoder(SavedRoom).decode


class NewerFormat(ExtensionError):
    pass


def decodeRoom(packed: bytes) -> SavedRoom:
    try:
        if (format := _decodeFormat(packed).format) > FORMAT:
            raise NewerFormat(f"it was saved by a newer release of Reynard, in format {format}")
        return _decodeRoom(packed)
    except DAMAGE as error:
        raise ExtensionError(f"its record is damaged ({error})") from None

from typing import Any

from msgspec import field

from ...core.requests import Request, RoomRequest
from ..feature import SeatRequest


class QuickJoin(SeatRequest):
    game: str
    where: dict[str, Any] = field(default_factory=dict)
    displayName: str | None = None


class CreateGame(SeatRequest):
    game: str
    isListed: bool = False
    where: dict[str, Any] = field(default_factory=dict)
    maxPlayers: int | None = None
    asSpectator: bool = False
    displayName: str | None = None


class GetGames(Request):
    game: str
    watch: bool | None = None


class EnterQueue(Request):
    game: str


class GetQueue(Request):
    pass


class LeaveQueue(Request):
    pass


class Invite(RoomRequest):
    name: str


class AnswerInvitation(SeatRequest):
    id: int
    accept: bool
    asSpectator: bool = False


class ChangeRoom(RoomRequest):
    isLocked: bool | None = None
    maxUsers: int | None = None
    maxSpectators: int | None = None


class KickFromRoom(RoomRequest):
    name: str

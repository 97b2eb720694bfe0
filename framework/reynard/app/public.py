"""Every name that an extension author needs. Import them from `reynard`."""

from ..config.document import ConfigError, readYaml
from ..core.events import (
    ClientRequest,
    DisplayNameChanged,
    JoinMe,
    JoinRequest,
    LoginRequest,
    LogOut,
    MatchRated,
    NewRoom,
    PlayerSwitched,
    PrivateMessage,
    PublicMessage,
    RoomChanged,
    RoomLost,
    RoomVariablesChanged,
    ServerReady,
    SpectatorSwitched,
    UserAway,
    UserBack,
    UserExit,
    UserJoin,
    UserLost,
    UserVariablesChanged,
)
from ..core.messages.packed import Packed
from ..core.model import Room, Session, User
from ..core.refusal import Refusal
from ..core.roomquota import RoomQuota
from ..core.zone import Zone
from ..extension.base import RoomExtension, ZoneExtension, command, daily, event, route, tickInput, weekly
from ..extension.bot import Bot
from ..extension.routes import HttpRequest, HttpResponse
from ..extension.spatial import SpatialIndex
from ..features.accounts.callers import Caller
from ..interfaces import Identity
from ..matches.api import Match
from ..matches.events import AttendanceChanged, MatchEnded, MatchStarted
from ..matches.state import MatchResult, MatchSeat
from ..sync.entities import Entities

__all__ = [
    "AttendanceChanged",
    "Bot",
    "Caller",
    "ClientRequest",
    "ConfigError",
    "DisplayNameChanged",
    "Entities",
    "HttpRequest",
    "HttpResponse",
    "Identity",
    "JoinMe",
    "JoinRequest",
    "LogOut",
    "LoginRequest",
    "Match",
    "MatchEnded",
    "MatchRated",
    "MatchResult",
    "MatchSeat",
    "MatchStarted",
    "NewRoom",
    "Packed",
    "PlayerSwitched",
    "PrivateMessage",
    "PublicMessage",
    "Refusal",
    "Room",
    "RoomChanged",
    "RoomExtension",
    "RoomLost",
    "RoomQuota",
    "RoomVariablesChanged",
    "ServerReady",
    "Session",
    "SpatialIndex",
    "SpectatorSwitched",
    "User",
    "UserAway",
    "UserBack",
    "UserExit",
    "UserJoin",
    "UserLost",
    "UserVariablesChanged",
    "Zone",
    "ZoneExtension",
    "command",
    "daily",
    "event",
    "readYaml",
    "route",
    "tickInput",
    "weekly",
]

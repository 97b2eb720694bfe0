"""Every name that an extension author needs."""

from .core.events import (
    JoinMe,
    JoinRequest,
    LoginRequest,
    LogOut,
    NewRoom,
    PlayerSwitched,
    PrivateMessage,
    PublicMessage,
    RoomLost,
    ServerReady,
    SpectatorSwitched,
    UserAway,
    UserBack,
    UserExit,
    UserJoin,
    UserLost,
)
from .core.refusal import Refusal
from .core.room import Room
from .core.session import Session
from .core.user import User
from .core.zone import Zone
from .hosting.bot import Bot
from .hosting.extension import RoomExtension, ZoneExtension, command, event

__all__ = [
    "Bot",
    "JoinMe",
    "JoinRequest",
    "LogOut",
    "LoginRequest",
    "NewRoom",
    "PlayerSwitched",
    "PrivateMessage",
    "PublicMessage",
    "Refusal",
    "Room",
    "RoomExtension",
    "RoomLost",
    "ServerReady",
    "Session",
    "SpectatorSwitched",
    "User",
    "UserAway",
    "UserBack",
    "UserExit",
    "UserJoin",
    "UserLost",
    "Zone",
    "ZoneExtension",
    "command",
    "event",
]

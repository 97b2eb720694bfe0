"""The Python client, for bots, tests and tools. It runs on asyncio."""

from reynard.client.client import Client
from reynard.client.connecting import connect
from reynard.client.fetching import RouteResponse, RouteToken
from reynard.client.room import Room
from reynard.client.shapes import (
    FoundRoom,
    FoundRooms,
    Friend,
    FriendList,
    Invitation,
    Leaderboard,
    Member,
    Person,
    RankedStanding,
    RoomInfo,
    RoomList,
    Sanction,
    SanctionList,
    ScoreEntry,
    ScorePage,
    Standing,
    User,
    UserInfo,
)
from reynard.core.refusal import Refusal

__all__ = [
    "Client",
    "FoundRoom",
    "FoundRooms",
    "Friend",
    "FriendList",
    "Invitation",
    "Leaderboard",
    "Member",
    "Person",
    "RankedStanding",
    "Refusal",
    "Room",
    "RoomInfo",
    "RoomList",
    "RouteResponse",
    "RouteToken",
    "Sanction",
    "SanctionList",
    "ScoreEntry",
    "ScorePage",
    "Standing",
    "User",
    "UserInfo",
    "connect",
]

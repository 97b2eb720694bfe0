"""The Python client, for bots, tests and tools. It runs on asyncio."""

from reynard.client.client import Client
from reynard.client.connecting import connect
from reynard.client.room import Room
from reynard.client.shapes import Member, RoomInfo, RoomList, User
from reynard.core.refusal import Refusal

__all__ = ["Client", "Member", "Refusal", "Room", "RoomInfo", "RoomList", "User", "connect"]

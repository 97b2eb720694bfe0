"""The test kit: a whole server in memory, on a virtual clock, with scripted clients."""

from .client import Pending, ScriptedClient
from .server import MemoryServer

__all__ = ["MemoryServer", "Pending", "ScriptedClient"]

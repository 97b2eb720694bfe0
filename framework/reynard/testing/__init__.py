"""The test kit: a whole server in memory, on a virtual clock, with scripted clients."""

from .client import Pending, ScriptedClient
from .replay import checkReplay
from .secrecy import checkSecrecy
from .server import MemoryServer
from .survival import checkSurvival

__all__ = ["MemoryServer", "Pending", "ScriptedClient", "checkReplay", "checkSecrecy", "checkSurvival"]

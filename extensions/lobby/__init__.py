"""The lobby: accounts, rooms, friends and moderation, around a rated game of rock, paper, scissors."""

from .duel import Duel
from .extension import Lobby

__all__ = ["Duel", "Lobby"]

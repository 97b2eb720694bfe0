"""MahJong: Japanese riichi for four, with bots in the empty seats."""

from .lobby import Lobby
from .table import Table

__all__ = ["Lobby", "Table"]

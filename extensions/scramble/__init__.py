"""Scramble: a tile rummy for two, played in one sitting or over days."""

from .lobby import Lobby
from .table import Table

__all__ = ["Lobby", "Table"]

"""Spies: search a building, trap your rivals, and be the first out with everything."""

from .lobby import Lobby
from .table import Table

__all__ = ["Lobby", "Table"]

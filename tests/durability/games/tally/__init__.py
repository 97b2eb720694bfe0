"""A game of several modules, for tests that edit a copy of it."""

from .room import Tally

__all__ = ["Tally"]

"""Beacon: the server moves a marker, and its watchers glide after it."""

from .extension import Beacon

__all__ = ["Beacon"]

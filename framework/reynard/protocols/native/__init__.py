"""Reynard's own protocol."""

from .codec import NativeProtocol

__all__ = ["NativeProtocol"]

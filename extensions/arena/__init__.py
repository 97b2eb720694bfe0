"""Arena: move, eat, grow and shoot, at 30 ticks a second."""

from .extension import Arena

__all__ = ["Arena"]

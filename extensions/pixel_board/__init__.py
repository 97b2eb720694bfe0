"""The pixel board: small rooms of people drawing on one grid."""

from .extension import Board, Lobby

__all__ = ["Board", "Lobby"]

"""The pixel board: small rooms of people drawing on one grid."""

from .extension import Board, Gallery, Lobby

__all__ = ["Board", "Gallery", "Lobby"]

"""Keeps what must outlast the process. A plug-in imports what it needs from here, which leaves out SQLAlchemy."""

from .errors import StoreError, conflict, unavailable
from .keys import checkKeys

__all__ = ["StoreError", "checkKeys", "conflict", "unavailable"]

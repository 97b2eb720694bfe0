"""Keeps what must outlast the process. A plug-in imports what it needs from here, which leaves out SQLAlchemy."""

from ..interfaces import Expiring
from .errors import StoreError, conflict, unavailable
from .keys import checkKeys

__all__ = ["Expiring", "StoreError", "checkKeys", "conflict", "unavailable"]

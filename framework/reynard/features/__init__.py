"""Features: what a zone can turn on in its YAML, a folder each. These are the names for writing one."""

from ..core.requests import Request, RoomRequest
from ..interfaces import OptionalSection
from .api import FeatureApi
from .feature import Feature, FeatureZone, OwnerRequest, SeatRequest, answers, keyPart, requireRole, tell
from .nodes import Move, remote
from .plugins import FeaturePlugin

__all__ = [
    "Feature",
    "FeatureApi",
    "FeaturePlugin",
    "FeatureZone",
    "Move",
    "OptionalSection",
    "OwnerRequest",
    "Request",
    "RoomRequest",
    "SeatRequest",
    "answers",
    "keyPart",
    "remote",
    "requireRole",
    "tell",
]

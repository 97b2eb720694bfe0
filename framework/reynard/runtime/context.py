"""What a runner uses of its zone. `RunningZone` implements it, so runners need not import their owner."""

from typing import Protocol

from ..core.absences import Absences
from ..durability.repository import RoomRepository
from ..features.feature import FeatureZone
from ..features.running import Features
from ..loading.plans import ZonePlan
from .services import Runtime


class ZoneContext(FeatureZone, Protocol):
    plan: ZonePlan
    runtime: Runtime
    absences: Absences
    features: Features
    repository: RoomRepository
    isClosing: bool
    isListed: bool

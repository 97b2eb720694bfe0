"""What a runner uses of its zone. `RunningZone` fits this, and so can own runners that never import it."""

from typing import Protocol

from ..core.absences import Absences
from ..core.logins import Logins
from ..core.messages.notices import CoreEvent
from ..core.model import Room
from ..core.rooms import Rooms
from ..core.zone import Zone
from ..durability.repository import RoomRepository
from ..features.running import Features
from ..loading.plans import ZonePlan
from .services import Runtime


class ZoneContext(Protocol):
    name: str
    plan: ZonePlan
    runtime: Runtime
    public: Zone
    rooms: Rooms
    logins: Logins
    absences: Absences
    features: Features
    isClosing: bool

    @property
    def repository(self) -> RoomRepository: ...
    def announce(self, notice: CoreEvent, room: Room | None = None) -> None: ...

import math
from typing import Annotated

import attrs
from msgspec import Meta

from reynard import Packed, RoomExtension, UserBack, UserExit, UserJoin, event


@attrs.frozen
class Course:
    rate: Annotated[float, Meta(gt=0, le=100)] = 10
    """Positions a second."""
    lapSeconds: Annotated[float, Meta(gt=0)] = 12
    """The time for the whole curve."""


@attrs.define
class Clockwork:
    timer: int | None = None


def pointAt(laps: float) -> dict[str, float]:
    """A Lissajous figure within the unit square."""
    angle = 2 * math.pi * (laps % 1)
    return {"x": 0.5 + 0.42 * math.sin(3 * angle), "y": 0.5 + 0.42 * math.sin(2 * angle)}


class Beacon(RoomExtension[Clockwork]):
    """Moves a marker along a curve while anybody is watching. It sends these messages:

    - `position`, `rate` times a second: `x` and `y`, from 0 to 1, packed as two floats.
    - `course`, on joining, on resuming and after a reload: the settings.
    - `joined` and `left`, to the other watchers: the watcher's `id`.
    """

    settings: Course
    packed = {"position": Packed(1, x="float", y="float")}  # noqa: RUF012

    def start(self) -> None:
        # After a reload, the rate may be another.
        if self.state.timer is not None:
            self.api.cancel(self.state.timer)
            self.wind()
            self.api.broadcast("course", self.settings)

    @event
    def userJoin(self, arrival: UserJoin) -> None:
        self.api.sendResponse("course", self.settings, arrival.user)
        self.api.broadcast("joined", {"id": arrival.user.id}, exclude=arrival.user)
        if self.state.timer is None:
            self.wind()

    @event
    def userBack(self, arrival: UserBack) -> None:
        # A change of course may be among the messages that were lost.
        self.api.sendResponse("course", self.settings, arrival.user)

    @event
    def userExit(self, departure: UserExit) -> None:
        self.api.broadcast("left", {"id": departure.user.id})
        if not self.room.users:
            self.api.cancel(self.state.timer)
            self.state.timer = None

    def wind(self) -> None:
        self.state.timer = self.api.every(1 / self.settings.rate, self.move)

    def move(self) -> None:
        self.api.broadcast("position", pointAt(self.api.now() / self.settings.lapSeconds))

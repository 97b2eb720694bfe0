"""Reynard's side of the arena: blobs steer about and eat pellets. peers/arena.js has the same rules."""

from collections.abc import Iterator
from math import cos, pi, sin, tau
from typing import Annotated

import attrs
from msgspec import Meta

from reynard import Entities, RoomExtension, SpatialIndex, User, UserExit, UserJoin, command, event, tickInput

RADIUS, PRECISION = 500, 0.1
TICK_RATE = 30
STRIDE, SHARPEST_TURN = 200 / TICK_RATE, 2 / TICK_RATE
REACH = 20


@attrs.define
class Blob:
    x: float
    y: float
    heading: float
    size: int = 0
    moves: int = 0


@attrs.define
class Pellet:
    x: float
    y: float


@attrs.define
class World:
    blobs: dict[str, Blob] = attrs.Factory(dict)
    pellets: dict[str, Pellet] = attrs.Factory(dict)
    spawned: int = 0
    seeds: dict[str, int] = attrs.Factory(lambda: {"blobs": 123456789, "pellets": 1})
    isOver: bool = False


@attrs.frozen
class Settings:
    side: int
    pellets: int
    farPellets: int


class Arena(RoomExtension[World]):
    settings: Settings
    tickRate = TICK_RATE

    def start(self) -> None:
        self.nearby = SpatialIndex(self.state.pellets, 4 * REACH)

    def created(self) -> None:
        for _ in range(self.settings.pellets):
            self._spawnPellet()
        # As dense as the others, on land that starts out of everybody's sight.
        side, spacing = self.settings.side, self.settings.side / self.settings.pellets**0.5
        for number in range(self.settings.farPellets):
            column, row = divmod(number * spacing, side)
            self.state.pellets[f"far{number}"] = Pellet(side + 3 * RADIUS + column * spacing, row)
            self.nearby.update(f"far{number}")

    @event
    def userJoin(self, arrival: UserJoin) -> None:
        side = self.settings.side
        self.state.blobs[arrival.user.key] = Blob(*self._draw("blobs", side, side, tau))

    @event
    def userExit(self, departure: UserExit) -> None:
        del self.state.blobs[departure.user.key]

    @tickInput
    def steer(self, user: User, turn: Annotated[float, Meta(ge=-1, le=1)]) -> None:
        if self.state.isOver:
            return
        blob, side = self.state.blobs[user.key], self.settings.side
        heading = blob.heading + turn * SHARPEST_TURN
        if not 0 <= blob.x + STRIDE * cos(heading) <= side:
            heading = pi - heading
        if not 0 <= blob.y + STRIDE * sin(heading) <= side:
            heading = -heading
        blob.x += STRIDE * cos(heading)
        blob.y += STRIDE * sin(heading)
        blob.heading = heading
        blob.moves += 1

    def tick(self, dt: float) -> None:
        if self.state.isOver:
            return
        for blob in self.state.blobs.values():
            for key in self.nearby.near((blob.x, blob.y), REACH):
                del self.state.pellets[key]
                blob.size += 1
                self._spawnPellet()

    @command
    def finish(self, user: User) -> dict[str, object]:
        """Stops the game, and tells the truth that the clients' views are held against."""
        self.state.isOver = True
        return {"blobs": self.state.blobs, "pellets": self.state.pellets}

    def view(self, user: User) -> dict[str, object]:
        me = self.state.blobs[user.key]
        near = (me.x, me.y)
        return {
            "blobs": Entities(self.state.blobs, ["x", "y", "size"], near=near, radius=RADIUS, precision=PRECISION),
            "pellets": Entities(self.state.pellets, ["x", "y"], near=near, radius=RADIUS, precision=PRECISION),
        }

    def _spawnPellet(self) -> None:
        side = self.settings.side
        self.state.pellets[str(self.state.spawned)] = Pellet(*self._draw("pellets", side, side))
        self.nearby.update(str(self.state.spawned))
        self.state.spawned += 1

    def _draw(self, kind: str, *limits: float) -> Iterator[float]:
        """Both servers draw the same numbers. With a series for each kind, timing cannot change where blobs start."""
        for limit in limits:
            seed = self.state.seeds[kind] = self.state.seeds[kind] * 48271 % 2147483647
            yield limit * seed / 2147483647

"""Reynard's side of the state sync: players who move about a field, and all see each other."""

from typing import Annotated

import attrs
from msgspec import Meta

from reynard import Entities, RoomExtension, User, UserExit, UserJoin, event, tickInput

Coordinate = Annotated[int, Meta(ge=0, lt=1000)]


@attrs.define
class Player:
    x: int = 0
    y: int = 0


@attrs.define
class World:
    players: dict[str, Player] = attrs.Factory(dict)


class Moves(RoomExtension[World]):
    tickRate = 20

    @event
    def userJoin(self, arrival: UserJoin) -> None:
        self.state.players[arrival.user.key] = Player()

    @event
    def userExit(self, departure: UserExit) -> None:
        del self.state.players[departure.user.key]

    @tickInput
    def move(self, user: User, x: Coordinate, y: Coordinate) -> None:
        player = self.state.players[user.key]
        player.x, player.y = x, y

    def tick(self, dt: float) -> None:
        pass

    def view(self, user: User) -> dict[str, object]:
        return {"players": Entities(self.state.players, ["x", "y"])}

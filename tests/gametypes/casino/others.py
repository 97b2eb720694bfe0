from typing import Literal, TypedDict

import attrs

from reynard import Entities, Packed, RoomExtension, User, tickInput


@attrs.define
class Fish:
    x: float = 0.0
    y: float = 0.0
    secret: str = ""

    @property
    def size(self) -> int:
        """In scales."""
        return 3


@attrs.define
class Water:
    fish: dict[int, Fish] = attrs.Factory(lambda: {1: Fish()})


class PondView(TypedDict):
    fish: Entities[Fish, Literal["x", "y", "size"]]
    some: Entities[Fish]


class Pond(RoomExtension[Water]):
    tickRate = 10
    packed = {"splash": Packed(1, x="float")}

    def tick(self, dt: float) -> None:
        self.api.broadcast("splash", {"x": 1})

    @tickInput
    def swim(self, user: User, dx: float) -> None:
        self.state.fish[1].x += dx

    def view(self, user: User) -> PondView:
        return {"fish": Entities(self.state.fish, ["x", "y", "size"]), "some": Entities(self.state.fish, ["x"])}


class Wheel(RoomExtension):
    pass

"""A ticking room whose view has every kind of value, and which tells what it has seen."""

from typing import Any

import attrs

from reynard import Entities, RoomExtension, User, UserJoin, command, event, tickInput

VALUES = [0, -7, 2**50, 0.25, 1e300, "🦊/~", True, None, [1, {"a": 2}]]


@attrs.define
class Thing:
    x: float = 0.0
    y: float = 0.0
    value: Any = None


@attrs.define
class World:
    players: dict[str, Thing] = attrs.Factory(dict)
    things: dict[int, Thing] = attrs.Factory(dict)
    ticks: int = 0
    isFrozen: bool = False


class Field(RoomExtension[World]):
    tickRate, maxRewind = 30, 1

    @event
    def userJoin(self, arrival: UserJoin) -> None:
        self.state.players[arrival.user.key] = Thing()

    @tickInput
    def steer(self, user: User, dx: float) -> None:
        self.state.players[user.key].x += dx * 300 / self.tickRate

    @command
    def freeze(self, user: User) -> dict[int, Thing]:
        self.state.isFrozen = True
        return self.state.things

    @command
    def look(self, user: User) -> dict[str, object]:
        return {"at": self.api.now(), "things": {key: it.x for key, it in self.api.seenBy(user, "things").items()}}

    def tick(self, dt: float) -> None:
        world, random = self.state, self.api.random
        if world.isFrozen:
            return
        world.ticks += 1
        world.things.pop(random.randrange(12), None)
        world.things.setdefault(random.randrange(12), Thing())
        for thing in world.things.values():
            thing.x, thing.value = random.randrange(-999, 999) / 2, random.choice(VALUES)

    def view(self, user: User) -> dict[str, object]:
        things = Entities(self.state.things, ["x", "y", "value"], precision=[0.5, None, None])
        return {"ticks": self.state.ticks, "things": things, "players": Entities(self.state.players, ["x"])}

"""A ticking room whose entities change only when a client says so."""

from typing import Any

import attrs

from reynard import Entities, RoomExtension, User, UserJoin, command, event, tickInput


@attrs.define
class Animal:
    x: float = 0.0
    y: float = 0.0
    tag: Any = None


@attrs.define
class Animals:
    sheep: dict[str, Animal] = attrs.Factory(dict)
    dogs: dict[str, Animal] = attrs.Factory(dict)
    round: int = 0


class Pasture(RoomExtension[Animals]):
    tickRate = 30

    @event
    def userJoin(self, arrival: UserJoin) -> None:
        self.state.dogs.setdefault(arrival.user.name, Animal())

    @tickInput
    def run(self, user: User, by: int) -> None:
        self.state.dogs[user.name].x += by

    @command
    def place(self, user: User, sheep: dict[str, Any]) -> int:
        """Null takes that sheep away. Gives the `round` of the view that shows the change."""
        for key, fields in sheep.items():
            if fields is None:
                del self.state.sheep[key]
            else:
                self.state.sheep[key] = attrs.evolve(self.state.sheep.get(key, Animal()), **fields)
        self.state.round += 1
        return self.state.round

    def tick(self, dt: float) -> None:
        pass

    def view(self, user: User) -> dict[str, object]:
        sheep = Entities(self.state.sheep, ["x", "tag"], near=(0, 0), radius=1000, precision=[0.1, None])
        return {"round": self.state.round, "flock": {"sheep": sheep}, "dogs": Entities(self.state.dogs, ["x"])}

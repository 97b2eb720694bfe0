import attrs

from reynard import Entities, Refusal, RoomExtension, User, command, tickInput


@attrs.define
class Animal:
    x: float = 0.0
    y: float = 0.0
    name: str = "Dolly"


@attrs.define
class Animals:
    sheep: dict[int, Animal] = attrs.Factory(dict)
    dog: Animal = attrs.Factory(Animal)
    notes: list[str] = attrs.Factory(list)


class Herd(RoomExtension[Animals]):
    """Every sheep moves in every tick. A wall at 10 stops the dog."""

    tickRate = 30

    @command
    def breed(self, user: User, count: int) -> None:
        self.state.sheep = {key: Animal(key) for key in range(count)}

    @command
    def note(self, user: User, text: str) -> list[str]:
        self.state.notes.append(text)
        self.api.broadcast("noted", text)
        return self.state.notes

    @command
    def bite(self, user: User) -> None:
        raise Refusal("muzzled", "The dog cannot bite.")

    @tickInput
    def run(self, user: User, by: float) -> None:
        self.state.dog.x = min(self.state.dog.x + by, 10)

    def tick(self, dt: float) -> None:
        for sheep in self.state.sheep.values():
            sheep.x += 0.5
            sheep.y += 1 / 3

    def view(self, user: User) -> dict[str, object]:
        sheep = Entities(self.state.sheep, ["x", "y", "name"], precision=[0.1, None, None])
        return {"sheep": sheep, "dogs": Entities({"rex": self.state.dog}, ["x"])}

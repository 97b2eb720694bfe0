"""A room full of entities, of which a command moves one."""

import attrs

from reynard import RoomExtension, User, command


@attrs.define
class Entity:
    kind: str
    x: int
    y: int
    health: int


@attrs.define
class World:
    entities: dict[str, Entity] = attrs.Factory(dict)


@attrs.frozen
class Settings:
    entities: int


class Shared(RoomExtension[World]):
    settings: Settings

    def created(self) -> None:
        self.state.entities = {f"e{n}": Entity("sheep", n, n, 100) for n in range(self.settings.entities)}

    @command
    def nudge(self, user: User, entity: str) -> None:
        self.state.entities[entity].x += 1

    @command
    def settle(self, user: User) -> None:
        pass

    def view(self, user: User) -> object:
        return self.state


class Personal(Shared):
    def view(self, user: User) -> object:
        return {"entities": self.state.entities, "me": user.key}

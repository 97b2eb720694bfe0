"""The game whose rooms the files beside it hold. They name its classes, methods and fields, so leave those alone."""

import attrs

from reynard import Bot, RoomExtension, User, ZoneExtension, command


@attrs.define
class Game:
    rolls: list[tuple[str, int]] = attrs.Factory(list)
    bells: list[str] = attrs.Factory(list)


@attrs.frozen
class Settings:
    sides: int = 6


class Follower(Bot):
    def onMessage(self, name: str, data: str) -> None:
        if data != self.name:
            self.call("roll")


class Table(RoomExtension[Game]):
    durable = True
    settings: Settings

    def created(self) -> None:
        self.api.random.seed(1)

    def stop(self) -> None:
        # Due in 1970, so that it is overdue at the next start whatever that machine's clock says.
        self.api.after(1 - self.api.now(), self.ring, "overdue")

    def ring(self, label: str) -> None:
        self.state.bells.append(label)

    @command
    def invite(self, user: User, key: str) -> None:
        self.api.reserveSeat(self.room, key)
        self.api.addBot(Follower, self.room, "Robot")

    @command
    def roll(self, user: User) -> None:
        self.state.rolls.append((user.name, self.api.random.randint(1, self.settings.sides)))
        self.api.broadcast("rolled", user.name)

    def view(self, user: User) -> Game:
        return self.state


class Lobby(ZoneExtension):
    @command
    def open(self, user: User) -> None:
        self.api.createRoom(
            "Private", maxUsers=3, isGame=True, password="sesame", owner=user, extension=Table, settings={"sides": 1000}
        )

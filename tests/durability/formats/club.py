"""The game whose rooms the files beside it hold. They name its classes, methods and fields, so leave those alone."""

import os

import attrs

from reynard import Bot, Identity, RoomExtension, User, ZoneExtension, command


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


@attrs.frozen
class Cards:
    def authenticate(self, nick: str, password: str | None, token: str | None) -> Identity | None:
        return Identity(id="card-7", name="Eve") if token == "card-7" else None


async def crash() -> None:
    os._exit(9)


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

    @command
    async def describe(self, user: User) -> dict[str, object]:
        room = self.room
        return {
            "role": user.role,
            "userVariables": user.variables,
            "roomVariables": room.variables,
            "isLocked": room.isLocked,
            "idleTimeout": room.idleTimeout,
            "rating": await self.api.ratings.get(user.key),
        }

    @command
    def win(self, user: User, matchId: str, loser: str) -> None:
        self.report(matchId, user.key, loser, False)

    def report(self, matchId: str, winner: str, loser: str, crashes: bool) -> None:
        if crashes:
            # Spawned work begins once the turn is committed, and so gets in before the rating.
            self.api.spawn(crash)
        self.api.ratings.report(matchId, {winner: 1, loser: 2})

    def view(self, user: User) -> Game:
        return self.state


class Lobby(ZoneExtension):
    @command
    def open(self, user: User) -> None:
        room = self.api.createRoom(
            "Private",
            maxUsers=3,
            isGame=True,
            password="sesame",
            idleTimeout=900,
            owner=user,
            extension=Table,
            settings={"sides": 1000},
        )
        self.api.setRoomVariables(room, {"map": "harbour"})

    @command
    async def report(self, user: User, matchId: str, loser: str, crashes: bool = False) -> None:
        await self.api.call(self.zone.findRoom("Hall"), "report", matchId, user.key, loser, crashes)

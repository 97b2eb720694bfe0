"""A room whose handlers fail in each way that they can, and which says more than a slow client can read."""

import asyncio

import attrs

from reynard import RoomExtension, User, command


class PlannedError(Exception):
    pass


@attrs.define
class Mishaps:
    ticks: int = 0


class Trouble(RoomExtension[Mishaps]):
    def start(self) -> None:
        # Only the room's end stops this one.
        self.api.every(1, self.tick)

    def tick(self) -> None:
        self.state.ticks += 1

    @command
    def fail(self, user: User) -> None:
        self.api.after(3600, self.tick)
        raise PlannedError

    @command
    async def hang(self, user: User) -> None:
        await asyncio.Event().wait()

    @command
    def failLater(self, user: User) -> None:
        self.api.after(0.01, self.explode)
        self.api.after(0.02, self.survive)

    def explode(self) -> None:
        raise PlannedError

    def survive(self) -> None:
        self.api.broadcast("survived")

    @command
    def gush(self, user: User, times: int) -> None:
        self.pour(times)

    def pour(self, times: int) -> None:
        self.api.broadcast("gush", "x" * 50_000)
        if times > 1:
            self.api.after(0.005, self.pour, times - 1)

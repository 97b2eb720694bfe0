"""A game for the clients' tests: each command makes the server do one thing that a client must cope with."""

import asyncio
import os

from reynard import Refusal, User, ZoneExtension, command


class Referee(ZoneExtension):
    @command
    def add(self, user: User, a: int, b: int) -> int:
        return a + b

    @command
    def refuse(self, user: User) -> None:
        raise Refusal("foul", "That is a foul.")

    @command
    def count(self, user: User, upTo: int) -> None:
        for number in range(1, upTo + 1):
            self.api.sendResponse("number", number, user)

    @command
    async def stall(self, user: User, seconds: float) -> None:
        self.api.sendResponse("stalling", None, user)
        await asyncio.sleep(seconds)

    @command
    def kick(self, user: User) -> None:
        self.api.disconnectUser(user)

    @command
    def flood(self, user: User, name: str) -> None:
        """Sends that user more than the server keeps for one who is away."""
        for _ in range(8):
            self.api.sendResponse("noise", "x" * 10_000, self.zone.findUser(name))

    @command
    def pid(self, user: User) -> int:
        return os.getpid()

"""Puts everybody in the queue at the same moment."""

import asyncio

from reynard import User, ZoneExtension, command


class Crowd(ZoneExtension):
    @command
    async def queue(self, user: User) -> None:
        waiting = [each for each in self.zone.users if each is not user and not each.rooms]
        await asyncio.gather(
            *[self.api.matchmaking.enterQueue(each, "duel", self.api.random.uniform(500, 1500)) for each in waiting]
        )

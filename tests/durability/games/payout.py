"""A timer that pays out, and kills its own process once at a chosen point."""

import os
import signal
from pathlib import Path

import attrs

from reynard import RoomExtension, ZoneExtension, command


@attrs.define
class Match:
    isOver: bool = False


def dieOnce(marker: str) -> None:
    if not Path(marker).exists():
        Path(marker).touch()
        os.kill(os.getpid(), signal.SIGKILL)


class Table(RoomExtension[Match]):
    durable = True
    storeName = "bank"

    @command
    def finish(self, user, marker: str, when: str):
        self.api.after(0.2, self.pay, marker, when)

    async def pay(self, marker: str, when: str):
        async def add(transaction):
            transaction.put("coins", await transaction.get("coins", 0) + 100)

        await self.api.store.transaction(add)
        self.state.isOver = True
        if when == "before":
            dieOnce(marker)
        elif when == "after":
            self.api.spawn(dieOnce, marker)

    def view(self, user):
        return self.state.isOver


class Bank(ZoneExtension):
    @command
    def sit(self, user):
        self.api.joinRoom(user, self.api.createRoom(user.name, isGame=True, extension=Table))

    @command
    async def balance(self, user):
        return await self.api.store.get("coins", 0)

"""A durable room that writes down every move, so that a test can audit it."""

import asyncio

import attrs

from reynard import JoinMe, RoomExtension, User, ZoneExtension, command, event


@attrs.define
class Moves:
    entries: list[tuple[str, int, int]] = attrs.Factory(list)
    """The player's key, their number for the move, and a random draw."""


class Journal(RoomExtension[Moves]):
    durable = True

    def created(self) -> None:
        # So that a test can work out the whole stream.
        self.api.random.seed(self.room.name)

    @command
    def move(self, user: User, number: int) -> int:
        entry = (user.key, number, self.api.random.getrandbits(32))
        self.state.entries.append(entry)
        self.api.broadcast("moved", entry)
        return entry[2]

    @command
    def read(self, user: User) -> list[tuple[str, int, int]]:
        return self.state.entries

    def view(self, user: User) -> dict[str, int]:
        return {"moves": len(self.state.entries)}


class Periodic(Journal):
    saveInterval = 3600

    @command
    async def dawdle(self, user: User) -> None:
        print("Dawdling", flush=True)
        await asyncio.Event().wait()


class Stubborn(RoomExtension):
    async def stop(self) -> None:
        await asyncio.Event().wait()


class Lobby(ZoneExtension):
    table = Journal

    @event
    def joinMe(self, request: JoinMe) -> None:
        room = self.zone.firstFreeRoom(group="tables") or self.api.createRoom(
            f"Table {request.user.id}", group="tables", maxUsers=2, isGame=True, extension=self.table
        )
        self.api.joinRoom(request.user, room)


class PeriodicLobby(Lobby):
    table = Periodic

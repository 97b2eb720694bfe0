"""A durable table that writes down what happens to it, and a lobby that uses all that reaches other nodes."""

import asyncio
import gc
import os
import time

import attrs

from reynard import (
    Bot,
    JoinRequest,
    Refusal,
    Room,
    RoomExtension,
    User,
    UserExit,
    UserJoin,
    ZoneExtension,
    command,
    event,
)


@attrs.define
class Notes:
    moves: list[str] = attrs.Factory(list)
    visits: list[str] = attrs.Factory(list)


class Table(RoomExtension[Notes]):
    durable = True

    @event
    def joinRequest(self, request: JoinRequest) -> None:
        if request.user.variables.get("isMuddy"):
            raise Refusal("muddy", "Wipe your feet.")

    @event
    def userJoin(self, arrival: UserJoin) -> None:
        self.state.visits.append(f"+{arrival.user.name}")

    @event
    def userExit(self, departure: UserExit) -> None:
        self.state.visits.append(f"-{departure.user.name}")

    @command
    def move(self, user: User, text: str) -> int:
        self.state.moves.append(text)
        self.api.broadcast("moved", text)
        if text.endswith("!") and len(self.room.players) == 2:
            self.api.ratings.report(text, {each.key: int(each is not user) for each in self.room.players})
        return len(self.state.moves)

    @command
    def read(self, user: User) -> Notes:
        return self.state

    def count(self, times: int) -> int:
        return times * len(self.state.moves)

    def view(self, user: User) -> dict[str, int]:
        return {"moves": len(self.state.moves)}


class Robot(Bot):
    pass


class Town(ZoneExtension):
    @command
    def hire(self, user: User, name: str) -> int:
        return self.api.addBot(Robot, user.room, name).id

    @command
    def closeHall(self, user: User, isLocked: bool) -> None:
        self.api.changeRoom(user.rooms[0], isLocked=isLocked, maxUsers=None if isLocked else 1)

    @command
    def dismiss(self, user: User, bot: int) -> None:
        self.api.leaveRoom(self.zone.findUser(bot), user.room)

    @command
    def whoIs(self, user: User, name: str | int) -> int | None:
        return found.id if (found := self.zone.findUser(name)) else None

    @command
    def openWithCode(self, user: User, code: str) -> int:
        """As if it had drawn that code."""
        room = self.api.createRoom(isListed=False, owner=user)
        self.api._zone.rooms.replaceRoomCode(room, code)
        self.api.joinRoom(user, room)
        return room.id

    @command
    def keepSeat(self, user: User, key: str) -> None:
        self.api.reserveSeat(user.room, key)

    @command
    def pid(self, user: User) -> int:
        return os.getpid()

    @command
    def litter(self, user: User, count: int) -> int:
        """Gives the last of that many empty games."""
        for number in range(count):
            room = self.api.createRoom(f"Old {number}", isGame=True, group="trio", lifetime="kept")
        return room.id

    @command
    def open(self, user: User, name: str, count: int = 1, group: str = "default") -> list[int]:
        names = [name] if count == 1 else [f"{name} {number}" for number in range(count)]
        return [self.api.createRoom(each, maxUsers=2, group=group).id for each in names]

    @command
    def openAndStall(self, user: User, name: str) -> None:
        """Keeps the node too busy to enter the room in the directory."""
        print(f"Stalling after {name}, room {self.api.createRoom(name).id}.", flush=True)
        time.sleep(0.5)

    @command
    def openTable(self, user: User, name: str) -> int:
        return self.api.createRoom(name, maxUsers=2, isGame=True, group="tables", lifetime="kept", extension=Table).id

    @command
    def close(self, user: User, room: int) -> None:
        self.api.destroyRoom(self.zone.findRoom(room))

    @command
    def blink(self, user: User, room: int) -> int:
        """Makes changes, and undoes them at once."""
        visited = self.zone.findRoom(room)
        self.api.joinRoom(user, visited)
        self.api.leaveRoom(user, visited)
        self.api.destroyRoom(brief := self.api.createRoom("Brief", group=visited.group))
        return brief.id

    @command
    def countInMemory(self, user: User, group: str) -> int:
        gc.collect()
        return sum(type(each) is Room and each.group == group for each in gc.get_objects())

    @command
    async def sendTo(self, user: User, name: str, room: int) -> None:
        await self.api.transfer(self.zone.findUser(name), room)

    @command
    async def score(self, user: User) -> None:
        await self.api.scores.submit(user, 1)

    @command
    def beat(self, user: User, key: str) -> None:
        self.api.ratings.report(f"{user.key} {key}", {user.key: 0, key: 1})

    @command
    def sendList(self, user: User) -> None:
        self.api.sendRoomList(user)

    @command
    async def find(self, user: User, group: str, hasSpace: bool = False) -> list[tuple[int, bool, list[str]]]:
        rooms = await self.api.findRooms(group=group, hasSpace=hasSpace)
        return [(room.id, room.isLocal, [player.name for player in room.players]) for room in rooms]

    @command
    async def transfer(self, user: User, room: int) -> str:
        await self.api.transfer(user, room)
        return "sent"

    @command
    async def reach(self, user: User, room: int) -> int:
        self.api.joinRoom(user, await self.api.reachRoom(user, room), leave=False)
        return os.getpid()

    @command
    async def reachGuarded(self, user: User, room: int, way: str) -> int:
        try:
            if way == "group":
                async with asyncio.TaskGroup() as group:
                    group.create_task(self.api.reachRoom(user, room))
            elif way == "call":
                await self.api.call("town", "reachByKey", user.key, room)
            else:
                await self.api.reachRoom(user, room)
        except Exception as error:
            raise Refusal("caught", getattr(error, "code", repr(error))) from None
        return os.getpid()

    async def reachByKey(self, key: str, room: int) -> None:
        await self.api.reachRoom(self.zone.userByKey(key), room)

    @command
    def forgetRemoteCall(self, user: User, address: str) -> None:
        """Makes this node answer as one of a release that lacks the call."""
        del self.api._runner.zone.otherNodes._messenger._methods[address]

    @command
    async def ask(self, user: User, room: int) -> int:
        return await self.api.call(room, "count", 10)

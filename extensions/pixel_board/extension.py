import string
from contextlib import suppress
from typing import Annotated, Literal

import attrs
from msgspec import Meta

from reynard import JoinMe, LoginRequest, Refusal, Room, RoomExtension, User, ZoneExtension, command, event

Side = Annotated[int, Meta(ge=1, le=256)]


@attrs.frozen
class BoardSettings:
    width: Side = 32
    """Pixels across."""
    height: Side = 32
    """Pixels down."""


@attrs.frozen
class LobbySettings(BoardSettings):
    roomSize: Annotated[int, Meta(ge=1, le=10_000)] = 4
    """Places in an automatic room."""


@attrs.define
class Grid:
    cells: bytearray = attrs.Factory(bytearray)
    """The digits 0 and 1, row by row."""
    width: int = 0


class Board(RoomExtension[Grid]):
    """A grid of pixels that are on or off."""

    settings: BoardSettings

    def created(self) -> None:
        self.state = Grid(bytearray(b"0" * self.settings.width * self.settings.height), self.settings.width)

    @command
    def grid(self, user: User) -> None:
        """Sends the caller the message `grid`: `width`, `height`, and `cells`, a string of `0` and `1`, row by row."""
        self.api.sendResponse("grid", self.picture(), user)

    def picture(self) -> dict[str, str | int]:
        return {"cells": self.state.cells.decode(), "width": self.settings.width, "height": self.settings.height}

    @command
    def upd(self, user: User, on: bool | Literal[0, 1], x: int, y: int) -> None:
        """Sets one pixel, and sends the room the message `upd` with the same keys.

        `x` and `y` count from 0 at the top left. A pixel off the grid is refused with `badRequest`.
        """
        width, height = self.settings.width, self.settings.height
        if not (0 <= x < width and 0 <= y < height):
            raise Refusal("badRequest", f"({x}, {y}) is off the grid, which is {width} by {height}.")
        self.state.cells[y * width + x] = b"01"[on]
        self.api.broadcast("upd", {"on": bool(on), "x": x, "y": y})


class Gallery(Board):
    """A board whose picture outlasts the server. It is saved at most 2 seconds after a change, and at a clean stop.

    When its size changes, the picture is cropped or padded at the right and the bottom, and its members get a new
    `grid`. What is cropped is gone for good.
    """

    durable = True
    saveInterval = 2

    def start(self) -> None:
        # The settings may have changed since the picture was saved. What no longer fits is cut off.
        old, width, height = self.state, self.settings.width, self.settings.height
        if old.cells and (old.width, len(old.cells)) != (width, width * height):
            rows = (old.cells[y * old.width : (y + 1) * old.width] for y in range(height))
            self.state = Grid(bytearray().join(row[:width].ljust(width, b"0") for row in rows), width)
            self.api.broadcast("grid", self.picture())


@attrs.define
class Tally:
    roomsMade: int = 0


class Lobby(ZoneExtension[Tally]):
    """Logs users in, and seats them in automatic rooms. Those keep the size that they were made with.

    A blank nick becomes 12 random letters, or a returning guest's last name. Beside the answer to `login` comes the
    message `logOK`, with `id` and `name`, or `logKO`, with `err`.
    """

    settings: LobbySettings

    @event
    async def loginRequest(self, request: LoginRequest) -> None:
        nick = request.nick.strip() or "".join(self.api.random.choices(string.ascii_letters, k=12))
        try:
            user = await self.api.loginUser(request.session, nick)
        except Refusal as refusal:
            self.api.sendResponse("logKO", {"err": refusal.message}, request.session)
            raise
        self.api.sendResponse("logOK", {"id": user.id, "name": user.name}, user)

    @event
    async def joinMe(self, request: JoinMe) -> None:
        await self.seat(request.user)

    @command("jme")
    async def seat(self, user: User) -> None:
        """Sends the room list, and joins the first room with a free place. `joinMe` does the same.

        If all are full, the caller gets and owns a new one, `AutoRoom_N`. A user who is in an automatic room stays
        there.
        """
        if (room := self.placeFor(user)) is None:
            # The search sees further than `self.zone.rooms`, and somebody there may be waiting for company.
            for other in await self.api.findRooms(group="default", hasSpace=True, limit=1):
                with suppress(Refusal):
                    await self.api.transfer(user, other)
                    self.api.sendRoomList(user)
                    return
            room = self.placeFor(user) or self.openRoom(user)
        self.api.sendRoomList(user)
        if user not in room:
            self.api.joinRoom(user, room)

    def placeFor(self, user: User) -> Room | None:
        return user.room if user.room is not None and user.room.group == "default" else self.zone.firstFreeRoom()

    def openRoom(self, owner: User) -> Room:
        while True:
            self.state.roomsMade += 1
            name = f"AutoRoom_{self.state.roomsMade}"
            if self.zone.findRoom(name) is None:
                grid = BoardSettings(self.settings.width, self.settings.height)
                return self.api.createRoom(
                    name, maxUsers=self.settings.roomSize, owner=owner, extension=Board, settings=grid
                )

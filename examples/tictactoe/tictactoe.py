from typing import Annotated

import attrs
from msgspec import Meta

from reynard import JoinMe, Refusal, RoomExtension, User, UserExit, UserJoin, ZoneExtension, command, event

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


@attrs.define
class Game:
    cells: list[str] = attrs.Factory(lambda: [""] * 9)
    marks: dict[str, str] = attrs.Factory(dict)  # X or O, by user key
    ready: list[str] = attrs.Factory(list)  # the keys of those who want the next game
    turn: str | None = None  # X or O, while a game is on
    result: str | None = None  # X, O, draw or forfeit, once it is over


class Table(RoomExtension[Game]):
    durable = True

    @command
    def place(self, user: User, cell: Annotated[int, Meta(ge=0, le=8)]) -> None:
        game, mark = self.state, self.state.marks.get(user.key)
        if mark is None or mark != game.turn:
            raise Refusal("notYourTurn", "It is not your turn.")
        if game.cells[cell]:
            raise Refusal("cellTaken", "That square is taken.")
        game.cells[cell] = mark
        if self.winningCells():
            game.turn, game.result = None, mark
        elif all(game.cells):
            game.turn, game.result = None, "draw"
        else:
            game.turn = "O" if mark == "X" else "X"

    def winningCells(self) -> list[int]:
        cells = self.state.cells
        return [cell for a, b, c in LINES if cells[a] == cells[b] == cells[c] != "" for cell in (a, b, c)]

    def view(self, user: User) -> dict[str, object]:
        return {**attrs.asdict(self.state), "winningCells": self.winningCells()}

    @command
    def ready(self, user: User) -> None:
        if self.state.turn is not None or user.key in self.state.ready:
            raise Refusal("alreadyPlaying", "You are playing, or waiting to play.")
        self.state.ready.append(user.key)
        if len(self.state.ready) == 2:
            self.state = Game(marks=dict(zip(self.state.ready, "XO", strict=True)), turn="X")

    @event
    def userJoin(self, arrival: UserJoin) -> None:
        self.ready(arrival.user)

    @event
    def userExit(self, departure: UserExit) -> None:
        self.state.ready = [key for key in self.state.ready if key != departure.user.key]
        if self.state.turn is not None:
            self.state.turn, self.state.result = None, "forfeit"


class Lobby(ZoneExtension):
    @event
    def joinMe(self, request: JoinMe) -> None:
        room = self.zone.firstFreeRoom(group="tables")
        if room is None:
            name = f"Table {self.api.random.randbytes(6).hex()}"
            room = self.api.createRoom(name, group="tables", maxUsers=2, isGame=True, extension=Table)
        self.api.joinRoom(request.user, room)

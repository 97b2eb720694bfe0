"""The room of one game: who sits where, and what each of them sees."""

import hmac
from random import Random
from typing import Annotated, Any

import attrs
from msgspec import Meta

from reynard import JoinRequest, Refusal, RoomExtension, User, UserAway, UserBack, UserExit, UserJoin, command, event

from . import rules
from .bot import Fox
from .settings import TableSettings
from .tiles import TILES

Tile = Annotated[int, Meta(ge=0, lt=len(TILES))]
Sets = Annotated[list[Annotated[list[Tile], Meta(max_length=len(TILES))]], Meta(max_length=len(TILES))]


@attrs.define
class Seat:
    name: str
    ticket: str = ""
    """The secret that proves the seat, since a guest's key lasts only for a session."""
    key: str = ""
    isBot: bool = False
    isPresent: bool = True
    isReady: bool = False


@attrs.define
class Sitting:
    number: int = 0
    password: str = ""
    seats: list[Seat] = attrs.Factory(list)
    game: rules.Game = attrs.Factory(rules.Game)


def _matches(secret: str, attempt: str) -> bool:
    return hmac.compare_digest(secret.encode(), attempt.encode())


class Table(RoomExtension[Sitting]):
    durable = True
    settings: TableSettings

    @command
    def play(self, user: User, turn: int, table: Sets) -> None:
        rules.play(self.state.game, self.playerOf(user), turn, table, self.settings.openingPoints)

    @command
    def draw(self, user: User, turn: int) -> None:
        rules.draw(self.state.game, self.playerOf(user), turn)

    @command
    def nextRound(self, user: User, turn: int) -> None:
        seats, player = self.state.seats, self.playerOf(user)
        rules.checkTurn(self.state.game, turn)
        if self.state.game.result is None:
            raise Refusal("roundNotOver", "This round is not over.")
        seats[player].isReady = True
        if all(seat.isReady or seat.isBot for seat in seats):
            self.deal()

    def deal(self) -> None:
        seed, game = self.settings.dealSeed, self.state.game
        rules.deal(game, self.api.random if seed is None else Random(seed + game.round), self.settings.handSize)
        for seat in self.state.seats:
            seat.isReady = False

    def view(self, user: User) -> dict[str, Any] | None:
        player = self.findPlayer(user)
        return None if player is None else self.viewOf(player)

    def viewOf(self, player: int) -> dict[str, Any]:
        state, game = self.state, self.state.game
        return {
            "number": state.number,
            "ticket": state.seats[player].ticket,
            "hasPassword": bool(state.password),
            "you": player,
            "players": [
                {
                    "name": seat.name,
                    "isBot": seat.isBot,
                    "isPresent": seat.isPresent,
                    "isReady": seat.isReady,
                    "hasOpened": game.hasOpened[each],
                    "handSize": len(game.hands[each]),
                    "score": game.scores[each],
                }
                for each, seat in enumerate(state.seats)
            ],
            "round": game.round,
            "turn": game.turn,
            "toMove": game.toMove if game.isUnderWay else None,
            "hand": game.hands[player],
            "table": game.table,
            "poolSize": len(game.pool),
            "openingPoints": self.settings.openingPoints,
            "lastMove": game.lastMove,
            "result": game.result,
        }

    # The lobby calls the next five.

    def setUp(self, number: int, key: str, password: str, againstBot: bool) -> str:
        self.state.number = number
        ticket = self.admit(key, "")
        if againstBot:
            self.state.seats.append(Seat("Fox", isBot=True))
            self.deal()
        else:
            self.state.password = password
        return ticket

    def admit(self, key: str, password: str) -> str:
        """Gives the user the free seat, or the one that their key has already. Returns its ticket."""
        state, user = self.state, self.userOf(key)
        if not state.number:
            raise Refusal("noSuchGame", "That game is still being set up.")
        if (player := self.findPlayer(user)) is None:
            if len(state.seats) == 2:
                raise Refusal("gameFull", "That game has its two players.")
            if state.password and not _matches(state.password, password):
                raise Refusal("wrongPassword", "That game needs its password.")
            player = len(state.seats)
            state.seats.append(Seat(user.name, self.api.random.randbytes(16).hex()))
            if player == 1:
                state.password = ""
                self.deal()
        self.seat(user, player)
        return state.seats[player].ticket

    def readmit(self, key: str, ticket: str) -> None:
        self.seat(self.userOf(key), self.holderOf(ticket))

    def summary(self, ticket: str) -> dict[str, Any]:
        view = self.viewOf(self.holderOf(ticket))
        return {name: view[name] for name in ("you", "players", "round", "toMove")}

    def end(self, ticket: str) -> None:
        self.holderOf(ticket)
        self.api.destroyRoom(self.room)

    def seat(self, user: User, player: int) -> None:
        previous = self.zone.userByKey(self.state.seats[player].key)
        if previous is not None and previous is not user and previous in self.room:
            self.api.leaveRoom(previous, self.room)
        if user not in self.room:
            self.api.joinRoom(user, self.room)
        for seat in self.state.seats:
            if seat.key == user.key:
                seat.key = ""
        self.state.seats[player].key = user.key
        self.takeAttendance()

    def userOf(self, key: str) -> User:
        if (user := self.zone.userByKey(key)) is None:
            raise Refusal("notLoggedIn", "You have left.")
        return user

    def holderOf(self, ticket: str) -> int:
        for player, seat in enumerate(self.state.seats):
            if not seat.isBot and _matches(seat.ticket, ticket):
                return player
        raise Refusal("wrongTicket", "That is not a ticket for this game.")

    def findPlayer(self, user: User) -> int | None:
        seats = enumerate(self.state.seats)
        return next((player for player, seat in seats if (seat.isBot if user.isBot else seat.key == user.key)), None)

    def playerOf(self, user: User) -> int:
        if (player := self.findPlayer(user)) is None:
            raise Refusal("notAllowed", "You have no seat in this game.")
        return player

    @event
    def joinRequest(self, request: JoinRequest) -> None:
        raise Refusal("notAllowed", "Take a seat with joinGame or returnToGame.")

    @event
    def userJoin(self, arrival: UserJoin) -> None:
        self.tidyRoom()

    @event
    def userExit(self, departure: UserExit) -> None:
        self.tidyRoom()

    @event
    def userAway(self, absence: UserAway) -> None:
        self.tidyRoom()

    @event
    def userBack(self, comeback: UserBack) -> None:
        self.tidyRoom()

    def tidyRoom(self) -> None:
        # A join is not undone when the store refuses its turn, which leaves somebody inside without a seat.
        for user in self.room.users:
            if self.findPlayer(user) is None:
                self.api.leaveRoom(user, self.room)
        # The bot is in the room only while its opponent is, so that a waiting game can leave memory.
        bots = [user for user in self.room.users if user.isBot]
        if len(bots) == self.room.userCount:
            for bot in bots:
                self.api.leaveRoom(bot, self.room)
        elif not bots and any(seat.isBot for seat in self.state.seats):
            self.api.addBot(Fox, self.room)
        self.takeAttendance()

    def takeAttendance(self) -> None:
        present = {user.key for user in self.room.users if not user.isAway}
        for seat in self.state.seats:
            seat.isPresent = seat.isBot or seat.key in present

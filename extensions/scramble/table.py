"""The room of one game: who sits where, and what each of them sees."""

import hmac
from random import Random
from typing import Annotated, Any

import attrs
from msgspec import Meta

from reynard import (
    DisplayNameChanged,
    JoinRequest,
    Match,
    MatchSeat,
    Refusal,
    RoomExtension,
    User,
    UserJoin,
    command,
    event,
)

from . import rules
from .bot import Fox
from .settings import TableSettings
from .tiles import TILES

Tile = Annotated[int, Meta(ge=0, lt=len(TILES))]
Sets = Annotated[list[Annotated[list[Tile], Meta(max_length=len(TILES))]], Meta(max_length=len(TILES))]

GUESSES_PER_MINUTE = 10


@attrs.define
class Seat:
    name: str
    ticket: str = ""
    """The secret that proves the seat, whichever user shows it."""
    key: str = ""
    """Of whoever had the seat when the match was declared. `match.seats` says who has it now."""
    isBot: bool = False
    isReady: bool = False


@attrs.define
class Sitting:
    number: int = 0
    password: str = ""
    seats: list[Seat] = attrs.Factory(list)
    game: rules.Game = attrs.Factory(rules.Game)
    guessedAt: list[float] = attrs.Factory(list)
    """When the password was last tried."""


def _matches(secret: str, attempt: str) -> bool:
    return hmac.compare_digest(secret.encode(), attempt.encode())


class Table(RoomExtension[Sitting]):
    """One game, of any number of rounds.

    - The view has `number`, `ticket`, `hasPassword`, `you` (0 or 1), `players`, `round`, `turn`, `toMove`, `hand`,
      `table`, `poolSize`, `openingPoints`, `lastMove` and `result`.
    - Each command names the view's `turn`. Any other is refused with `staleTurn`.
    - A tile `t` from 0 to 103 has the number `t % 13 + 1` and the colour `t // 13 % 4`. 104 and 105 are the jokers.
    - The bot is in the room only while its opponent is, and searches for at most 2,500 steps a move.
    """

    durable = True
    settings: TableSettings
    # All of a game's rounds are one match. It begins with a vacant seat, so the host need not wait inside.
    match = Match(minPlayers=2, start="manual", bot=Fox, fillSeats=True, keepSeats=True)

    def migrate(self, old: dict[str, Any]) -> dict[str, Any]:
        for seat in old["seats"]:
            seat.pop("isPresent", None)
        return old

    def start(self) -> None:
        if self.state.seats and self.match.number == 0:
            self.declareMatch()

    def declareMatch(self) -> None:
        seats = [MatchSeat(key=seat.key, name=seat.name, isBot=seat.isBot) for seat in self.state.seats]
        self.match.resume([*seats, MatchSeat()][:2])

    @command
    def play(self, user: User, turn: int, table: Sets) -> None:
        """Replaces the whole table: a list of sets, with runs in rising order."""
        rules.play(self.state.game, self.match.seatOf(user).number, turn, table, self.settings.openingPoints)

    @command
    def draw(self, user: User, turn: int) -> None:
        """Draws a tile, or passes if the pool is empty."""
        rules.draw(self.state.game, self.match.seatOf(user).number, turn)

    @command
    def nextRound(self, user: User, turn: int) -> None:
        """Deals again once both players have asked."""
        seats, player = self.state.seats, self.match.seatOf(user).number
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
        seat = self.match.findSeat(user) if self.state.seats else None
        return self.viewOf(seat.number) if seat else None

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
                    "isPresent": not self.match.seats[each].isAway,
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

    # The lobby calls the next seven.

    def setUp(self, number: int, key: str, password: str, againstBot: bool) -> str:
        state, user = self.state, self.userOf(key)
        state.number, state.password, state.seats = number, "" if againstBot else password, [self.newSeat(user)]
        if againstBot:
            state.seats.append(Seat("Fox", isBot=True))
            self.deal()
        self.declareMatch()
        self.match.giveSeat(user, 0)
        return state.seats[0].ticket

    def admit(self, key: str, password: str) -> str | None:
        """Gives the user the free seat, or the one that their key has already. Returns its ticket.

        A wrong password gets None, since a refusal would undo the count of guesses.
        """
        state, user = self.state, self.userOf(key)
        if not state.number:
            raise Refusal("noSuchGame", "That game is still being set up.")
        if (player := self.playerWith(key)) is None:
            if len(state.seats) == 2:
                raise Refusal("gameFull", "That game has its two players.")
            if state.password and not self.tryPassword(password):
                return None
            player, state.password = 1, ""
            state.seats.append(self.newSeat(user))
            self.deal()
        self.match.giveSeat(user, player, displayName=state.seats[player].name)
        return state.seats[player].ticket

    def readmit(self, key: str, ticket: str) -> None:
        user, player = self.userOf(key), self.holderOf(ticket)
        # Somebody who has both tickets changes sides.
        if self.playerWith(key) == 1 - player:
            self.match.vacateSeat(1 - player)
        self.match.giveSeat(user, player, displayName=self.state.seats[player].name)

    def summary(self, ticket: str) -> dict[str, Any]:
        view = self.viewOf(self.holderOf(ticket))
        return {name: view[name] for name in ("you", "players", "round", "toMove")}

    def announceEnd(self, ticket: str) -> None:
        """In a turn of its own, whose messages are sent while the players are still inside."""
        self.api.broadcast("gameEnded", {"player": self.holderOf(ticket)})

    def close(self, ticket: str) -> None:
        self.holderOf(ticket)
        self.api.destroyRoom(self.room)

    def holderOf(self, ticket: str) -> int:
        for player, seat in enumerate(self.state.seats):
            if not seat.isBot and _matches(seat.ticket, ticket):
                return player
        raise Refusal("wrongTicket", "That is not a ticket for this game.")

    def newSeat(self, user: User) -> Seat:
        return Seat(user.name, self.api.random.randbytes(16).hex(), user.key)

    def tryPassword(self, password: str) -> bool:
        state, now = self.state, self.api.now()
        state.guessedAt = [time for time in state.guessedAt if now - time < 60]
        if len(state.guessedAt) >= GUESSES_PER_MINUTE:
            raise Refusal("tooManyAttempts", "That game has been tried too often. Try again in a minute.")
        state.guessedAt.append(now)
        return _matches(state.password, password)

    def userOf(self, key: str) -> User:
        if (user := self.zone.userByKey(key)) is None:
            raise Refusal("notLoggedIn", "You have left.")
        return user

    def playerWith(self, key: str) -> int | None:
        """Also for somebody who is outside."""
        return next((seat.number for seat in self.match.seats if seat.key == key), None)

    @event
    def joinRequest(self, request: JoinRequest) -> None:
        if self.playerWith(request.user.key) is None:
            raise Refusal("notAllowed", "Take a seat with joinGame or returnToGame.")

    @event
    def userJoin(self, arrival: UserJoin) -> None:
        # A join is not undone when the store refuses its turn, which leaves somebody inside without a seat.
        if arrival.user in self.room and self.match.findSeat(arrival.user) is None:
            self.api.leaveRoom(arrival.user, self.room)

    @event
    def displayNameChanged(self, change: DisplayNameChanged) -> None:
        if seat := self.match.findSeat(change.user):
            self.state.seats[seat.number].name = change.displayName

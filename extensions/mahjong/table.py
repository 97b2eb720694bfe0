"""The room of one table: who sits where, the clock, and the records."""

from typing import Annotated, Any

import attrs
from msgspec import Meta

from reynard import (
    JoinRequest,
    PlayerSwitched,
    Refusal,
    RoomExtension,
    SpectatorSwitched,
    User,
    UserAway,
    UserBack,
    UserExit,
    UserJoin,
    command,
    event,
)

from . import rules
from .bot import StandIn
from .game import SEATS, Game, Move, MoveKind, seatsAfter
from .positions import Position, layOut
from .scoring import stakesOf
from .settings import TableSettings
from .tiles import KINDS
from .views import hasChoice, privateView, publicView

Tile = Annotated[int, Meta(ge=0, lt=KINDS)]
SeatNumber = Annotated[int, Meta(ge=0, le=3)]

BRIEF_WINDOW = 1


@attrs.define
class Seat:
    key: str = ""
    name: str = ""
    isBot: bool = True
    isReady: bool = False
    hasAccount: bool = False


@attrs.define
class Part:
    seat: int
    hasAccount: bool
    hasMoved: bool = False
    isShared: bool = False
    """Whether a bot or another person has played these tiles too."""


@attrs.frozen
class Entry:
    id: str
    account: str
    amounts: dict[str, int]


@attrs.define
class Sitting:
    game: Game = attrs.Factory(Game)
    seats: list[Seat] = attrs.Factory(lambda: [Seat() for _ in SEATS])
    parts: dict[str, Part] = attrs.Factory(dict)
    """Each person who has had a seat in this hand. Leaving neither avoids its loss nor opens another seat's tiles."""
    timer: int | None = None
    opened: float = 0
    """When the phase began, or went on after a pause."""
    isPaused: bool = False
    windowSeconds: float = 0.0
    holders: list[int] = attrs.Factory(list)
    urged: float = 0
    unrecorded: list[Entry] = attrs.Factory(list)
    """Empty, except in a table that an earlier release stored."""


class Table(RoomExtension[Sitting]):
    durable = True
    settings: TableSettings

    def created(self) -> None:
        self.state.game.rounds = self.settings.rounds
        self.fillSeats()

    def view(self, user: User) -> dict[str, Any] | None:
        state, game, seat = self.state, self.state.game, self.findSeat(user)
        # Most moves ask nothing of a bot, and then it costs no patch and no thought.
        if user.isBot and (seat is None or state.isPaused or not hasChoice(game, seat)):
            return None
        view = publicView(game) | {"mine": None if seat is None else privateView(game, seat)}
        if user.isBot:
            return view
        return view | {
            "seats": [{"name": each.name, "isBot": each.isBot, "isReady": each.isReady} for each in state.seats],
            "isHolding": seat in state.holders,
            "isPaused": state.isPaused,
            "seconds": {
                "turn": self.room.idleTimeout,
                "claim": state.windowSeconds,
                "hold": self.settings.holdSeconds,
                "score": self.settings.scoreSeconds,
                "urge": self.settings.urgeSeconds,
            },
        }

    # Play

    @command
    def move(self, user: User, step: int, kind: MoveKind, tile: Tile | None = None) -> None:
        game, seat = self.state.game, self.seatOf(user)
        rules.play(game, seat, step, Move(kind, tile))
        for key, part in self.state.parts.items():
            if part.seat == seat:
                part.hasMoved |= key == user.key
                part.isShared |= key != user.key
        if game.step != step:
            self.beginPhase()
        elif seat in self.state.holders:
            self.state.holders.remove(seat)
            self.setTimer()

    @command
    def hold(self, user: User, step: int) -> None:
        """Open to those who have no claim too, so that it proves nothing."""
        seat = self.seatOf(user)
        rules.checkMayAnswer(self.state.game, seat, step)
        if seat not in self.state.holders:
            self.state.holders.append(seat)
            self.setTimer()

    @command
    def ready(self, user: User) -> None:
        seat = self.state.seats[self.seatOf(user)]
        if self.isUnderWay:
            raise Refusal("handUnderWay", "A hand is being played.")
        seat.isReady = True
        self.dealIfReady()

    @command
    def urge(self, user: User) -> None:
        state, seat = self.state, self.seatOf(user)
        # Any command that succeeds would restart the idler's own clock.
        if self.isAwaited(user):
            raise Refusal("yourTurn", "The table is waiting for you.")
        if self.api.now() < state.urged + self.settings.urgeSeconds:
            raise Refusal("tooSoon", "The table has only just been urged.")
        state.urged = self.api.now()
        self.api.broadcast("urged", {"by": seat, "seat": state.game.turn if state.game.phase == "discard" else None})

    def isAwaited(self, user: User) -> bool:
        state = self.state
        return not state.isPaused and state.game.phase == "discard" and state.seats[state.game.turn].key == user.key

    @property
    def isUnderWay(self) -> bool:
        return self.state.game.phase in ("discard", "claim")

    @property
    def people(self) -> list[User]:
        return [user for user in self.room.users if not user.isBot]

    def beginPhase(self) -> None:
        state = self.state
        state.opened, state.holders = self.api.now(), []
        if state.game.phase == "claim":
            self.openWindow()
        elif state.game.phase == "score":
            self.enterRecords()
        self.setTimer()

    def followWaiting(self) -> None:
        """Bots and clocks stop while every player is away. Whoever comes back has the whole time for the phase."""
        state = self.state
        if state.isPaused != self.room.isWaiting:
            state.isPaused, state.opened = self.room.isWaiting, self.api.now()
            self.setTimer()

    def openWindow(self) -> None:
        """Its length depends on who is at the table, and never on their tiles while anybody else could notice."""
        state, game = self.state, self.state.game
        claimants = [seat for seat in seatsAfter(game.turn) if not state.seats[seat].isBot]
        isAlone = len(self.people) == 1
        state.windowSeconds = float(self.settings.claimSeconds if claimants and not isAlone else BRIEF_WINDOW)
        state.holders = [seat for seat in claimants if isAlone and hasChoice(game, seat)]

    def elapsed(self) -> float:
        """For the lobby's `getElapsed`."""
        return self.api.now() - self.state.opened

    def setTimer(self) -> None:
        state = self.state
        self.api.cancel(state.timer)
        state.timer = None
        if state.isPaused:
            return
        if state.game.phase == "claim":
            seconds = max(state.windowSeconds, self.settings.holdSeconds if state.holders else 0)
            state.timer = self.api.after(max(0, state.opened + seconds - self.api.now()), self.closeWindow)
        elif state.game.phase == "score":
            state.timer = self.api.after(self.settings.scoreSeconds, self.dealIfWatched)

    def closeWindow(self) -> None:
        rules.closeWindow(self.state.game)
        self.beginPhase()

    def dealIfReady(self) -> None:
        """One person starts a table. After a hand, all have their time to read the score."""
        people = [seat.isReady for seat in self.state.seats if not seat.isBot]
        if any(people) and (all(people) or self.state.game.phase == "deal"):
            self.deal(layOut(self.api.random))

    def dealIfWatched(self) -> None:
        if self.people:
            self.deal(layOut(self.api.random))
        else:
            self.state.opened = self.api.now()
            self.setTimer()

    def deal(self, position: Position) -> None:
        state = self.state
        if state.game.phase == "score":
            rules.passDeal(state.game)
        rules.deal(state.game, position)
        state.parts = {seat.key: Part(at, seat.hasAccount) for at, seat in enumerate(state.seats) if not seat.isBot}
        for seat in state.seats:
            seat.isReady = False
        self.beginPhase()

    def startFrom(self, text: str) -> None:
        """For the lobby's `dealHand`."""
        position = layOut(self.api.random, text)
        self.state.game = Game(self.settings.rounds, step=self.state.game.step)
        self.deal(position)

    # Records

    def enterRecords(self) -> None:
        state, result = self.state, self.state.game.result
        assert result is not None
        handId, stakes = self.api.random.randbytes(12).hex(), stakesOf(state.game)
        for key, part in state.parts.items():
            if part.hasAccount and (part.hasMoved or not part.isShared):
                score = result.changes[part.seat] - stakes[part.seat]
                amounts = {"games": 1, "wins": int(part.seat == result.winner), "score": score}
                self.api.accounts.addToProfile(key, amounts, once=handId)

    def writeRecords(self) -> None:
        """The timer of a table that was stored with `unrecorded` entries."""
        for entry in self.state.unrecorded:
            self.api.accounts.addToProfile(entry.account, entry.amounts, once=entry.id)
        self.state.unrecorded.clear()

    # Seats

    def seatPerson(self, key: str, wanted: int | None) -> int:
        """For the lobby's `joinTable`. The person takes over from a bot, with its tiles and its score."""
        state, user = self.state, self.zone.userByKey(key)
        if user is None:
            raise Refusal("notLoggedIn", "You have left.")
        self.fillSeats()
        if self.findSeat(user) is not None:
            raise Refusal("alreadySeated", "You have a seat at this table.")
        free = [number for number in SEATS if state.seats[number].isBot and wanted in (None, number)]
        if not free:
            raise Refusal("seatTaken", "That table is full." if wanted is None else "That seat is taken.")
        number = state.parts[key].seat if self.isUnderWay and key in state.parts else free[0]
        if number not in free:
            raise Refusal("seenTiles", "You have seen another seat's tiles. Wait for the next hand.")
        if bot := self.zone.userByKey(state.seats[number].key):
            self.api.leaveRoom(bot, self.room)
        if user in self.room:
            self.api.switchToPlayer(user, self.room)
        else:
            self.api.joinRoom(user, self.room)
        state.seats[number] = Seat(key, user.name, isBot=False, hasAccount=user.hasRole("user"))
        state.parts.setdefault(key, Part(number, state.seats[number].hasAccount, isShared=True))
        return number

    def fillSeats(self) -> None:
        if self.room.isDestroyed:
            return
        # Joins and switches are not undone when the store refuses their turn, which leaves a player without a seat.
        for user in self.room.players:
            if self.findSeat(user) is None:
                self.api.leaveRoom(user, self.room)
        self.followWaiting()
        present = {user.key for user in self.room.players}
        for number, seat in enumerate(self.state.seats):
            if seat.key not in present:
                bot = self.api.addBot(StandIn, self.room)
                self.state.seats[number] = Seat(bot.key, bot.name)
        if self.state.game.phase == "score":
            self.dealIfReady()

    def findSeat(self, user: User) -> int | None:
        return next((number for number, seat in enumerate(self.state.seats) if seat.key == user.key), None)

    def seatOf(self, user: User) -> int:
        if (seat := self.findSeat(user)) is None:
            raise Refusal("notSeated", "You have no seat at this table.")
        return seat

    @event
    def joinRequest(self, request: JoinRequest) -> None:
        if not request.asSpectator:
            raise Refusal("notAllowed", "Take a seat with joinTable.")

    @event
    def userJoin(self, arrival: UserJoin) -> None:
        self.followWaiting()

    @event
    def userAway(self, absence: UserAway) -> None:
        self.followWaiting()

    @event
    def userBack(self, comeback: UserBack) -> None:
        self.followWaiting()

    @event
    def userExit(self, departure: UserExit) -> None:
        if self.state.isPaused and not (departure.user.isBot or departure.isSpectator):
            # Nobody came back, so what the bots make of this hand goes into no record.
            self.state.parts.clear()
        self.fillSeats()

    @event
    def playerSwitched(self, switch: PlayerSwitched) -> None:
        self.fillSeats()

    @event
    def spectatorSwitched(self, switch: SpectatorSwitched) -> None:
        self.fillSeats()

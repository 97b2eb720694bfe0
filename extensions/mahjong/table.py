"""The room of one table: the moves, the clock and the records."""

from typing import Annotated, Any

import attrs
from msgspec import Meta

from reynard import (
    AttendanceChanged,
    Match,
    MatchSeat,
    Refusal,
    RoomExtension,
    User,
    UserExit,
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
class StoredSeat:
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
    readyKeys: list[str] = attrs.Factory(list)
    parts: dict[str, Part] = attrs.Factory(dict)
    """Each person who has had a seat in this hand. Leaving neither avoids its loss nor opens another seat's tiles."""
    timer: int | None = None
    opened: float = 0
    """When the phase began, or went on after a pause."""
    isPaused: bool = False
    isTimed: bool = False
    """Whether turns have a time limit. Somebody who is alone with bots keeps nobody waiting."""
    windowSeconds: float = 0.0
    holders: list[int] = attrs.Factory(list)
    urged: float = 0
    # These two are empty, except in a table that an earlier release stored.
    seats: list[StoredSeat] = attrs.Factory(list)
    unrecorded: list[Entry] = attrs.Factory(list)


class Table(RoomExtension[Sitting]):
    """One table of four seats.

    - A tile is 0 to 33: nine characters, nine dots, nine bamboos, the winds from east, then the white, green and red
      dragons.
    - The view has the `step` that commands name. Its `mine` has the `hand`, the allowed `discards` and the other
      `offers`.
    - After a hand, a seat's score has moved by its entry in `result.changes`, less its riichi stake in `stakes`.
    - Each hand adds to `games`, `wins` and `score` in the profile of every account that made a move in it, even one
      that has left. Without a move, it counts only for somebody who was dealt in and for whose seat nobody else has
      moved. A hand is not recorded if its table closes first, or nobody returns to it.
    """

    durable = True
    settings: TableSettings
    match = Match(minPlayers=len(SEATS), start="manual", bot=StandIn, standInAfter=30, keepSeats=True)

    def created(self) -> None:
        self.state.game.rounds = self.settings.rounds

    def start(self) -> None:
        """One match lasts as long as the table, since people come and go in mid-hand."""
        state = self.state
        if self.match.number == 0:
            seats = state.seats or [StoredSeat() for _ in SEATS]
            self.match.resume([MatchSeat(key=seat.key, name=seat.name, isBot=seat.isBot) for seat in seats])
            state.seats, state.readyKeys = [], [seat.key for seat in seats if seat.isReady]

    def view(self, user: User) -> dict[str, Any] | None:
        state, game, own = self.state, self.state.game, self.match.findSeat(user)
        seat = None if own is None else own.number
        # Most moves ask nothing of a bot, and then it costs no patch and no thought.
        if user.isBot and (seat is None or state.isPaused or not hasChoice(game, seat)):
            return None
        view = publicView(game) | {"mine": None if seat is None else privateView(game, seat)}
        if user.isBot:
            return view
        return view | {
            "seats": [
                {"name": each.name, "isBot": each.isBot, "isReady": each.key in state.readyKeys}
                for each in self.match.seats
            ],
            "isHolding": seat in state.holders,
            "isPaused": state.isPaused,
            "seconds": {
                "turn": self.room.idleTimeout if state.isTimed else None,
                "claim": state.windowSeconds,
                "hold": self.settings.holdSeconds,
                "score": self.settings.scoreSeconds,
                "urge": self.settings.urgeSeconds,
            },
        }

    # Play

    @command
    def move(self, user: User, step: int, kind: MoveKind, tile: Tile | None = None) -> None:
        """Plays on the caller's turn, or answers a claim window. A chow names its lowest tile.

        A bad move is refused with `notSeated`, `notYourTurn`, `tooLate`, `alreadyAnswered`, `tileNotHeld` or
        `illegalMove`.
        """
        game, seat = self.state.game, self.seatOf(user).number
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
        """Keeps the claim window open until the caller answers. The page does so for a win.

        Those who have no claim may hold it too, so that it proves nothing. Otherwise a window lasts `claimSeconds`, or
        1 second if bots have the three other seats. For a person alone with bots it lasts 1 second, and is held
        whenever they have a claim.
        """
        seat = self.seatOf(user).number
        rules.checkMayAnswer(self.state.game, seat, step)
        if seat not in self.state.holders:
            self.state.holders.append(seat)
            self.setTimer()

    @command
    def ready(self, user: User) -> None:
        """Starts a new table. After a hand, deals once every person has asked."""
        seat = self.seatOf(user)
        if self.isUnderWay:
            raise Refusal("handUnderWay", "A hand is being played.")
        if seat.key not in self.state.readyKeys:
            self.state.readyKeys.append(seat.key)
        self.dealIfReady()

    @command
    def urge(self, user: User) -> None:
        """Sends the table the message `urged`. The page shows a gong, and sounds it unless muted."""
        state, seat = self.state, self.seatOf(user).number
        # Any command that succeeds would restart the idler's own clock.
        if self.isAwaited(user):
            raise Refusal("yourTurn", "The table is waiting for you.")
        if self.api.now() < state.urged + self.settings.urgeSeconds:
            raise Refusal("tooSoon", "The table has only just been urged.")
        state.urged = self.api.now()
        self.api.broadcast("urged", {"by": seat, "seat": state.game.turn if state.game.phase == "discard" else None})

    def seatOf(self, user: User) -> MatchSeat:
        if (seat := self.match.findSeat(user)) is None:
            raise Refusal("notSeated", "You have no seat at this table.")
        return seat

    def isAwaited(self, user: User) -> bool:
        state = self.state
        isRunning = state.isTimed and not state.isPaused and state.game.phase == "discard"
        return isRunning and self.match.seats[state.game.turn].key == user.key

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

    def openWindow(self) -> None:
        """Its length depends on who is at the table, and never on their tiles while anybody else could notice."""
        state, game = self.state, self.state.game
        claimants = [seat for seat in seatsAfter(game.turn) if not self.match.seats[seat].isBot]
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
        people = [seat.key in self.state.readyKeys for seat in self.match.seats if not seat.isBot]
        if any(people) and (all(people) or self.state.game.phase == "deal"):
            self.deal(layOut(self.api.random))

    def dealIfWatched(self) -> None:
        """The timer stops while nobody is there."""
        self.deal(layOut(self.api.random))

    def deal(self, position: Position) -> None:
        state = self.state
        if state.game.phase == "score":
            rules.passDeal(state.game)
        rules.deal(state.game, position)
        state.parts, state.readyKeys = {}, []
        self.noteParts(isShared=False)
        self.beginPhase()

    def startFrom(self, text: str) -> None:
        """For the lobby's `dealHand`."""
        position = layOut(self.api.random, text)
        self.state.game = Game(self.settings.rounds, step=self.state.game.step)
        self.deal(position)

    # Records

    def noteParts(self, isShared: bool) -> None:
        for user in self.people:
            if (seat := self.match.findSeat(user)) and not seat.isBot:
                self.state.parts.setdefault(user.key, Part(seat.number, user.hasRole("user"), isShared=isShared))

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
        parts, user = self.state.parts, self.zone.userByKey(key)
        if user is None:
            raise Refusal("notLoggedIn", "You have left.")
        if self.match.findSeat(user):
            raise Refusal("alreadySeated", "You have a seat at this table.")
        # Their own seat comes first, and those that others may come back to last.
        seats = sorted(self.match.seats, key=lambda seat: (seat.key != key, seat.hasLeft))
        present = {each.key for each in self.room.players}
        free = [seat.number for seat in seats if seat.key not in present and wanted in (None, seat.number)]
        if not free:
            raise Refusal("seatTaken", "That table is full." if wanted is None else "That seat is taken.")
        number = parts[key].seat if self.isUnderWay and key in parts else free[0]
        if number not in free:
            raise Refusal("seenTiles", "You have seen another seat's tiles. Wait for the next hand.")
        self.match.giveSeat(user, number)
        self.noteParts(isShared=True)
        return number

    @event
    def userExit(self, departure: UserExit) -> None:
        if self.state.isPaused and departure.reason == "lost" and not (departure.user.isBot or departure.isSpectator):
            # Nobody came back, so what the bots make of this hand goes into no record.
            self.state.parts.clear()

    @event
    def attendanceChanged(self, change: AttendanceChanged) -> None:
        """Bots and clocks stop while nobody is there. Whoever comes has the whole time for the phase."""
        state, seats = self.state, change.seats
        self.noteParts(isShared=True)
        state.readyKeys = [seat.key for seat in seats if seat.key in state.readyKeys and not seat.isBot]
        isPaused, isTimed = self.room.isWaiting or not self.people, sum(not seat.isBot for seat in seats) > 1
        if isPaused != state.isPaused or (isTimed != state.isTimed and state.game.phase == "discard"):
            state.isPaused, state.opened = isPaused, self.api.now()
            self.setTimer()
        state.isTimed = isTimed
        if state.game.phase == "score":
            self.dealIfReady()

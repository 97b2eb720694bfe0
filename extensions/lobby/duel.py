"""Rock, paper, scissors for two. The first to win two rounds wins the match."""

from typing import Any, Literal

import attrs

from reynard import (
    ClientRequest,
    JoinRequest,
    Match,
    MatchEnded,
    MatchSeat,
    MatchStarted,
    Refusal,
    RoomExtension,
    User,
    UserAway,
    UserBack,
    UserExit,
    command,
    event,
)

Hand = Literal["rock", "paper", "scissors"]

BEATS = {"rock": "scissors", "paper": "rock", "scissors": "paper"}
ROUNDS_TO_WIN = 2
# How long a room with no match under way is kept for players who are all away.
CLOSE_SECONDS = 120


@attrs.define
class Player:
    name: str
    hasAccount: bool
    score: int = 0
    hand: Hand | None = None
    lastHand: Hand | None = None


@attrs.define
class Rounds:
    """Of the last match that has started."""

    id: str = ""
    players: dict[str, Player] = attrs.Factory(dict)
    round: int = 1
    lastWinner: str | None = None
    winner: str | None = None
    isForfeit: bool = False
    isAbandoned: bool = False
    closeTimer: int | None = None

    def opponentOf(self, key: str) -> str:
        return next(other for other in self.players if other != key)


class Duel(RoomExtension[Rounds]):
    """Rock, paper, scissors for two.

    - The view shows only that the opponent has chosen, until both have.
    - Whoever is put out for taking too long gets the message `timedOut`, with the `winner`'s key or null. If both run
      out of time in one round, nobody wins and nothing is rated.
    - While both players are away, their clocks stop. If neither returns, or the room is destroyed, nobody wins. A room
      with no match under way waits for only 2 minutes.
    - Nobody can join a player who is away, even by invitation.
    - Another match starts when both have sent `rematch`. If one leaves instead, the other waits for a new opponent.
    - An account's wins, over guests too, go in its `readOnly` profile field `wins`.
    """

    durable = True
    match = Match(minPlayers=2, start="full", rated=True)

    def start(self) -> None:
        # An earlier release saved only the rounds. A match that has ended must not start again by itself.
        rounds = self.state
        if self.match.number == 0 and len(rounds.players) == len(self.room.players) == 2:
            self.match.resume([MatchSeat(key=key) for key in rounds.players], id=rounds.id)
            if rounds.winner or rounds.isAbandoned:
                self.match.end(winner=rounds.winner, isForfeit=rounds.isForfeit)

    @event
    def joinRequest(self, request: JoinRequest) -> None:
        # An invitation outlasts its sender's connection, and must not start a match that they cannot play.
        if self.room.isWaiting and request.user not in self.room:
            raise Refusal("notAllowed", "Your opponent is away. Try again when they are back.")

    @event
    def matchStarted(self, start: MatchStarted) -> None:
        self.state = Rounds(self.match.id, self.seatedPlayers())

    @event
    def matchEnded(self, end: MatchEnded) -> None:
        rounds, result = self.state, end.result
        if rounds.winner is not None:
            # It comes from `start`, and has been counted already.
            return
        rounds.isForfeit, rounds.isAbandoned = result.isForfeit, result.isAbandoned
        rounds.winner = None if result.isAbandoned else result.standings[0].key
        if rounds.winner is not None and rounds.players[rounds.winner].hasAccount:
            self.countWin(rounds.winner)
        self.scheduleClose()

    @event
    def userExit(self, departure: UserExit) -> None:
        rounds = self.state
        if departure.reason == "idle" and self.match.phase == "playing":
            # The two clocks of a round start together, so an opponent without a hand has run out of time too.
            opponent = rounds.opponentOf(departure.user.key)
            winner = opponent if rounds.players[opponent].hand else None
            self.match.end(winner=winner, isForfeit=winner is not None)
        if departure.reason == "idle":
            # They no longer get the view.
            self.api.sendResponse("timedOut", {"winner": rounds.winner}, departure.user)
        self.scheduleClose()

    @event
    def userAway(self, absence: UserAway) -> None:
        self.scheduleClose()

    @event
    def userBack(self, arrival: UserBack) -> None:
        self.scheduleClose()

    @event
    def clientRequest(self, request: ClientRequest) -> None:
        if request.op in ("changeRoom", "kickFromRoom"):
            raise Refusal("notAllowed", "Not even a moderator can do that in a match.")
        if request.op in ("setRoomVariables", "objectMessage"):
            # Either would start its sender's clock again.
            raise Refusal("notAllowed", "You cannot do that in a match.")

    @command
    def choose(self, user: User, hand: Hand) -> None:
        """Sets the caller's hand for this round."""
        if not self.isAwaited(user):
            raise Refusal("notYourTurn", "You cannot choose a hand now.")
        self.state.players[user.key].hand = hand
        if all(player.hand for player in self.state.players.values()):
            self.settleRound()

    def isAwaited(self, user: User) -> bool:
        player = self.state.players.get(user.key)
        # The clocks stop while both are away, so whoever returns has the whole time for a hand.
        return self.match.phase == "playing" and not self.room.isWaiting and player is not None and player.hand is None

    def view(self, user: User) -> dict[str, Any]:
        rounds = self.state if self.showsRounds(user) else Rounds(players=self.seatedPlayers())
        return {
            "players": [
                {
                    "key": key,
                    "name": player.name,
                    "score": player.score,
                    "hasChosen": player.hand is not None,
                    "hand": player.hand if key == user.key else None,
                    "lastHand": player.lastHand,
                }
                for key, player in rounds.players.items()
            ],
            "round": rounds.round,
            "lastWinner": rounds.lastWinner,
            "winner": rounds.winner,
            "isForfeit": rounds.isForfeit,
            "isAbandoned": rounds.isAbandoned,
            "isRated": all(player.hasAccount for player in rounds.players.values()),
            "idleTimeout": self.room.idleTimeout,
        }

    def showsRounds(self, user: User) -> bool:
        """Not to a newcomer, nor to a player who is waiting for a new opponent."""
        if self.match.phase == "waiting" and (self.match.number > 0 or len(self.state.players) < 2):
            return False
        return user.key in self.state.players or self.room.isSpectator(user)

    def seatedPlayers(self) -> dict[str, Player]:
        accounts = {user.key for user in self.room.players if user.hasRole("user")}
        return {seat.key: Player(seat.name, seat.key in accounts) for seat in self.match.seats}

    def settleRound(self) -> None:
        rounds = self.state
        hands = {key: str(player.hand) for key, player in rounds.players.items()}
        winner = next((key for key, hand in hands.items() if BEATS[hand] == hands[rounds.opponentOf(key)]), None)
        rounds.round, rounds.lastWinner = rounds.round + 1, winner
        for player in rounds.players.values():
            player.hand, player.lastHand = None, player.hand
        if winner is not None:
            rounds.players[winner].score += 1
            if rounds.players[winner].score == ROUNDS_TO_WIN:
                self.match.end(winner=winner)

    def countWin(self, winner: str) -> None:
        """A room that an earlier release saved may have a timer of this name."""
        self.api.accounts.addToProfile(winner, {"wins": 1}, once=self.state.id)

    def scheduleClose(self) -> None:
        """Only a match that is under way is worth a day's wait, which holds its players' names."""
        self.api.cancel(self.state.closeTimer)
        self.state.closeTimer = None
        if self.room.isWaiting and self.match.phase != "playing":
            self.state.closeTimer = self.api.after(CLOSE_SECONDS, self.closeRoom)

    def closeRoom(self) -> None:
        self.api.destroyRoom(self.room)

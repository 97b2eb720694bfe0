"""Rock, paper, scissors for two. The first to win two rounds wins the match."""

from typing import Any, Literal

import attrs

from reynard import (
    ClientRequest,
    JoinRequest,
    PlayerSwitched,
    Refusal,
    RoomExtension,
    User,
    UserAway,
    UserBack,
    UserExit,
    UserJoin,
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
class Match:
    id: str = ""
    players: dict[str, Player] = attrs.Factory(dict)
    round: int = 1
    lastWinner: str | None = None
    winner: str | None = None
    isForfeit: bool = False
    isAbandoned: bool = False
    """It has ended without a winner, and is not rated."""
    closeTimer: int | None = None

    @property
    def isOver(self) -> bool:
        return self.winner is not None or self.isAbandoned

    @property
    def isUnderWay(self) -> bool:
        return len(self.players) == 2 and not self.isOver

    def opponentOf(self, key: str) -> str:
        return next(other for other in self.players if other != key)


class Duel(RoomExtension[Match]):
    durable = True

    def created(self) -> None:
        self.state.id = self.api.random.randbytes(12).hex()

    @event
    def joinRequest(self, request: JoinRequest) -> None:
        # An invitation outlasts its sender's connection, and must not start a match that they cannot play.
        if self.room.isWaiting and request.user not in self.room:
            raise Refusal("notAllowed", "Your opponent is away. Try again when they are back.")

    @event
    def userJoin(self, arrival: UserJoin) -> None:
        players, user = self.state.players, arrival.user
        if arrival.isSpectator or len(players) == 2:
            return
        players[user.key] = Player(user.name, user.hasRole("user"))
        if len(players) == 2 and not self.room.isDestroyed:
            # Or a quick join would put a stranger in the place of a player who leaves.
            self.api.changeRoom(self.room, isLocked=True)

    @event
    def userExit(self, departure: UserExit) -> None:
        match, key = self.state, departure.user.key
        if key in match.players and match.isUnderWay and self.hasNoWinner(departure):
            match.isAbandoned = True
        self.giveUp(key)
        self.scheduleClose()
        if departure.reason == "idle":
            # They no longer get the view.
            self.api.sendResponse("timedOut", {"winner": match.winner}, departure.user)

    @event
    def userAway(self, absence: UserAway) -> None:
        self.scheduleClose()

    @event
    def userBack(self, arrival: UserBack) -> None:
        self.scheduleClose()

    @event
    def playerSwitched(self, switch: PlayerSwitched) -> None:
        self.giveUp(switch.user.key)

    @event
    def clientRequest(self, request: ClientRequest) -> None:
        if request.op in ("changeRoom", "kickFromRoom"):
            raise Refusal("notAllowed", "Not even a moderator can do that in a match.")
        if request.op in ("setRoomVariables", "objectMessage"):
            # Either would start its sender's clock again.
            raise Refusal("notAllowed", "You cannot do that in a match.")

    @command
    def choose(self, user: User, hand: Hand) -> None:
        if not self.isAwaited(user):
            raise Refusal("notYourTurn", "You cannot choose a hand now.")
        self.state.players[user.key].hand = hand
        if all(player.hand for player in self.state.players.values()):
            self.settleRound()

    def isAwaited(self, user: User) -> bool:
        player = self.state.players.get(user.key)
        # The clocks stop while both are away, so whoever returns has the whole time for a hand.
        return self.state.isUnderWay and not self.room.isWaiting and player is not None and player.hand is None

    def view(self, user: User) -> dict[str, Any]:
        match = self.state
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
                for key, player in match.players.items()
            ],
            "round": match.round,
            "lastWinner": match.lastWinner,
            "winner": match.winner,
            "isForfeit": match.isForfeit,
            "isAbandoned": match.isAbandoned,
            "isRated": all(player.hasAccount for player in match.players.values()),
            "idleTimeout": self.room.idleTimeout,
        }

    def settleRound(self) -> None:
        match = self.state
        hands = {key: str(player.hand) for key, player in match.players.items()}
        winner = next((key for key, hand in hands.items() if BEATS[hand] == hands[match.opponentOf(key)]), None)
        match.round, match.lastWinner = match.round + 1, winner
        for player in match.players.values():
            player.hand, player.lastHand = None, player.hand
        if winner is not None:
            match.players[winner].score += 1
            if match.players[winner].score == ROUNDS_TO_WIN:
                self.finish(winner)

    def hasNoWinner(self, departure: UserExit) -> bool:
        """Whether the same fate awaits the opponent, so that only the order of two exits would decide the match."""
        opponent = self.state.opponentOf(departure.user.key)
        if departure.reason == "idle":
            # The two clocks of a round start together.
            return self.state.players[opponent].hand is None
        if departure.reason == "lost":
            return not any(user.key == opponent and not user.isAway for user in self.room.users)
        return departure.reason == "destroyed"

    def giveUp(self, key: str) -> None:
        match = self.state
        if key in match.players and match.isUnderWay:
            match.isForfeit = True
            self.finish(match.opponentOf(key))
        elif not match.isOver:
            match.players.pop(key, None)

    def finish(self, winner: str) -> None:
        match = self.state
        match.winner = winner
        self.api.ratings.report(match.id, {winner: 1, match.opponentOf(winner): 2})
        if match.players[winner].hasAccount:
            self.countWin(winner)

    def countWin(self, winner: str) -> None:
        """A room that an earlier release saved may have a timer of this name."""
        self.api.accounts.addToProfile(winner, {"wins": 1}, once=self.state.id)

    def scheduleClose(self) -> None:
        """Only a match that is under way is worth a day's wait, which holds its players' names."""
        self.api.cancel(self.state.closeTimer)
        self.state.closeTimer = None
        if self.room.isWaiting and not self.state.isUnderWay:
            self.state.closeTimer = self.api.after(CLOSE_SECONDS, self.closeRoom)

    def closeRoom(self) -> None:
        self.api.destroyRoom(self.room)

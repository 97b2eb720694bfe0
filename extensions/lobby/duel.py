"""Rock, paper, scissors for two. The first to win two rounds wins the match."""

from typing import Any, Literal

import attrs

from reynard import ClientRequest, PlayerSwitched, Refusal, RoomExtension, User, UserExit, UserJoin, command, event

Hand = Literal["rock", "paper", "scissors"]

BEATS = {"rock": "scissors", "paper": "rock", "scissors": "paper"}
ROUNDS_TO_WIN = 2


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

    @property
    def isUnderWay(self) -> bool:
        return len(self.players) == 2 and self.winner is None

    def opponentOf(self, key: str) -> str:
        return next(other for other in self.players if other != key)


class Duel(RoomExtension[Match]):
    durable = True

    def created(self) -> None:
        self.state.id = self.api.random.randbytes(12).hex()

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
        self.giveUp(departure.user.key)

    @event
    def playerSwitched(self, switch: PlayerSwitched) -> None:
        self.giveUp(switch.user.key)

    @event
    def clientRequest(self, request: ClientRequest) -> None:
        if request.op in ("changeRoom", "kickFromRoom"):
            raise Refusal("notAllowed", "Not even a moderator can do that in a match.")

    @command
    def choose(self, user: User, hand: Hand) -> None:
        if not self.isAwaited(user):
            raise Refusal("notYourTurn", "You cannot choose a hand now.")
        self.state.players[user.key].hand = hand
        if all(player.hand for player in self.state.players.values()):
            self.settleRound()

    def isAwaited(self, user: User) -> bool:
        player = self.state.players.get(user.key)
        return self.state.isUnderWay and player is not None and player.hand is None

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

    def giveUp(self, key: str) -> None:
        match = self.state
        if key in match.players and match.isUnderWay:
            match.isForfeit = True
            self.finish(match.opponentOf(key))
        elif match.winner is None:
            match.players.pop(key, None)

    def finish(self, winner: str) -> None:
        match = self.state
        match.winner = winner
        self.api.ratings.report(match.id, {winner: 1, match.opponentOf(winner): 2})
        if match.players[winner].hasAccount:
            # In a later turn, because a profile is not rolled back if this one fails to commit.
            self.api.after(0, self.countWin, winner)

    async def countWin(self, winner: str) -> None:
        profile = await self.api.accounts.getProfile(winner)
        # A crash can make the timer fire again. No client sees `lastWin`, which the YAML does not list.
        if profile.get("lastWin") != self.state.id:
            await self.api.accounts.setProfile(winner, {"wins": profile.get("wins", 0) + 1, "lastWin": self.state.id})

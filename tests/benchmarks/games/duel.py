"""A durable game for two, with a shared board, secret hands and a deck that never runs out."""

import attrs

from reynard import RoomExtension, User, UserJoin, command, event


@attrs.define
class Match:
    board: list[int] = attrs.Factory(lambda: [0] * 64)
    hands: dict[str, list[int]] = attrs.Factory(dict)
    moves: int = 0


class Duel(RoomExtension[Match]):
    durable = True

    @event
    def userJoin(self, join: UserJoin) -> None:
        self.state.hands[join.user.key] = [self.api.random.randint(1, 52) for _ in range(5)]

    @command
    def play(self, user: User, cell: int) -> int:
        match = self.state
        hand, card = match.hands[user.key], match.moves % 5
        match.board[cell], hand[card] = hand[card], self.api.random.randint(1, 52)
        match.moves += 1
        return match.moves

    @command
    def settle(self, user: User) -> None:
        pass

    def view(self, user: User) -> dict[str, object]:
        return {"board": self.state.board, "hand": self.state.hands[user.key], "moves": self.state.moves}

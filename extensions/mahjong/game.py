"""Everything that there is to know about a match. A seat is 0 to 3, in the order of play."""

from typing import Literal

import attrs

SEATS = range(4)
STARTING_SCORE = 25_000

Phase = Literal["deal", "discard", "claim", "score"]
MoveKind = Literal["discard", "riichi", "win", "kong", "pung", "chow", "pass"]


@attrs.frozen
class Move:
    kind: MoveKind
    tile: int | None = None
    """For a chow, the lowest of the run. None for a win or a pass."""


@attrs.frozen
class Meld:
    tiles: list[int]
    isOpen: bool = True


@attrs.define
class Player:
    hand: list[int] = attrs.Factory(list)
    melds: list[Meld] = attrs.Factory(list)
    river: list[int] = attrs.Factory(list)
    discarded: list[int] = attrs.Factory(list)
    """The river, and what others have claimed from it."""
    riichiAt: int | None = None
    """The place in the river of the tile that lies sideways."""
    isDoubleRiichi: bool = False
    isIppatsu: bool = False
    waits: list[int] = attrs.Factory(list)
    """The tiles that would complete the hand as it stood after the last discard."""
    hasMissedWin: bool = False
    offers: list[Move] = attrs.Factory(list)
    """What the player may do now, other than discard or pass."""
    answer: Move | None = None

    @property
    def isInRiichi(self) -> bool:
        return self.riichiAt is not None

    @property
    def isFuriten(self) -> bool:
        return self.hasMissedWin or any(tile in self.discarded for tile in self.waits)


@attrs.define
class Wall:
    live: list[int] = attrs.Factory(list)
    replacements: list[int] = attrs.Factory(list)
    dora: list[int] = attrs.Factory(list)
    ura: list[int] = attrs.Factory(list)
    dead: list[int] = attrs.Factory(list)
    """Taken off the end of the live wall, one for each kong."""
    turned: int = 0
    """How many of the dora indicators are face up."""


@attrs.frozen
class Value:
    yaku: list[tuple[str, int]]
    han: int
    fu: int
    limit: str
    fromEach: int
    """Paid by the discarder, or for a self-drawn win by each player who is not the dealer."""
    fromDealer: int


@attrs.frozen
class Result:
    changes: list[int]
    shown: list[int]
    """The seats whose hands are laid open: the winner's, or those that were one tile from complete."""
    winner: int | None = None
    discarder: int | None = None
    tile: int | None = None
    value: Value | None = None


@attrs.define
class Game:
    rounds: int = 1
    rotation: int = 0
    """How often the deal has passed on in this match."""
    counters: int = 0
    deposits: int = 0
    scores: list[int] = attrs.Factory(lambda: [STARTING_SCORE for _ in SEATS])
    phase: Phase = "deal"
    step: int = 0
    """Rises with each change of phase, so that a late move cannot land in a later one."""
    players: list[Player] = attrs.Factory(lambda: [Player() for _ in SEATS])
    wall: Wall = attrs.Factory(Wall)
    turn: int = 0
    drawn: int | None = None
    isReplacement: bool = False
    barred: list[int] = attrs.Factory(list)
    """What may not be discarded straight after a claim."""
    exposed: int | None = None
    """The tile that the claim window is about. It lies in the river or the kong of the seat whose turn it is."""
    exposedBy: MoveKind | None = None
    result: Result | None = None

    @property
    def dealer(self) -> int:
        return self.rotation % 4

    @property
    def roundWind(self) -> int:
        return self.rotation // 4

    @property
    def dealerStays(self) -> bool:
        return self.result is not None and self.dealer in self.result.shown

    @property
    def isMatchOver(self) -> bool:
        isLastHand = not self.dealerStays and self.rotation + 1 == 4 * self.rounds
        return self.result is not None and (isLastHand or min(self.scores) < 0)

    def windOf(self, seat: int) -> int:
        return (seat - self.dealer) % 4

    def isUntouched(self, seat: int) -> bool:
        """Whether the seat has yet to discard, and nobody has melded."""
        return not self.players[seat].discarded and not any(player.melds for player in self.players)


def seatsAfter(seat: int) -> list[int]:
    return [(seat + offset) % 4 for offset in (1, 2, 3)]

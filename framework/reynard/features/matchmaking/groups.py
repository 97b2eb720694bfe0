"""Sorts waiting players into groups of similar rating."""

from collections import deque
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

from ...core.model import User
from .options import GameOptions

_MAX_FORMING = 10


class Waiter(NamedTuple):
    user: User
    game: str
    rating: float
    since: float


class Offer(NamedTuple):
    """A waiter as the matchmaker of a cluster knows them."""

    node: str
    userId: int
    key: str
    rating: float
    since: float
    blocked: frozenset[str]


Rated = TypeVar("Rated", Waiter, Offer)


def formGroups(
    waiters: list[Rated], game: GameOptions, now: float, eitherBlocks: Callable[[Rated, Rated], bool] = lambda *_: False
) -> Iterator[list[Rated]]:
    """Neighbours by rating whose spread all of them accept. Of equals, those who came first go first."""
    # The latest comes first. There is more than one only where a block keeps two players apart.
    forming: deque[list[Rated]] = deque(maxlen=_MAX_FORMING)
    for waiter in sorted(waiters, key=lambda waiter: waiter.rating):
        group = next((group for group in forming if not any(eitherBlocks(waiter, each) for each in group)), None)
        if group is None:
            forming.appendleft(group := [])
        group.append(waiter)
        if len(group) == game.size:
            shortestWait = now - max(each.since for each in group)
            if waiter.rating - group[0].rating <= game.ratingGap + game.gapPerSecond * max(shortestWait, 0):
                forming.remove(group)
                yield group
            else:
                del group[0]

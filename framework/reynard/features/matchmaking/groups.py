"""Sorts waiting players into groups of similar rating, and keeps each party together."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product
from operator import attrgetter
from statistics import fmean
from typing import Generic, NamedTuple, TypeVar

from ...core.model import User
from .options import GameOptions
from .teams import canPlace

# How far a group looks beyond its nearest neighbours, for those whom no block or party keeps out.
_SPARE_CANDIDATES = 20
# Running games must not wait while thousands are looked at or given rooms.
WAITERS_PER_STEP = 50
STEPS_PER_BATCH = 20


class Search(NamedTuple):
    """What the members of a party have in common while they wait."""

    id: str
    size: int


class Waiter(NamedTuple):
    user: User
    game: str
    rating: float
    since: float
    search: Search | None = None


class Offer(NamedTuple):
    """A waiter as the matchmaker of a cluster knows them."""

    node: str
    userId: int
    key: str
    rating: float
    since: float
    blocked: frozenset[str]
    search: Search | None = None


Rated = TypeVar("Rated", Waiter, Offer)


class Entry(Generic[Rated]):
    """One player, or a whole party."""

    def __init__(self, members: list[Rated]) -> None:
        self.members: list[Rated] = members
        self.size: int = len(members)
        self.rating: float = fmean([each.rating for each in members])
        self.since: float = max(each.since for each in members)

    def gap(self, game: GameOptions, now: float) -> float:
        """The widest spread of ratings that it accepts."""
        return game.ratingGap + game.gapPerSecond * max(now - self.since, 0)


def entriesOf(waiters: Iterable[Rated]) -> list[Entry[Rated]]:
    """Leaves out a party of which somebody is missing."""
    return list(eachEntry(waiters))


def eachEntry(waiters: Iterable[Rated]) -> Iterator[Entry[Rated]]:
    parties: dict[Search, list[Rated]] = {}
    for waiter in waiters:
        if waiter.search is None:
            yield Entry([waiter])
        else:
            (members := parties.setdefault(waiter.search, [])).append(waiter)
            if len(members) == waiter.search.size:
                yield Entry(members.copy())


def membersOf(group: Iterable[Entry[Rated]]) -> list[Rated]:
    return [member for entry in group for member in entry.members]


def formGroupsInSteps(
    waiters: list[Rated], game: GameOptions, now: float, eitherBlocks: Callable[[Rated, Rated], bool]
) -> Iterator[list[Rated]]:
    """Neighbours by rating whose spread all of them accept. Of equals, those who came first go first.

    Also gives an empty group after each stretch of work, so that the caller can let others run.
    """
    size, teams = game.size, game.teams

    def gather(first: Entry[Rated], others: Sequence[Entry[Rated]]) -> list[Entry[Rated]]:
        sizes: list[int] = [first.size]
        group, top, gap = [first], first.rating, first.gap(game, now)
        for entry in others:
            if (
                entry.rating - first.rating <= gap
                and max(top, entry.rating) - first.rating <= entry.gap(game, now)
                and canPlace([*sizes, entry.size], size, teams)
                and not any(eitherBlocks(*pair) for pair in product(entry.members, membersOf(group)))
            ):
                group.append(entry)
                sizes.append(entry.size)
                top, gap = max(top, entry.rating), min(gap, entry.gap(game, now))
                if sum(sizes) == size:
                    break
        return group

    def isEnough(group: list[Entry[Rated]], least: int) -> bool:
        sizes = [entry.size for entry in group]
        if sum(sizes) < size and now - min(entry.since for entry in group) < game.waitForFull:
            return False
        return sum(sizes) >= least and canPlace(sizes, max(sum(sizes), game.leastSize), teams)

    left, looks = [], 0
    for entry in eachEntry(waiters):
        left.append(entry)
        if len(left) % WAITERS_PER_STEP == 0:
            yield []
    # The lowest rating is last, where it is cheap to take out.
    left = sorted(left, key=attrgetter("rating"))[::-1]
    for least in dict.fromkeys((size, game.leastQueued)):
        passedOver, count = [], sum(entry.size for entry in left)
        while left and count >= least:
            first = left.pop()
            isAlone = not left or left[-1].rating - first.rating > first.gap(game, now)
            near = [] if isAlone else left[: -size - _SPARE_CANDIDATES : -1]
            group = gather(first, near)
            if not isEnough(group, least) and any(entry.size > 1 for entry in near):
                # Single players may have taken the places that only a party would fill.
                group = gather(first, sorted(near, key=lambda entry: -entry.size))
            while least < size and teams and len(group) > 1 and not isEnough(group, least):
                group.pop()
            if isEnough(group, least):
                left[len(left) - len(near) :] = [entry for entry in reversed(near) if entry not in group]
                count -= sum(entry.size for entry in group)
                yield membersOf(group)
            else:
                passedOver.append(first)
                count -= first.size
                if (looks := looks + 1 + len(near)) >= WAITERS_PER_STEP:
                    looks = 0
                    yield []
        left += reversed(passedOver)

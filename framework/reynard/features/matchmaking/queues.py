"""A queue for each game, which brings together players of similar rating, and allows a wider gap as they wait."""

import logging
from collections import deque
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple, Protocol, TypeVar

from ...core import events
from ...core.clock import Cancellable
from ...core.limits.work import currentPayer
from ...core.model import User
from ...core.refusal import Refusal
from ..feature import Feature, FeatureZone, answers, tell
from ..friends.feature import Friends
from ..ratings.feature import Ratings
from . import requests
from .options import GameOptions, MatchOptions
from .quick import openGame

log = logging.getLogger("reynard.server")

ROUND_SECONDS = 1
# Making a room takes a while, and running games must not wait for thousands.
_ROOMS_PER_BATCH = 20
_MAX_FORMING = 10


class Waiter(NamedTuple):
    user: User
    game: str
    rating: float
    since: float


class _Rated(Protocol):
    @property
    def rating(self) -> float: ...

    @property
    def since(self) -> float: ...


Rated = TypeVar("Rated", bound=_Rated)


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
        if len(group) == game.players:
            shortestWait = now - max(each.since for each in group)
            if waiter.rating - group[0].rating <= game.ratingGap + game.gapPerSecond * max(shortestWait, 0):
                forming.remove(group)
                yield group
            else:
                del group[0]


def _isPlaying(user: User) -> bool:
    return any(room.isGame and not room.isSpectator(user) for room in user.rooms)


class Queues(Feature[MatchOptions]):
    name = "queues"

    def __init__(self, zone: FeatureZone, options: MatchOptions) -> None:
        super().__init__(zone, options)
        self._waiting: dict[User, Waiter] = {}
        self._next: Cancellable | None = None

    async def load(self) -> None:
        for waiter in [each for each in self._waiting.values() if each.game not in self.options.games]:
            self.leave(waiter.user, "closed")

    def close(self) -> None:
        if self._next is not None:
            self._next.cancel()
        for user in list(self._waiting):
            self.leave(user, "closed")

    def handleEvent(self, event: events.Event) -> None:
        if isinstance(event, events.UserLost | events.LogOut):
            self._waiting.pop(event.user, None)
        elif isinstance(event, events.UserJoin | events.SpectatorSwitched) and event.room.playerId(event.user):
            self.leave(event.user, "left")

    def loggedInAgain(self, user: User) -> None:
        self.leave(user, "left")

    def gameOf(self, user: User) -> str | None:
        return self._waiting[user].game if user in self._waiting else None

    def placeOf(self, user: User) -> tuple[str, float, float] | None:
        """As `add` takes it."""
        waiter = self._waiting.get(user)
        return waiter and (waiter.game, waiter.rating, self.world.clock.monotonic() - waiter.since)

    async def enter(self, user: User, game: str, rating: float | None = None) -> None:
        board, ratings = self.options.game(game).board, self.zone.features.get(Ratings)
        if rating is None:
            rating = (await ratings.standing(user.key, user.name, board)).rating if ratings else 0
        self.zone.rooms.checkPresent(user)
        if self.zone.features.get(Queues) is not self or self.zone.runtime.isStopping:
            raise Refusal("notAllowed", "This zone has no matchmaking.")
        self.options.game(game)
        self.add(user, game, rating)

    def add(self, user: User, game: str, rating: float, waited: float = 0) -> None:
        if self.gameOf(user) != game:
            self._waiting.pop(user, None)
            self._waiting[user] = Waiter(user, game, rating, self.world.clock.monotonic() - waited)
        if self._next is None:
            self._next = self.world.clock.callLater(ROUND_SECONDS, self._round)

    def leave(self, user: User, reason: str) -> None:
        if (waiter := self._waiting.pop(user, None)) is not None:
            tell(user, "queueLeft", {"game": waiter.game, "reason": reason})

    def _isFree(self, waiter: Waiter) -> bool:
        return not (waiter.user.isAway or _isPlaying(waiter.user))

    def _eitherBlocks(self, one: Waiter, other: Waiter) -> bool:
        friends = self.zone.features.get(Friends)
        return friends is not None and (
            friends.hasBlocked(one.user, other.user) or friends.hasBlocked(other.user, one.user)
        )

    def _roundEnded(self) -> None:
        """Those who are still waiting have found no group on this node."""

    def _round(self) -> None:
        # The work of making rooms must not be charged to the client whose request started the timer.
        currentPayer.set(None)
        byGame: dict[str, list[Waiter]] = {name: [] for name in self.options.games}
        for waiter in self._waiting.values():
            if waiter.game in byGame and self._isFree(waiter):
                byGame[waiter.game].append(waiter)
        games, now = self.options.games, self.world.clock.monotonic()
        self._seatSome(
            group for name in games for group in formGroups(byGame[name], games[name], now, self._eitherBlocks)
        )

    def _seatSome(self, groups: Iterator[list[Waiter]]) -> None:
        batch = list(islice(groups, _ROOMS_PER_BATCH))
        if batch:
            self._next = self.world.clock.callLater(0, self._seatSome, groups)
        else:
            self._next = self.world.clock.callLater(ROUND_SECONDS, self._round) if self._waiting else None
            self._roundEnded()
        for group in batch:
            if all(self._waiting.get(each.user) is each and self._isFree(each) for each in group):
                self._seat(group)

    def _seat(self, group: list[Waiter]) -> None:
        try:
            room = openGame(self.zone, self.options, group[0].game)
        except Exception as error:
            log.error("No room could be made for %r: %s", group[0].game, error)
            for waiter in group:
                self.leave(waiter.user, error.code if isinstance(error, Refusal) else "internalError")
            return
        for waiter in sorted(group, key=lambda waiter: waiter.since):
            self.leave(waiter.user, "matched")
            # So that no stranger is put in the place of a player who leaves.
            self.zone.rooms.reserve(room, waiter.user.key)
            self.zone.rooms.join(waiter.user, room)

    @answers(requests.EnterQueue)
    async def _enterQueue(self, user: User, request: requests.EnterQueue) -> None:
        await self.enter(user, request.game)

    @answers(requests.LeaveQueue)
    def _leaveQueue(self, user: User, request: requests.LeaveQueue) -> None:
        self.leave(user, "left")

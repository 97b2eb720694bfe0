"""A queue for each game, which brings together players of similar rating, and allows a wider gap as they wait."""

import logging
import math
import zlib
from collections.abc import Iterator
from itertools import islice

from ...core import events
from ...core.clock import Cancellable
from ...core.limits.work import currentPayer
from ...core.messages.notices import Failure
from ...core.model import User, deliver
from ...core.refusal import Refusal
from ..feature import Feature, FeatureZone, answers, tell
from ..friends.feature import Friends
from ..nodes import Move, remote
from ..ratings.feature import Ratings
from . import requests
from .games import Games
from .groups import Offer, Waiter, formGroups
from .matchmaker import ROUND_SECONDS, Matchmaker
from .options import MatchOptions

log = logging.getLogger("reynard.server")

# Making a room takes a while, and running games must not wait for thousands.
_ROOMS_PER_BATCH = 20
_MAX_OFFERED = 2000


def _isPlaying(user: User) -> bool:
    return any(room.isGame and not room.isSpectator(user) for room in user.rooms)


class Queues(Feature[MatchOptions]):
    name = "queues"

    def __init__(self, zone: FeatureZone, options: MatchOptions) -> None:
        super().__init__(zone, options)
        self._waiting: dict[User, Waiter] = {}
        self._next: Cancellable | None = None
        self._matchmaker = Matchmaker(zone, self._reserve, self._openMatch, self._release)
        self._reserved: dict[int, tuple[str, float]] = {}
        """The group that a matchmaker is putting together with each of these users, and until when they are kept."""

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

    def placeOf(self, user: User) -> tuple[str, float, float] | None:
        """The game, the rating and the seconds waited, as `add` takes them."""
        waiter = self._waiting.get(user)
        return waiter and (waiter.game, waiter.rating, self.world.clock.monotonic() - waiter.since)

    async def enter(self, user: User, game: str, rating: float | None = None) -> None:
        board, ratings = self.options.game(game).ratingBoard, self.zone.features.get(Ratings)
        if rating is None:
            rating = (await ratings.standing(user.key, user.name, board)).rating if ratings else 0
        self.zone.rooms.checkPresent(user)
        if self.zone.features.get(Queues) is not self or self.zone.runtime.isStopping:
            raise Refusal("notAllowed", "This zone has no matchmaking.")
        self.options.game(game)
        self.add(user, game, rating)

    def add(self, user: User, game: str, rating: float, waited: float = 0) -> None:
        if user not in self._waiting or self._waiting[user].game != game:
            self._waiting.pop(user, None)
            self._waiting[user] = Waiter(user, game, rating, self.world.clock.monotonic() - waited)
        if self._next is None:
            self._next = self.world.clock.callLater(ROUND_SECONDS, self._round)

    def leave(self, user: User, reason: str) -> None:
        if (waiter := self._waiting.pop(user, None)) is not None:
            tell(user, "queueLeft", {"game": waiter.game, "reason": reason})

    def _isFree(self, waiter: Waiter) -> bool:
        _, until = self._reserved.get(waiter.user.id, (None, -math.inf))
        return not (waiter.user.isAway or _isPlaying(waiter.user)) and until < self.world.clock.monotonic()

    def _eitherBlocks(self, one: Waiter, other: Waiter) -> bool:
        hasBlocked = self.zone.features.hasBlocked
        return hasBlocked(one.user.key, other.user.key) or hasBlocked(other.user.key, one.user.key)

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
            self._offerTheRest()
        for group in batch:
            if all(self._waiting.get(each.user) is each and self._isFree(each) for each in group):
                self._seat(group)

    def _seat(self, group: list[Waiter]) -> None:
        group.sort(key=lambda waiter: waiter.since)
        try:
            room = self.zone.rooms.find(self._openMatch(group[0].game, [waiter.user.key for waiter in group]))
        except Exception as error:
            log.error("No room could be made for %r: %s", group[0].game, error)
            for waiter in group:
                self.leave(waiter.user, error.code if isinstance(error, Refusal) else "internalError")
            return
        for waiter in group:
            self.leave(waiter.user, "matched")
            self.zone.rooms.join(waiter.user, room)

    @remote("SharedQueues.openMatch")
    def _openMatch(self, game: str, keys: list[str]) -> int:
        room = self.zone.features.need(Games).open(game)
        for key in keys:
            # So that no stranger is put in the place of a player who leaves.
            self.zone.rooms.reserve(room, key)
        return room.id

    @answers(requests.EnterQueue)
    async def _enterQueue(self, user: User, request: requests.EnterQueue) -> None:
        await self.enter(user, request.game)

    @answers(requests.LeaveQueue)
    def _leaveQueue(self, user: User, request: requests.LeaveQueue) -> None:
        self.leave(user, "left")

    # The rest is for players who have found no group on this node. `matchmaker.py` has the other end.

    def _canGo(self, waiter: Waiter) -> bool:
        return self._isFree(waiter) and self.zone.moves.isFreeToGo(waiter.user, waiter.user.room)

    def _offerTheRest(self) -> None:
        now, nodes, friends = self.world.clock.monotonic(), self.zone.otherNodes, self.zone.features.get(Friends)
        self._reserved = {id: (group, until) for id, (group, until) in self._reserved.items() if until > now}
        for game in {waiter.game for waiter in self._waiting.values()} if nodes.ready() else ():
            left = (each for each in self._waiting.values() if each.game == game and self._canGo(each))
            # With the time waited, since the nodes' clocks may differ.
            offers = [
                (user.id, user.key, rating, now - since, friends.blockedBy(user) if friends else [])
                for user, _, rating, since in islice(left, _MAX_OFFERED)
            ]
            matchmaker = max(
                (nodes.id, *nodes.ready()), key=lambda node: zlib.crc32(f"{self.zone.name}/{game}/{node}".encode())
            )
            nodes.tell(matchmaker, self._offered, nodes.id, game, offers)

    @remote("SharedQueues.offer")
    def _offered(self, node: str, game: str, waiters: list[tuple[int, str, float, float, list[str]]]) -> None:
        if game in self.options.games and self.zone.features.get(Queues) is self:
            now = self.world.clock.monotonic()
            offers = [
                Offer(node, id, key, rating, now - waited, frozenset(blocked))
                for id, key, rating, waited, blocked in waiters
            ]
            self._matchmaker.consider(node, game, self.options.games[game], offers)

    def _waitersAmong(self, userIds: list[int]) -> list[Waiter]:
        users = filter(None, map(self.zone.public.findUser, userIds))
        return [self._waiting[user] for user in users if user in self._waiting]

    @remote("SharedQueues.pledge")
    def _reserve(self, group: str, game: str, userIds: list[int]) -> bool:
        waiters = [each for each in self._waitersAmong(userIds) if each.game == game and self._canGo(each)]
        if len(waiters) < len(userIds):
            raise Refusal("noSuchUser", "They are no longer waiting.")
        self._reserved |= dict.fromkeys(
            userIds, (group, self.world.clock.monotonic() + 3 * self.zone.otherNodes.requestTimeout)
        )
        return True

    @remote("SharedQueues.redeem")
    def _release(self, group: str, userIds: list[int], match: tuple[str, int] | None) -> None:
        """Without a match, they go on waiting."""
        for waiter in self._waitersAmong(userIds):
            if self._reserved.get(waiter.user.id, (None,))[0] != group:
                continue
            del self._reserved[waiter.user.id]
            if match is not None:
                self.leave(waiter.user, "matched")
                self.zone.runtime.startTask(self._send(waiter.user, *match))

    async def _send(self, user: User, node: str, roomId: int) -> None:
        try:
            if node == self.zone.otherNodes.id:
                self.zone.rooms.join(user, self.zone.rooms.find(roomId))
            else:
                await self.zone.moves.toRoom(user, Move(node, roomId, user.room), "server")
        except Refusal as refusal:
            deliver(Failure(None, refusal.code, refusal.message), (user,))

"""A queue for each game, which brings together players of similar rating, and allows a wider gap as they wait."""

import asyncio
import logging
import math
import zlib
from collections.abc import Iterator
from itertools import islice
from typing import Any

from ...core import events
from ...core.clock import Cancellable
from ...core.limits.work import currentPayer
from ...core.messages.notices import Failure
from ...core.model import User, deliver
from ...core.refusal import Refusal
from ..feature import Feature, FeatureZone, Options, answers, tell
from ..friends.feature import Friends
from ..nodes import Move, remote
from ..ratings.feature import Ratings
from . import requests
from .groups import STEPS_PER_BATCH, WAITERS_PER_STEP, Offer, Search, Waiter, entriesOf, formGroupsInSteps
from .matchmaker import ROUND_SECONDS, Matchmaker
from .options import MatchOptions
from .seating import Seating, teamsFor
from .teams import canPlace

log = logging.getLogger("reynard.server")

_MAX_OFFERED = 2000
_DOUBLE_CLICK_SECONDS = 0.5


def _isPlaying(user: User) -> bool:
    return any(room.isGame and room.matchPhase != "over" and not room.isSpectator(user) for room in user.rooms)


class QueueParties(Feature[Options]):
    """What the queue needs of the feature `parties`, which subclasses this."""

    name = "parties"

    def membersWith(self, user: User) -> list[str]:
        """The keys of those who would wait with the user, and their own. Refuses anybody but a party's leader."""
        raise NotImplementedError

    async def beginSearch(self, user: User, game: str, ratings: dict[str, float]) -> None:
        """Has `Queues.begin` called for each member, on their node."""
        raise NotImplementedError

    def endSearch(self, user: User, search: Search) -> None:
        """The user has stopped waiting, so the others must too."""
        raise NotImplementedError


class Queues(Feature[MatchOptions]):
    name = "queues"

    def __init__(self, zone: FeatureZone, options: MatchOptions) -> None:
        super().__init__(zone, options)
        self._waiting: dict[User, Waiter] = {}
        self._next: Cancellable | None = None
        self._matchmaker = Matchmaker(zone, self._reserve, self._openMatch, self._release)
        self._reserved: dict[int, tuple[str, float]] = {}
        """The group that a matchmaker is putting together with each of these users, and until when they are kept."""
        self._matched: dict[User, tuple[str, float]] = {}
        """The game of each user's last match, and when they asked for it."""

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
            self._matched.pop(event.user, None)
        elif isinstance(event, events.UserJoin | events.SpectatorSwitched) and event.room.playerId(event.user):
            self.leave(event.user, "left")

    def holdsPlace(self, user: User) -> bool:
        return user in self._waiting

    def remind(self, user: User) -> None:
        if user in self._waiting:
            tell(user, "queueEntered", self._describe(user))

    def _describe(self, user: User) -> dict[str, Any] | None:
        waiter = self._waiting.get(user)
        return waiter and {"game": waiter.game, "seconds": self.world.clock.monotonic() - waiter.since}

    def packUser(self, user: User) -> Any:
        waiter = self._waiting.get(user)
        return list(waiter.search) if waiter and waiter.search else None

    def unpackUser(self, user: User, data: Any) -> None:
        if user in self._waiting:
            self._waiting[user] = self._waiting[user]._replace(search=Search(*data))

    def placeOf(self, user: User) -> tuple[str, float, float] | None:
        """The game, the rating and the seconds waited, as `add` takes them."""
        waiter = self._waiting.get(user)
        return waiter and (waiter.game, waiter.rating, self.world.clock.monotonic() - waiter.since)

    async def enter(self, user: User, game: str, rating: float | None = None) -> None:
        """`rating` stands for that of each member of the user's party."""
        kind, parties = self.options.game(game), self.zone.features.get(QueueParties)
        if user in self._waiting and self._waiting[user].game == game:
            return
        keys = parties.membersWith(user) if parties else [user.key]
        if not canPlace([len(keys)], kind.size, kind.teams):
            raise Refusal("partyTooLarge", "Your party is too large for this game.")
        ratings = dict.fromkeys(keys, rating or 0)
        if rating is None and (stored := self.zone.features.get(Ratings)) is not None:
            standings = await asyncio.gather(*[stored.standing(key, "", kind.ratingBoard) for key in keys])
            ratings = {key: each.rating for key, each in zip(keys, standings, strict=True)}
        self.zone.rooms.checkPresent(user)
        if self.zone.features.get(Queues) is not self or self.zone.runtime.isStopping:
            raise Refusal("notAllowed", "This zone has no matchmaking.")
        self.options.game(game)
        if parties and len(parties.membersWith(user)) > 1:
            await parties.beginSearch(user, game, ratings)
        else:
            self.begin(user, game, ratings[user.key])

    def begin(self, user: User, game: str, rating: float, search: Search | None = None) -> None:
        self.add(user, game, rating)
        self._waiting[user] = self._waiting[user]._replace(search=search)
        self.remind(user)

    def add(self, user: User, game: str, rating: float, waited: float = 0) -> None:
        if user not in self._waiting or self._waiting[user].game != game:
            self._waiting.pop(user, None)
            self._waiting[user] = Waiter(user, game, rating, self.world.clock.monotonic() - waited)
        if self._next is None:
            self._next = self.world.clock.callLater(ROUND_SECONDS, self._round)

    def leave(self, user: User, reason: str, tellParty: bool = True) -> None:
        if (waiter := self._waiting.pop(user, None)) is None:
            return
        tell(user, "queueLeft", {"game": waiter.game, "reason": reason})
        if reason == "matched":
            self._matched[user] = waiter.game, waiter.since
        elif tellParty and waiter.search and (parties := self.zone.features.get(QueueParties)):
            parties.endSearch(user, waiter.search)

    def _isFree(self, waiter: Waiter) -> bool:
        _, until = self._reserved.get(waiter.user.id, (None, -math.inf))
        return not (waiter.user.isAway or _isPlaying(waiter.user)) and until < self.world.clock.monotonic()

    def _eitherBlocks(self, one: Waiter, other: Waiter) -> bool:
        hasBlocked = self.zone.features.hasBlocked
        return hasBlocked(one.user.key, other.user.key) or hasBlocked(other.user.key, one.user.key)

    def _round(self) -> None:
        # The work of making rooms must not be charged to the client whose request started the timer.
        currentPayer.set(None)
        self._seatSome(self._steps())

    def _steps(self) -> Iterator[list[Waiter]]:
        """Each gives a group, or an empty one."""
        games, now = self.options.games, self.world.clock.monotonic()
        byGame: dict[str, list[Waiter]] = {name: [] for name in games}
        for count, waiter in enumerate(list(self._waiting.values()), 1):
            if waiter.game in byGame and self._isFree(waiter):
                byGame[waiter.game].append(waiter)
            if count % WAITERS_PER_STEP == 0:
                yield []
        for name, game in games.items():
            yield from formGroupsInSteps(byGame[name], game, now, self._eitherBlocks)

    def _seatSome(self, groups: Iterator[list[Waiter]]) -> None:
        batch = list(islice(groups, STEPS_PER_BATCH))
        if batch:
            self._next = self.world.clock.callLater(0, self._seatSome, groups)
        else:
            self._next = self.world.clock.callLater(ROUND_SECONDS, self._round) if self._waiting else None
            self._offerTheRest()
        for group in filter(None, batch):
            if all(self._waiting.get(each.user) is each and self._isFree(each) for each in group):
                self._seat(group)

    def _seat(self, group: list[Waiter]) -> None:
        group.sort(key=lambda waiter: waiter.since)
        game = group[0].game
        parties = [[(each.user.key, each.rating) for each in entry.members] for entry in entriesOf(group)]
        try:
            teams = teamsFor(self.options.game(game), parties)
            room = self.zone.rooms.find(self._openMatch(game, [waiter.user.key for waiter in group], teams))
        except Exception as error:
            log.error("No room could be made for %r: %s", game, error)
            for waiter in group:
                self.leave(waiter.user, error.code if isinstance(error, Refusal) else "internalError")
            return
        for waiter in group:
            self.leave(waiter.user, "matched")
            self.zone.rooms.join(waiter.user, room)

    @remote("SharedQueues.openMatch")
    def _openMatch(self, game: str, keys: list[str], teams: dict[str, int]) -> int:
        return self.zone.features.need(Seating).open(game, keys, teams).id

    @answers(requests.EnterQueue)
    async def _enterQueue(self, user: User, request: requests.EnterQueue) -> None:
        game, time = self._matched.get(user, (None, 0))
        # The match may have been made between the two halves of a double click.
        isJustMatched = game == request.game and self.world.clock.monotonic() - time < _DOUBLE_CLICK_SECONDS
        if not (isJustMatched and _isPlaying(user)):
            await self.enter(user, request.game)

    @answers(requests.GetQueue)
    def _getQueue(self, user: User, request: requests.GetQueue) -> dict[str, Any] | None:
        return self._describe(user)

    @answers(requests.LeaveQueue)
    def _leaveQueue(self, user: User, request: requests.LeaveQueue) -> None:
        self.leave(user, "left")

    # The rest is for players who have found no group on this node. `matchmaker.py` has the other end.

    def _canGo(self, waiter: Waiter) -> bool:
        isAlone = not self.zone.otherNodes.ready()
        return self._isFree(waiter) and (isAlone or self.zone.moves.isFreeToGo(waiter.user, waiter.user.room))

    def _offerTheRest(self) -> None:
        now, nodes, friends = self.world.clock.monotonic(), self.zone.otherNodes, self.zone.features.get(Friends)
        self._reserved = {id: (group, until) for id, (group, until) in self._reserved.items() if until > now}
        for game in {waiter.game for waiter in self._waiting.values()}:
            if not (nodes.ready() or self.zone.public.firstFreeRoom(game)):
                continue
            left = (each for each in self._waiting.values() if each.game == game and self._canGo(each))
            # With the time waited, since the nodes' clocks may differ.
            offers = [
                (user.id, user.key, rating, now - since, friends.blockedBy(user) if friends else [], search)
                for user, _, rating, since, search in islice(left, _MAX_OFFERED)
            ]
            matchmaker = max(
                (nodes.id, *nodes.ready()), key=lambda node: zlib.crc32(f"{self.zone.name}/{game}/{node}".encode())
            )
            nodes.tell(matchmaker, self._offered, nodes.id, game, offers)

    @remote("SharedQueues.offer")
    def _offered(
        self, node: str, game: str, waiters: list[tuple[int, str, float, float, list[str], Search | None]]
    ) -> None:
        if game in self.options.games and self.zone.features.get(Queues) is self:
            now = self.world.clock.monotonic()
            offers = [
                Offer(node, id, key, rating, now - waited, frozenset(blocked), search)
                for id, key, rating, waited, blocked, search in waiters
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

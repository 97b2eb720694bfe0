"""Queues across nodes.

Each node pairs its own players first, and after every round sends those who are left to the game's matchmaker: a node
that all of them work out from the list of nodes. It keeps nothing that the next round would not tell it again.
"""

import asyncio
import logging
import secrets
import zlib
from collections import Counter
from itertools import islice
from typing import Any, NamedTuple

from ....cluster.handoff.moves import Move
from ....cluster.zone import SharedZone
from ....core.model import User
from ....core.refusal import Refusal
from ...friends.feature import Friends
from ...nodes import remote
from ..queues import ROUND_SECONDS, Queues, Waiter, formGroups
from ..quick import openGame

log = logging.getLogger("reynard.cluster")

_MAX_OFFERED = 2000
_UNRESERVED = "", 0.0


class Offer(NamedTuple):
    node: str
    userId: int
    key: str
    rating: float
    since: float
    blocked: frozenset[str]


def _eitherBlocks(one: Offer, other: Offer) -> bool:
    return one.key in other.blocked or other.key in one.blocked


class ClusterQueues(Queues):
    zone: SharedZone
    _offers: dict[str, dict[str, tuple[float, list[Offer]]]]
    """By game and node, with the time at which they came."""
    _reserved: dict[int, tuple[str, float]]
    """The group that the matchmaker is putting together with each of these users, and until when they are kept."""

    def __init__(self, zone: SharedZone, options: Any) -> None:
        super().__init__(zone, options)
        self.node, self.messenger = zone.node, zone.node.messenger
        self._offers, self._reserved = {}, {}

    def _isFree(self, waiter: Waiter) -> bool:
        _, until = self._reserved.get(waiter.user.id, _UNRESERVED)
        return super()._isFree(waiter) and until < self.world.clock.monotonic()

    def _canGo(self, waiter: Waiter) -> bool:
        return self._isFree(waiter) and self.zone.moves.isFreeToGo(waiter.user, waiter.user.room)

    def _roundEnded(self) -> None:
        now, nodes = self.world.clock.monotonic(), [self.node.id, *(peer.id for peer in self.node.readyPeers)]
        friends = self.zone.features.get(Friends)
        self._reserved = {id: (group, until) for id, (group, until) in self._reserved.items() if until > now}
        for game in {waiter.game for waiter in self._waiting.values()} if len(nodes) > 1 else ():
            left = (each for each in self._waiting.values() if each.game == game and self._canGo(each))
            # With the time waited, since the nodes' clocks may differ.
            offers = [
                (user.id, user.key, rating, now - since, friends.blockedBy(user) if friends else [])
                for user, _, rating, since in islice(left, _MAX_OFFERED)
            ]
            matchmaker = max(nodes, key=lambda node: zlib.crc32(f"{self.zone.name}/{game}/{node}".encode()))
            if matchmaker == self.node.id:
                self.offer(self.node.id, game, offers)
            else:
                self.messenger.tell(matchmaker, self.offer, self.node.id, game, offers)

    @remote("SharedQueues.offer")
    def offer(self, node: str, game: str, waiters: list[tuple[int, str, float, float, list[str]]]) -> None:
        if game not in self.options.games or self.zone.features.get(Queues) is not self:
            return
        now = self.world.clock.monotonic()
        byNode = {name: each for name, each in self._offers.get(game, {}).items() if each[0] > now - 2 * ROUND_SECONDS}
        byNode[node] = (
            now,
            [
                Offer(node, id, key, rating, now - waited, frozenset(blocked))
                for id, key, rating, waited, blocked in waiters
            ],
        )
        everybody = sorted((each for _, offers in byNode.values() for each in offers), key=lambda each: each.since)
        groups = list(formGroups(everybody, self.options.games[game], now, _eitherBlocks))
        taken = {each for group in groups for each in group}
        self._offers[game] = {
            name: (time, [each for each in offers if each not in taken]) for name, (time, offers) in byNode.items()
        }
        for group in groups:
            self.zone.runtime.startTask(self._startMatch(game, sorted(group, key=lambda each: each.since)))

    async def _startMatch(self, game: str, group: list[Offer]) -> None:
        # A player who was offered in two rounds may be in two groups, and only one has reserved them.
        ask, groupId = self.messenger.ask, secrets.token_hex(8)
        byNode = {each.node: [other.userId for other in group if other.node == each.node] for each in group}
        reservations = [ask(node, self.reserve, groupId, game, ids) for node, ids in byNode.items()]
        match: tuple[str, int] | None = None
        if all(each is True for each in await asyncio.gather(*reservations, return_exceptions=True)):
            ready = {self.node.id, *(peer.id for peer in self.node.readyPeers)}
            counts = Counter(each.node for each in group if each.node in ready)
            host = counts.most_common(1)[0][0] if counts else self.node.id
            try:
                match = host, await ask(host, self.openMatch, game, [each.key for each in group])
            except Refusal as refusal:
                log.warning("No room could be made for %r, so its players go on waiting: %s", game, refusal)
        await asyncio.gather(
            *[ask(node, self.release, groupId, ids, match) for node, ids in byNode.items()], return_exceptions=True
        )

    def _waitersAmong(self, userIds: list[int]) -> list[Waiter]:
        users = filter(None, map(self.zone.public.findUser, userIds))
        return [self._waiting[user] for user in users if user in self._waiting]

    @remote("SharedQueues.pledge")
    def reserve(self, group: str, game: str, userIds: list[int]) -> bool:
        waiters = [each for each in self._waitersAmong(userIds) if each.game == game and self._canGo(each)]
        if len(waiters) < len(userIds):
            raise Refusal("noSuchUser", "They are no longer waiting.")
        self._reserved |= dict.fromkeys(
            userIds, (group, self.world.clock.monotonic() + 3 * self.node.options.requestTimeout)
        )
        return True

    @remote("SharedQueues.openMatch")
    def openMatch(self, game: str, keys: list[str]) -> int:
        room = openGame(self.zone, self.options, game)
        for key in keys:
            self.zone.rooms.reserve(room, key)
        return room.id

    @remote("SharedQueues.redeem")
    def release(self, group: str, userIds: list[int], match: tuple[str, int] | None) -> None:
        """Without a match, they go on waiting."""
        for waiter in self._waitersAmong(userIds):
            if self._reserved.get(waiter.user.id, _UNRESERVED)[0] != group:
                continue
            del self._reserved[waiter.user.id]
            if match is not None:
                self.leave(waiter.user, "matched")
                self.zone.runtime.startTask(self._send(waiter.user, *match))

    async def _send(self, user: User, node: str, roomId: int) -> None:
        try:
            if node == self.node.id:
                self.zone.rooms.join(user, self.zone.rooms.find(roomId))
            else:
                await self.zone.moves.toRoom(user, Move(node, roomId, user.room), "server")
        except Refusal as refusal:
            self.zone.tellFailure(user, refusal)

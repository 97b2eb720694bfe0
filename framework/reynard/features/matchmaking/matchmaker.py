"""Brings together the players of several nodes, and fills the rooms in which somebody is waiting already.

Each node pairs its own players first, and after every round sends those who are left to the game's matchmaker: a node
that all of them work out from the list of nodes. It keeps nothing that the next round would not tell it again.
"""

import asyncio
import logging
import secrets
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import suppress
from functools import partial
from itertools import islice
from statistics import fmean
from typing import TypeVar

import attrs

from ...core.listing import RoomQuery
from ...core.model import Room
from ...core.refusal import Refusal
from ..feature import FeatureZone
from ..ratings.feature import Ratings
from .groups import STEPS_PER_BATCH, WAITERS_PER_STEP, Entry, Offer, eachEntry, entriesOf, formGroupsInSteps
from .options import GameOptions
from .seating import Seating, teamsFor

log = logging.getLogger("reynard.cluster")

ROUND_SECONDS = 1
_ROOMS_PER_ROUND = 20
_ENTRIES_PER_ROOM = 20

Place = tuple[str, int]
"""A node, and the id of a room there."""

T = TypeVar("T")


async def _paced(items: Iterable[T], atOnce: int) -> AsyncIterator[T]:
    """Lets the rest of the server run after every so many."""
    for count, item in enumerate(items, 1):
        yield item
        if count % atOnce == 0:
            await asyncio.sleep(0)


@attrs.define
class Matchmaker:
    _zone: FeatureZone
    # Methods of `Queues`, which it calls on the players' nodes.
    _reserve: Callable[[str, str, list[int]], bool]
    _openMatch: Callable[[str, list[str], dict[str, int]], int]
    _release: Callable[[str, list[int], Place | None], None]
    _offers: dict[str, dict[str, tuple[float, list[Offer]]]] = attrs.Factory(dict)
    """By game and node, with the time at which they came."""
    _due: dict[str, GameOptions] = attrs.Factory(dict)
    """The games that have offers which have not been looked at."""
    _grouping: set[str] = attrs.Factory(set)
    """The games whose offers are being sorted into groups."""
    _filling: set[str] = attrs.Factory(set)
    """The games whose open rooms are being filled."""

    def consider(self, node: str, game: str, options: GameOptions, offered: list[Offer]) -> None:
        self._offers.setdefault(game, {})[node] = self._zone.runtime.world.clock.monotonic(), offered
        self._due[game] = options
        if game not in self._grouping:
            self._grouping.add(game)
            self._zone.runtime.startTask(self._groupWhileDue(game))

    async def _groupWhileDue(self, game: str) -> None:
        try:
            while (options := self._due.pop(game, None)) is not None:
                await self._group(game, options)
        finally:
            self._grouping.discard(game)

    async def _group(self, game: str, options: GameOptions) -> None:
        runtime = self._zone.runtime
        now, taken = runtime.world.clock.monotonic(), set[int]()
        byNode = {name: each for name, each in self._offers[game].items() if each[0] > now - 2 * ROUND_SECONDS}
        everybody = sorted((each for _, offers in byNode.values() for each in offers), key=lambda each: each.since)
        self._offers[game] = byNode
        async for group in _paced(formGroupsInSteps(everybody, options, now, self._eitherBlocks), STEPS_PER_BATCH):
            if group:
                taken.update(each.userId for each in group)
                group.sort(key=lambda each: each.since)
                runtime.startTask(self._send(game, group, partial(self._open, game, options, group)))
        # Also out of the offers that have come meanwhile.
        for name, (time, offers) in byNode.items():
            byNode[name] = time, [each for each in offers if each.userId not in taken]
        if game not in self._filling and (left := [each for each in everybody if each.userId not in taken]):
            self._filling.add(game)
            runtime.startTask(self._fillOpenRooms(game, options, left))

    async def _send(self, game: str, group: list[Offer], findPlace: Callable[[], Awaitable[Place | None]]) -> bool:
        # A player who was offered in two rounds may be in two groups, and only one has reserved them.
        nodes, groupId = self._zone.otherNodes, secrets.token_hex(8)
        byNode = {each.node: [other.userId for other in group if other.node == each.node] for each in group}
        reservations = [nodes.ask(node, self._reserve, groupId, game, ids) for node, ids in byNode.items()]
        place = None
        if all(each is True for each in await asyncio.gather(*reservations, return_exceptions=True)):
            place = await findPlace()
        await asyncio.gather(
            *[nodes.ask(node, self._release, groupId, ids, place) for node, ids in byNode.items()],
            return_exceptions=True,
        )
        return place is not None

    async def _open(self, game: str, options: GameOptions, group: list[Offer]) -> Place | None:
        nodes = self._zone.otherNodes
        ready = {nodes.id, *nodes.ready()}
        counts = Counter(each.node for each in group if each.node in ready)
        host = counts.most_common(1)[0][0] if counts else nodes.id
        teams = teamsFor(options, [[(each.key, each.rating) for each in entry.members] for entry in entriesOf(group)])
        try:
            return host, await nodes.ask(host, self._openMatch, game, [each.key for each in group], teams)
        except Refusal as refusal:
            log.warning("No room could be made for %r, so its players go on waiting: %s", game, refusal)
            return None

    async def _fillOpenRooms(self, game: str, options: GameOptions, offers: list[Offer]) -> None:
        """Those who are inside came by a quick join or the like, so they accept any rating."""
        zone = self._zone
        try:
            elsewhere = await zone.remoteRooms.search(RoomQuery({}, game, True, _ROOMS_PER_ROUND))
            local = islice(filter(self._mayFill, zone.rooms.index.inOrder(game, True)), _ROOMS_PER_ROUND)
            if not (rooms := [*local, *filter(self._mayFill, elsewhere.rooms)]):
                return
            entries = [each async for each in _paced(eachEntry(offers), STEPS_PER_BATCH * WAITERS_PER_STEP)]
            async for room in _paced(rooms, 1):
                if entries:
                    with suppress(Refusal):
                        await self._fill(room, options, entries)
        finally:
            self._filling.discard(game)

    async def _fill(self, room: Room, options: GameOptions, entries: list[Entry[Offer]]) -> None:
        """Takes those whom it has seated out of `entries`."""
        keys, free = [user.key for user in room.players if not user.isBot], room.maxUsers - room.userCount
        rating, now = await self._meanRating(keys, options), self._zone.runtime.world.clock.monotonic()
        suited = (
            entry
            for entry in entries
            if entry.size <= free
            and (rating is None or abs(entry.rating - rating) <= entry.gap(options, now))
            and not any(self._blocks(member, key) for member in entry.members for key in keys)
        )
        seated: list[Offer] = []
        for entry in list(islice(suited, _ENTRIES_PER_ROOM)):
            if len(seated) + entry.size > free or any(self._eitherBlocks(a, b) for a in entry.members for b in seated):
                continue
            claim = partial(self._claim, room, [member.userId for member in entry.members])
            if await self._send(room.group, entry.members, claim):
                entries.remove(entry)
                seated += entry.members

    async def _claim(self, room: Room, userIds: list[int]) -> Place | None:
        nodes, seating = self._zone.otherNodes, self._zone.features.get(Seating)
        if seating is not None and (node := nodes.nodeOf(room)) in (nodes.id, *nodes.ready()):
            with suppress(Refusal):
                return node, await nodes.ask(node, seating.claim, room.id, userIds)
        return None

    async def _meanRating(self, keys: list[str], options: GameOptions) -> float | None:
        if (ratings := self._zone.features.get(Ratings)) is None or not keys:
            return None
        standings = await asyncio.gather(*[ratings.standing(key, "", options.ratingBoard) for key in keys])
        return fmean(each.rating for each in standings)

    def _blocks(self, offer: Offer, key: str) -> bool:
        """An offer brings the blocks of `Friends`, which only the user's node has. Other features are asked here."""
        return key in offer.blocked or self._zone.features.hasBlocked(offer.key, key)

    def _eitherBlocks(self, one: Offer, other: Offer) -> bool:
        return self._blocks(one, other.key) or self._blocks(other, one.key)

    def _mayFill(self, room: Room) -> bool:
        """The room's node has the last word on another node's."""
        seating = self._zone.features.get(Seating)
        isAttended = bool(room.userCount or room.spectatorCount)
        return isAttended and seating is not None and (not room.isLocal or seating.hasPlaces(room, 1))

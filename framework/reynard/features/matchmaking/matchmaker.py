"""Brings together the players of several nodes.

Each node pairs its own players first, and after every round sends those who are left to the game's matchmaker: a node
that all of them work out from the list of nodes. It keeps nothing that the next round would not tell it again.
"""

import asyncio
import logging
import secrets
from collections import Counter
from collections.abc import Callable

import attrs

from ...core.refusal import Refusal
from ..feature import FeatureZone
from .groups import Offer, formGroups
from .options import GameOptions

log = logging.getLogger("reynard.cluster")

ROUND_SECONDS = 1


@attrs.define
class Matchmaker:
    _zone: FeatureZone
    # Methods of `Queues`, which it calls on the players' nodes.
    _reserve: Callable[[str, str, list[int]], bool]
    _openMatch: Callable[[str, list[str]], int]
    _release: Callable[[str, list[int], tuple[str, int] | None], None]
    _offers: dict[str, dict[str, tuple[float, list[Offer]]]] = attrs.Factory(dict)
    """By game and node, with the time at which they came."""

    def consider(self, node: str, game: str, options: GameOptions, offered: list[Offer]) -> None:
        now = self._zone.runtime.world.clock.monotonic()
        byNode = {name: each for name, each in self._offers.get(game, {}).items() if each[0] > now - 2 * ROUND_SECONDS}
        byNode[node] = now, offered
        everybody = sorted((each for _, offers in byNode.values() for each in offers), key=lambda each: each.since)
        groups = list(formGroups(everybody, options, now, self._eitherBlocks))
        taken = {each for group in groups for each in group}
        self._offers[game] = {
            name: (time, [each for each in offers if each not in taken]) for name, (time, offers) in byNode.items()
        }
        for group in groups:
            self._zone.runtime.startTask(self._startMatch(game, sorted(group, key=lambda each: each.since)))

    async def _startMatch(self, game: str, group: list[Offer]) -> None:
        # A player who was offered in two rounds may be in two groups, and only one has reserved them.
        nodes, groupId = self._zone.otherNodes, secrets.token_hex(8)
        byNode = {each.node: [other.userId for other in group if other.node == each.node] for each in group}
        reservations = [nodes.ask(node, self._reserve, groupId, game, ids) for node, ids in byNode.items()]
        match: tuple[str, int] | None = None
        if all(each is True for each in await asyncio.gather(*reservations, return_exceptions=True)):
            ready = {nodes.id, *nodes.ready()}
            counts = Counter(each.node for each in group if each.node in ready)
            host = counts.most_common(1)[0][0] if counts else nodes.id
            try:
                match = host, await nodes.ask(host, self._openMatch, game, [each.key for each in group])
            except Refusal as refusal:
                log.warning("No room could be made for %r, so its players go on waiting: %s", game, refusal)
        await asyncio.gather(
            *[nodes.ask(node, self._release, groupId, ids, match) for node, ids in byNode.items()],
            return_exceptions=True,
        )

    def _eitherBlocks(self, one: Offer, other: Offer) -> bool:
        """An offer brings the blocks of `Friends`, which only the user's node has. Other features are asked here."""
        if one.key in other.blocked or other.key in one.blocked:
            return True
        hasBlocked = self._zone.features.hasBlocked
        return hasBlocked(one.key, other.key) or hasBlocked(other.key, one.key)

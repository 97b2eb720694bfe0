"""A match result that has been reported and not yet rated.

A durable room commits it along with its state, and it is deleted once it has been rated. So it is rated if and only if
the turn was committed, whenever the server may crash.
"""

import logging
from functools import partial

import msgspec

from ..core.data.codec import DAMAGE, encode
from ..features.feature import keyPart
from ..features.ratings.feature import Match, Ratings
from ..runtime.context import ZoneContext
from ..runtime.runner import ExtensionRunner

log = logging.getLogger("reynard.server")

PREFIX = "errand/"
"""Begins their keys in the store, so it cannot change."""


class PendingRating:
    def __init__(self, runner: ExtensionRunner, match: Match) -> None:
        self.match = match
        self.key = f"{PREFIX}{keyPart(match.board)}/{keyPart(match.id)}"
        self.packed = encode(match)
        self.isStored = False
        self._zone, self._room = runner.zone, runner.room

    def __call__(self) -> None:
        """Rates the match, once its turn has been committed."""
        then = partial(self._zone.repository.delete, self.key) if self.isStored else lambda: None
        self._zone.features.need(Ratings).submit(self.match, self._room, then)


def resumePendingRatings(zone: ZoneContext) -> None:
    """Rates the results that were found in the store. They stay there for as long as the zone has ratings off."""
    if (ratings := zone.features.get(Ratings)) is not None:
        while zone.repository.unfinished:
            key, packed = zone.repository.unfinished.popitem()
            try:
                match = msgspec.msgpack.decode(packed, type=Match)
            except DAMAGE as error:
                log.error("The result %s of zone %r is damaged (%s). It stays in the store", key, zone.name, error)
            else:
                ratings.submit(match, None, partial(zone.repository.delete, key))

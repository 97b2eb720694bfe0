"""Somebody who leaves one node takes their flood count to whichever they come to next."""

from ...features.moderation.feature import Moderation
from ...features.moderation.flood import Speaker, Usage
from ..membership.messenger import EVERYBODY, remote
from .base import SharedFeature


class SharedModeration(SharedFeature, Moderation):
    def _left(self, speaker: Speaker) -> None:
        if usage := self._rates.usageOf(speaker, self.world.clock.monotonic(), self.options.flood):
            self.messenger.tell(EVERYBODY, self.leftElsewhere, speaker, usage)
        super()._left(speaker)

    @remote("SharedModeration.leftElsewhere")
    def leftElsewhere(self, speaker: Speaker, usage: Usage) -> None:
        self._rates.leftElsewhere(speaker, usage, self.world.clock.monotonic(), self.options.flood)

"""Arenas for target practice: each player starts in the middle, and one bot circles them."""

import math

from reynard import User, command
from reynard.games.arena import Arena
from reynard.games.arena.extension import SIZE, Blob

MIDDLE = SIZE / 2


class Range(Arena):
    maxRewind = 1

    def spawn(self, key: str, blob: Blob) -> None:
        super().spawn(key, blob)
        blob.x, blob.y, blob.shield = MIDDLE, MIDDLE, 0

    def think(self, key, neighbours, food, dt) -> None:
        """At 450 units a second, the bot is three of its radii away by the time that a shot arrives."""
        bot, angle = self.state.blobs[key], 1.5 * self.state.ticks * dt
        bot.x, bot.y, bot.mass = MIDDLE + 300 * math.cos(angle), MIDDLE + 300 * math.sin(angle), 25

    @command
    def setMass(self, user: User, mass: int) -> None:
        self.state.blobs[user.key].mass = mass


class RangeWithoutSeenBy(Range):
    def shoot(self, key, aim, targets) -> None:
        super().shoot(key, aim, self.state.blobs)

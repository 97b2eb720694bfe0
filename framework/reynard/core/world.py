"""What the core takes from outside: time, entropy and ids."""

import secrets
from collections.abc import Callable

import attrs

from .clock import Clock
from .limits.options import Limits
from .limits.shares import Shares


@attrs.define
class Ids:
    last: int = 0

    def take(self) -> int:
        self.last += 1
        return self.last

    def skipTo(self, used: int) -> None:
        self.last = max(self.last, used)


@attrs.define
class World:
    clock: Clock
    limits: Limits
    entropy: Callable[[int], bytes]
    userIds: Ids = attrs.Factory(Ids)
    roomIds: Ids = attrs.Factory(Ids)
    lastingSecret: Callable[[int], bytes] = secrets.token_bytes
    """Apart from `entropy`, so that a seeded run draws the same whether or not its store has the secret already."""
    shares: Shares = attrs.Factory(Shares, takes_self=True)

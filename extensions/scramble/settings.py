"""What the YAML may set."""

from typing import Annotated

import attrs
from msgspec import Meta

DAY = 24 * 60 * 60

Count = Annotated[int, Meta(ge=1)]


@attrs.frozen
class TableSettings:
    """A game keeps those that it was made with."""

    handSize: Annotated[int, Meta(ge=3, le=53)] = 14
    """Tiles dealt to each player."""
    openingPoints: Annotated[int, Meta(ge=0, le=100)] = 30
    """What an opening must be worth."""
    dealSeed: int | None = None
    """Gives every game the same deals, for tests. Whoever knows it knows the hands."""


@attrs.frozen
class LobbySettings(TableSettings):
    keepDays: Annotated[float, Meta(gt=0, le=3650)] = 30
    """How long a game lasts with nobody in it, and one in the mailbox without an `INSERT`."""
    maxGames: Annotated[int, Meta(ge=1, le=100_000)] = 10_000
    """Games in the zone."""
    maxGamesPerUser: Count = 10
    """Games that one user has made and that still exist."""
    maxGamesPerAddress: Count = 100
    """The same for one address or IPv6 /64, other than loopback, since anybody can log in as a new guest. The mailbox
    allows as many."""
    mailbox: bool = False
    """Whether the mailbox answers. Otherwise it gives status 404."""
    maxMailboxGames: Count = 1000
    """Games in the mailbox."""
    maxMailboxBytes: Count = 8192
    """The size of one such game's twelve values together, in UTF-8."""

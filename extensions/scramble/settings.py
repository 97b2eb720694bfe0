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
    openingPoints: Annotated[int, Meta(ge=0, le=100)] = 30
    dealSeed: int | None = None


@attrs.frozen
class LobbySettings(TableSettings):
    keepDays: Annotated[float, Meta(gt=0, le=3650)] = 30
    maxGames: Annotated[int, Meta(ge=1, le=100_000)] = 10_000
    maxGamesPerUser: Count = 10
    maxGamesPerAddress: Count = 100
    mailbox: bool = False
    maxMailboxGames: Count = 1000
    maxMailboxBytes: Count = 8192

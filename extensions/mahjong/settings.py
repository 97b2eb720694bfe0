"""What the YAML may set."""

from typing import Annotated, Literal

import attrs
from msgspec import Meta

Seconds = Annotated[float, Meta(ge=1, le=3600)]


@attrs.frozen
class TableSettings:
    """A table keeps those that it was made with."""

    rounds: Literal[1, 2] = 1
    """1 for an East match, 2 for East and South."""
    claimSeconds: Seconds = 3
    """The length of a claim window."""
    holdSeconds: Seconds = 12
    """The longest that a claim window can be held open."""
    scoreSeconds: Seconds = 30
    """The longest wait between hands."""
    urgeSeconds: Seconds = 10
    """The least time between two urges at a table."""


@attrs.frozen
class LobbySettings(TableSettings):
    idleSeconds: Seconds = 60
    """The time for a turn, when two or more people play."""
    keepSeconds: Seconds = 120
    """How long a table lasts without people."""
    maxTables: Annotated[int, Meta(ge=1)] = 500
    """Tables in the zone. Those that wait or are empty do not count."""
    maxTablesPerAddress: Annotated[int, Meta(ge=1)] = 100
    """Tables that were made from one address. All of them count."""
    maxSpectators: Annotated[int, Meta(ge=0)] = 20
    """Spectators at a table."""
    debug: bool = False
    """Allows `dealHand`, with which anybody can deal themselves a win."""

"""What the YAML may set."""

from typing import Annotated, Literal

import attrs
from msgspec import Meta

Seconds = Annotated[float, Meta(ge=1, le=3600)]


@attrs.frozen
class TableSettings:
    """A table keeps those that it was made with."""

    rounds: Literal[1, 2] = 1
    claimSeconds: Seconds = 3
    holdSeconds: Seconds = 12
    scoreSeconds: Seconds = 30
    urgeSeconds: Seconds = 10


@attrs.frozen
class LobbySettings(TableSettings):
    idleSeconds: Seconds = 60
    keepSeconds: Seconds = 120
    maxTables: Annotated[int, Meta(ge=1)] = 500
    maxTablesPerAddress: Annotated[int, Meta(ge=1)] = 100
    maxSpectators: Annotated[int, Meta(ge=0)] = 20
    debug: bool = False

from typing import Annotated, Any

import attrs
from msgspec import Meta

from ...core.limits.options import Seconds
from ...core.refusal import Refusal
from ...core.roomoptions import RoomOptions
from ...interfaces import OptionalSection

Points = Annotated[float, Meta(ge=0, le=10**9)]


@attrs.frozen(kw_only=True)
class GameOptions:
    players: Annotated[int, Meta(ge=1, le=1000)] = 2
    maxSpectators: Annotated[int, Meta(ge=0, le=10**6)] = 0
    idleTimeout: Seconds | None = None
    extension: Any = None
    """An `ExtensionPlan`, once the section has been prepared."""
    choices: dict[str, list[str | bool | int | float]] = attrs.Factory(dict)
    board: str = "default"
    ratingGap: Points = 100
    gapPerSecond: Points = 10

    def roomOptions(self, group: str) -> RoomOptions:
        return RoomOptions(
            maxUsers=self.players,
            maxSpectators=self.maxSpectators,
            isGame=True,
            group=group,
            idleTimeout=self.idleTimeout,
        )


@attrs.frozen(kw_only=True)
class MatchOptions(OptionalSection):
    games: dict[str, GameOptions] = attrs.Factory(dict)
    invitationLifetime: Seconds = 60
    kickDuration: Seconds = 300

    def game(self, name: str) -> GameOptions:
        if name not in self.games:
            raise Refusal("noSuchGame", "This zone has no game of that name.")
        return self.games[name]

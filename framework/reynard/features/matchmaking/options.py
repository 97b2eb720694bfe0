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
    """The size of its rooms, which are game rooms."""
    maxSpectators: Annotated[int, Meta(ge=0, le=10**6)] = 0
    """Places for spectators."""
    idleTimeout: Seconds | None = None
    """Seconds after which an idle player is put out."""
    extension: Any = None
    """An `ExtensionPlan`, once the section has been prepared."""
    choices: dict[str, list[str | bool | int | float]] = attrs.Factory(dict)
    """What a client's quick join may ask for in `where`: each variable's name, with a list of its values."""
    board: str = "default"
    """The ratings that its queue goes by."""
    ratingGap: Points = 100
    """The widest spread of ratings that a newcomer to the queue accepts."""
    gapPerSecond: Points = 10
    """How much wider `ratingGap` grows with each second of waiting."""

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
    """Quick joins, queues, invitations, and what a room's owner may do."""

    games: dict[str, GameOptions] = attrs.Factory(dict)
    """What can be played, by name. The name is also the `group` of its rooms, in which clients can create none."""
    invitationLifetime: Seconds = 60
    """Seconds after which an invitation expires."""
    kickDuration: Seconds = 300
    """Seconds for which somebody who is put out of a room stays out."""

    def game(self, name: str) -> GameOptions:
        if name not in self.games:
            raise Refusal("noSuchGame", "This zone has no game of that name.")
        return self.games[name]

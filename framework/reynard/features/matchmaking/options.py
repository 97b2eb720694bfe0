from collections.abc import Mapping
from typing import Annotated, Any, Literal

import attrs
from msgspec import Meta

from ...core.data.values import isSame
from ...core.limits.options import Seconds
from ...core.refusal import Refusal
from ...core.roomoptions import Lifetime, RoomOptions
from ...interfaces import OptionalSection

Points = Annotated[float, Meta(ge=0, le=10**9)]


@attrs.frozen(kw_only=True)
class GameOptions:
    players: Annotated[int, Meta(ge=1, le=1000)] | None = None
    """The players in each of its rooms. Without it, the `maxPlayers` of the extension's match, or else 2."""
    maxSpectators: Annotated[int, Meta(ge=0, le=10**6)] = 0
    """Places for spectators in each room, in place of those that the extension's match has."""
    idleTimeout: Seconds | None = None
    """Seconds after which a player who does nothing is put out."""
    extension: Any = None  # An `ExtensionPlan`, once the section has been prepared.
    """The room extension of its rooms."""
    choices: dict[str, list[str | bool | int | float]] = attrs.Factory(dict)
    """What a client may ask for in `where`: the name of each room variable, with a list of its values."""
    lifetime: Literal["untilEmpty", "kept"] | None = None
    """When a room closes. `kept` needs `expiresAfter`, and is the default with it. Otherwise it is `untilEmpty`."""
    expiresAfter: Seconds | None = None
    """Seconds for which an empty room is kept."""
    maxRooms: Annotated[int, Meta(ge=1)] | None = None
    """The most rooms of this game on one node."""
    allowCreateGame: bool = False
    """Whether clients may send `createGame`, and so choose whom they play, also in a rated game."""
    maxRoomsPerUser: Annotated[int, Meta(ge=1)] = 5
    """The most rooms of this game that one user may have created on one node."""
    maxRoomsPerAddress: Annotated[int, Meta(ge=1)] = 50
    """The most rooms of this game that the users of one address may have created on one node."""
    board: str | None = None
    """The ratings that its queue goes by. Without it, those on which the extension's match is rated."""
    ratingGap: Points = 100
    """The widest spread of ratings that a newcomer to the queue accepts."""
    gapPerSecond: Points = 10
    """How much wider that spread grows with each second of waiting."""
    waitForFull: Seconds = 15
    """Seconds after which the queue settles for the match's `minPlayers`, or for one player if bots fill seats."""

    @property
    def rules(self) -> Any:
        """The `MatchRules` that its extension declares, or None."""
        return self.extension and self.extension.spec.match

    @property
    def size(self) -> int:
        return self.players or (self.rules.maxPlayers if self.rules else 2)

    @property
    def leastSize(self) -> int:
        """The fewest seats with which a game can be played."""
        return self.rules.minPlayers if self.rules else self.size

    @property
    def leastQueued(self) -> int:
        """The fewest players with whom the queue opens a room."""
        rules = self.rules
        if rules is None or (rules.start == "full" and rules.startAfter is None):
            return self.size
        return 1 if rules.fillSeats else int(rules.minPlayers)

    @property
    def teams(self) -> int | None:
        return self.rules.teams if self.rules else None

    @property
    def ratingBoard(self) -> str:
        rated = self.rules and self.rules.rated
        return self.board or (rated if isinstance(rated, str) else "default")

    @property
    def roomLifetime(self) -> Lifetime:
        return self.lifetime or ("kept" if self.expiresAfter else "untilEmpty")

    def roomOptions(self, group: str, isListed: bool, maxPlayers: int | None) -> RoomOptions:
        return RoomOptions(
            maxUsers=maxPlayers or self.size,
            maxSpectators=self.maxSpectators,
            isGame=True,
            group=group,
            idleTimeout=self.idleTimeout,
            isListed=isListed,
        )

    def checkSize(self, players: int | None, spectators: int | None = None) -> None:
        """The extension counts on the sizes that were configured."""
        if players is not None and not self.leastSize <= players <= self.size:
            raise Refusal("badRequest", f"This game is for {self.leastSize} to {self.size} players.")
        if (spectators or 0) > (most := self.maxSpectators or (self.rules.maxSpectators if self.rules else 0)):
            raise Refusal("badRequest", f"This game has at most {most} spectators.")

    def checkChoices(self, where: Mapping[str, Any]) -> None:
        """They become the server's variables, which an extension will trust."""
        for name, value in where.items():
            if not any(isSame(value, choice) for choice in self.choices.get(name, ())):
                raise Refusal("badRequest", f"This game does not offer that as {name[:50]!r}.")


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

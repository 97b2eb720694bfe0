from typing import Any

import attrs

from ...config.planner import ZonePlanner, blame
from ...config.sections import ExtensionSection
from ...core.names import cleanName
from ..plugins import FeaturePlugin
from .games import Games
from .invitations import Invitations
from .lists import GameLists
from .options import GameOptions, MatchOptions
from .owners import Owners
from .queues import Queues
from .quick import QuickJoins
from .seating import Seating


@attrs.frozen(kw_only=True)
class GameSection(GameOptions):
    extension: ExtensionSection | None = None
    """The room extension of its rooms."""


@attrs.frozen(kw_only=True)
class MatchSection(MatchOptions):
    games: dict[str, GameSection] = attrs.Factory(dict)  # type: ignore[assignment]


def _prepare(matchmaking: MatchSection, planner: ZonePlanner) -> MatchSection:
    games = {}
    for name, game in matchmaking.games.items():
        at = (*planner.path, "matchmaking", "games", name)
        with blame(*at):
            cleanName(name, planner.limits.maxNameLength)
        plan: Any = planner.extension(game.extension, (*at, "extension"), forRoom=True) if game.extension else None
        games[name] = game = attrs.evolve(game, extension=plan)
        if game.rules and not game.rules.minPlayers <= game.size <= game.rules.maxPlayers:
            with blame(*at, "players"):
                least, most = game.rules.minPlayers, game.rules.maxPlayers
                raise ValueError(f"The extension's match is for {least} to {most} players. Leave this key out")
        if (game.roomLifetime == "kept") != (game.expiresAfter is not None):
            with blame(*at, "lifetime"):
                raise ValueError("The lifetime kept and expiresAfter go together")
    return attrs.evolve(matchmaking, games=games)


plugin = FeaturePlugin(
    options=MatchSection, parts=[Games, GameLists, QuickJoins, Queues, Seating, Invitations, Owners], prepare=_prepare
)

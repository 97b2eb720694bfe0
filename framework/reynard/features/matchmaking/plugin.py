from typing import Any

import attrs

from ...config.planner import ZonePlanner, blame
from ...config.sections import ExtensionSection
from ...core.names import cleanName
from ..plugins import FeaturePlugin
from .invitations import Invitations
from .options import GameOptions, MatchOptions
from .owners import Owners
from .queues import Queues
from .quick import QuickJoins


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
        games[name] = attrs.evolve(game, extension=plan)
    return attrs.evolve(matchmaking, games=games)


plugin = FeaturePlugin(options=MatchSection, parts=[QuickJoins, Queues, Invitations, Owners], prepare=_prepare)

"""`self.api.ratings`."""

from collections.abc import Awaitable, Mapping
from typing import Any

from ..api import FeatureApi
from .feature import Ratings, checkedMatch


class RatingsApi(FeatureApi[Ratings]):
    """Elo ratings. A `board` is any name that you report to."""

    _part = Ratings

    def report(
        self,
        matchId: str,
        places: Mapping[str, float],
        board: str = "default",
        *,
        teams: Mapping[str, int | str] | None = None,
    ) -> None:
        """Rates a match when the turn returns. A second report of the same id on a board does nothing.

        `places` has 2 to 200 user keys: the lowest place wins, and equal ones draw. `teams` gives each key's team,
        whose members share a place.
        """
        self._calls.reportMatch(checkedMatch(matchId, places, board, teams or {}))

    def get(self, key: str, board: str = "default") -> Awaitable[int]:
        """Gives an account's rating, rounded."""

        async def get(key: str, board: str) -> int:
            return round((await self._feature.standing(key, "", board)).rating)

        return self._calls.read("ratings.get", get, key, board)

    def top(self, board: str = "default", *, limit: int = 20, after: str | None = None) -> Awaitable[dict[str, Any]]:
        """Gives a page of the best ratings, as the request `getLeaderboard` does."""
        return self._calls.read("ratings.top", self._feature.leaderboard, board, max(limit, 1), after)

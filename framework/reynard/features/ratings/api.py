"""`self.api.ratings`."""

from collections.abc import Awaitable, Mapping
from typing import Any

from ..api import FeatureApi
from .feature import Ratings, checkedMatch


class RatingsApi(FeatureApi[Ratings]):
    _part = Ratings

    def report(
        self,
        matchId: str,
        places: Mapping[str, float],
        board: str = "default",
        *,
        teams: Mapping[str, int | str] | None = None,
    ) -> None:
        """`places` by user key: the lowest wins, and equal ones draw. A second report of the same id does nothing."""
        self._calls.reportMatch(checkedMatch(matchId, places, board, teams or {}))

    def get(self, key: str, board: str = "default") -> Awaitable[int]:
        async def get(key: str, board: str) -> int:
            return round((await self._feature.standing(key, "", board)).rating)

        return self._calls.read("ratings.get", get, key, board)

    def top(self, board: str = "default", *, limit: int = 20, after: str | None = None) -> Awaitable[dict[str, Any]]:
        return self._calls.read("ratings.top", self._feature.leaderboard, board, max(limit, 1), after)

"""`self.api.scores`."""

from collections.abc import Awaitable
from typing import Any

import msgspec

from ...core.model import User
from ...core.roles import isBotKey
from ..api import FeatureApi
from .feature import ScorePage, Scores
from .ranking import MAX_SCORE, ScoreEntry
from .requests import GetScores

_MAX_TEXT_LENGTH = 100


class ScoresApi(FeatureApi[Scores]):
    """Score boards. A `player` is a `User` or a user's key. `ago` counts periods back: 1 is yesterday, or last week.

    A page is what the request `getScores` gives. An unknown board is refused with `noSuchBoard`, and a period that is
    not kept with `noSuchPeriod`.
    """

    _part = Scores

    def submit(
        self, player: User | str, score: float, board: str = "default", *, name: str | None = None
    ) -> Awaitable[None]:
        """Submits a score to the present period. A bot's is left out.

        A score is an int or a float within ±(2**53 - 1), where a browser's integers are exact, and a sum stops there.
        Any other raises `ValueError` or `TypeError`.

        The entry shows `name`, or else the player's display name in this room, or else their user name, cut to 100
        characters. Pass `name` along with the key of a guest who has left.
        """
        if type(score) not in (int, float):
            raise TypeError(f"A score is an int or a float, not {score!r}")
        if not abs(score) <= MAX_SCORE:
            raise ValueError(f"A score is from -{MAX_SCORE} to {MAX_SCORE}, not {score!r}")
        if not isinstance(name, str | None):
            raise TypeError(f"A name is a str, not {name!r}")
        key = _keyOf(player)
        return self._write("scores.submit", board, key, score, (name or self._nameOf(player))[:_MAX_TEXT_LENGTH], 0)

    def _nameOf(self, player: User | str) -> str:
        """Empty for a key that is not on this node."""
        user, room = player if isinstance(player, User) else self._feature.localUser(player), self._calls.room
        if user is None:
            return ""
        return user.name if room is None else room.displayName(user)

    def remove(self, player: User | str, board: str = "default", *, ago: int = 0) -> Awaitable[None]:
        """Takes a player, such as a cheat, off one period of a board."""
        return self._write("scores.remove", board, _keyOf(player), None, "", _checked(board=board, ago=ago).ago)

    def top(self, board: str = "default", *, limit: int = 10, offset: int = 0, ago: int = 0) -> Awaitable[ScorePage]:
        """Gives a page of the best. Its `me` is None."""
        return self._page(None, board=board, select="top", limit=limit, offset=offset, ago=ago)

    def around(
        self, player: User | str, board: str = "default", *, limit: int = 10, ago: int = 0
    ) -> Awaitable[ScorePage]:
        """Gives a page with the player in the middle."""
        return self._page(_keyOf(player), board=board, select="around", limit=limit, ago=ago)

    def friends(
        self, player: User | str, board: str = "default", *, limit: int = 10, offset: int = 0, ago: int = 0
    ) -> Awaitable[ScorePage]:
        """Gives a page of the player and their friends."""
        return self._page(_keyOf(player), board=board, select="friends", limit=limit, offset=offset, ago=ago)

    def rank(self, player: User | str, board: str = "default", *, ago: int = 0) -> Awaitable[ScoreEntry | None]:
        """Gives the player's entry, with `rank`, `key`, `name` and `score`, or None."""

        async def rank(key: str, *_: object) -> ScoreEntry | None:
            return (await self._feature.page(key, request, store))["me"]

        request, store = _checked(board=board, select="around", limit=1, ago=ago), self._calls.store
        return self._calls.read("scores.rank", rank, _keyOf(player), board, ago)

    def _page(self, key: str | None, **fields: Any) -> Awaitable[ScorePage]:
        request, store = _checked(**fields), self._calls.store
        return self._calls.read("scores.page", lambda key, _: self._feature.page(key, request, store), key, fields)

    def _write(self, label: str, board: str, key: str, score: float | None, name: str, ago: int) -> Awaitable[None]:
        async def write(*args: Any, store: Any) -> None:
            if not isBotKey(key):
                await self._feature.submit(board, key, score, name, ago, store)

        # Raised here, so that a misspelt board fails a handler that does not wait.
        self._feature.options.board(board)
        self._calls.effect(self._feature.rankSoon, board)
        # The name is not recorded, since a replay does not know the rest of the zone.
        return self._calls.write(label, write, board, key, score, ago)


def _keyOf(player: User | str) -> str:
    key = player.key if isinstance(player, User) else player
    if not isinstance(key, str):
        raise TypeError(f"A player is a User or a user's key, not {player!r}")
    if not 0 < len(key) <= _MAX_TEXT_LENGTH:
        raise ValueError(f"A key has 1 to {_MAX_TEXT_LENGTH} characters, not {len(key)}")
    return key


def _checked(**fields: Any) -> GetScores:
    try:
        return msgspec.convert(fields, GetScores)
    except msgspec.ValidationError as error:
        raise ValueError(f"A score board cannot be read so: {error}") from None

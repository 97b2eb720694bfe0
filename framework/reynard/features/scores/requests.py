from typing import Annotated, Literal

from msgspec import Meta

from ...core.requests import PageSize, Request

Count = Annotated[int, Meta(ge=0)]


class GetScores(Request):
    """Reads a page of a score board.

    The answer has `board`, `period` (such as `2026-03-29`, `2026-W13` or `allTime`), `startsAt` and `endsAt` (seconds
    since 1970, or null), `total` (the players on the board), `entries` (best first) and `me` (one's own entry, or
    null). An entry has `rank`, `key`, `name` and `score`. Refused with `noSuchBoard` or `noSuchPeriod`.
    """

    board: str = "default"
    select: Literal["top", "around", "friends"] = "top"
    """`top` gives the best. `around` gives oneself among one's neighbours, or nobody if one has no entry. `friends`
    gives oneself and one's friends, with their ranks on the whole board, and needs the feature `friends`.
    """
    limit: PageSize = 10
    offset: Count = 0
    """How many to skip, for `top` and `friends`."""
    ago: Count = 0
    """Counts periods back: 1 is yesterday, or last week."""
    watch: bool = False
    """Asks for one `scoresChanged`, when the board changes or its period ends. Ask again to go on watching. It comes at
    most once a second, and a user watches up to 20 boards.
    """

from ...core.requests import PageSize, Request


class GetRating(Request):
    """Reads an account's standing. The answer has `key`, `name`, `rating` and `matches`.

    An unknown name is refused with `noSuchUser`.
    """

    name: str | None = None
    """The default is oneself."""
    board: str = "default"


class GetLeaderboard(Request):
    """Lists the best ratings. The answer has `entries`, and `next`: the `after` of the next page, or null.

    Each entry has `rank`, `key`, `name`, `rating` and `matches`. Any other `after` is refused with `badRequest`.
    """

    board: str = "default"
    limit: PageSize = 20
    after: str | None = None
    watch: bool = False
    """Asks for one `leaderboardChanged`, at the next change. Ask again to go on watching."""

from ...core.requests import PageSize, Request


class GetRating(Request):
    name: str | None = None
    board: str = "default"


class GetLeaderboard(Request):
    board: str = "default"
    limit: PageSize = 20
    after: str | None = None
    watch: bool = False

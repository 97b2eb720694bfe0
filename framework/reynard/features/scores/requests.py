from typing import Annotated, Literal

from msgspec import Meta

from ...core.requests import PageSize, Request

Count = Annotated[int, Meta(ge=0)]


class GetScores(Request):
    board: str = "default"
    select: Literal["top", "around", "friends"] = "top"
    limit: PageSize = 10
    offset: Count = 0
    ago: Count = 0
    watch: bool = False

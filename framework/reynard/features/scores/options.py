"""The YAML section, and the periods that it describes."""

from datetime import datetime, time, timedelta
from typing import Annotated, Literal, NamedTuple
from zoneinfo import ZoneInfo

import attrs
from msgspec import Meta

from ...core.refusal import Refusal
from ...interfaces import OptionalSection


class Period(NamedTuple):
    name: str
    startsAt: float | None
    endsAt: float | None


@attrs.frozen(kw_only=True)
class BoardOptions:
    combine: Literal["best", "latest", "sum"] = "best"
    """What a player's submissions in one period come to."""
    wins: Literal["higher", "lower"] = "higher"
    """Which of two scores is the better."""
    period: Literal["allTime", "daily", "weekly"] = "allTime"
    """How often the board starts anew. A period starts at midnight, and a week on Monday."""
    timeZone: str = "UTC"
    """The IANA name of the time zone whose midnight starts a period, such as Europe/Oslo."""
    pastPeriods: Annotated[int, Meta(ge=0, le=400)] = 7
    """How many earlier periods can be read. Older ones are deleted as new ones get scores."""
    maxEntries: Annotated[int, Meta(ge=1)] = 10_000_000
    """The most players in one period. Past it, the worst are dropped."""

    def __attrs_post_init__(self) -> None:
        try:
            ZoneInfo(self.timeZone)
        except (KeyError, ValueError, OSError):
            raise ValueError(f"timeZone must be a name such as Europe/Oslo, not {self.timeZone!r}") from None

    def periodAt(self, now: float, ago: int = 0) -> Period:
        if ago > (kept := 0 if self.period == "allTime" else self.pastPeriods):
            raise Refusal("noSuchPeriod", f"This board keeps {kept} past periods.")
        if self.period == "allTime":
            return Period("allTime", None, None)
        # Counted in dates, since a day on which the clocks change does not have 24 hours.
        zone, isWeekly = ZoneInfo(self.timeZone), self.period == "weekly"
        today, length = datetime.fromtimestamp(now, zone).date(), timedelta(7 if isWeekly else 1)
        first = today - timedelta(today.weekday() if isWeekly else 0) - ago * length
        startsAt, endsAt = (datetime.combine(day, time(), zone).timestamp() for day in (first, first + length))
        return Period(first.strftime("%G-W%V" if isWeekly else "%Y-%m-%d"), startsAt, endsAt)


@attrs.frozen(kw_only=True)
class ScoreOptions(OptionalSection):
    """Score boards, for guests and accounts. With `true`, one all-time board called `default`."""

    boards: dict[str, BoardOptions] = attrs.Factory(lambda: {"default": BoardOptions()})
    """The score boards, by name. A board that you take out keeps its data."""

    def board(self, name: str) -> BoardOptions:
        if name not in self.boards:
            raise Refusal("noSuchBoard", f"This zone has no score board {name[:50]!r}.")
        return self.boards[name]

"""When a calendar job is due. It is counted in dates, since a day on which the clocks change has not 24 hours."""

import re
from datetime import date, datetime, time, timedelta
from difflib import get_close_matches
from zoneinfo import ZoneInfo, available_timezones

from .errors import suggest

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


class Schedule:
    """One time in each day, or with `weekday` in each week from Monday to Sunday."""

    def __init__(self, weekday: str | None, at: str, timeZone: str) -> None:
        if not (isinstance(at, str) and re.fullmatch(r"([01]?[0-9]|2[0-3]):[0-5][0-9]", at)):
            raise TypeError(f'a job\'s time is from "00:00" to "23:59", not {at!r}')
        if weekday is not None and str(weekday).lower() not in WEEKDAYS:
            raise TypeError(f"there is no weekday {weekday!r}. {suggest(str(weekday), WEEKDAYS)}")
        try:
            self._zone = ZoneInfo(timeZone)
        except (KeyError, ValueError, OSError, TypeError):
            nearest = get_close_matches(str(timeZone).title(), sorted(available_timezones()), n=1)
            hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
            raise TypeError(f"timeZone is a name such as Europe/Oslo, not {timeZone!r}.{hint}") from None
        hour, minute = map(int, at.split(":"))
        self._time = time(hour, minute)
        self._weekday = None if weekday is None else WEEKDAYS.index(weekday.lower())
        self._period = timedelta(1 if weekday is None else 7)

    def timeOn(self, day: date) -> float:
        """A time that comes twice means the first. One that is skipped moves on by as much as the clocks do."""
        return datetime.combine(day, self._time, self._zone).timestamp()

    def dayAfter(self, day: date) -> date:
        """Its day in the next period. `day` may be one of an earlier schedule."""
        return self._inPeriodOf(day) + self._period

    def latestDay(self, now: float) -> date:
        """The last day whose time has come."""
        day = self.dayAfter(datetime.fromtimestamp(now, self._zone).date())
        while self.timeOn(day) > now:
            day -= self._period
        return day

    def _inPeriodOf(self, day: date) -> date:
        return day if self._weekday is None else day + timedelta(self._weekday - day.weekday())

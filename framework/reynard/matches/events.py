"""The events of a room that declares a match. Other extensions may use these names for anything."""

import attrs

from ..core.events import ClientRequest, Event
from .state import MatchResult, MatchSeat


@attrs.frozen
class MatchStarted(Event):
    """Runs inside the turn that starts the match. If it raises, the match has not started."""

    seats: tuple[MatchSeat, ...]


@attrs.frozen
class MatchEnded(Event):
    """Runs inside the turn that ends the match. If it raises, the match has not ended."""

    result: MatchResult


@attrs.frozen
class AttendanceChanged(Event):
    """Somebody has come, gone, lost the connection or come back, or a bot has stood in. The seats are up to date.

    It may also run when nothing has changed.
    """

    seats: tuple[MatchSeat, ...]


@attrs.frozen
class MatchRequest(ClientRequest):
    """A client's `setReady`, `startMatch` or `rematch`. Only the match itself handles it."""


MATCH_EVENTS: dict[str, type[Event]] = {
    "matchStarted": MatchStarted,
    "matchEnded": MatchEnded,
    "attendanceChanged": AttendanceChanged,
}

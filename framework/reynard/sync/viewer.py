"""One member of a room with timed views: what they have been sent, and whether they keep up with it."""

from collections import deque
from typing import Any

import msgspec

from ..core.messages.stream import PacedLink
from ..core.model import Session
from .areas import placedIn
from .entityupdates import Shown
from .items import Key, fieldsOf
from .outlines import Outline

# All times here are in milliseconds.
# A client reports what it has seen once that is 250 old.
_REPORT_DUE = 300
_PATIENCE = 1000
_LONGEST_MOVE = 100
_LONGEST_REWIND = 1000


class Update(msgspec.Struct, gc=False):
    time: int
    outline: Outline
    maps: list[Shown]
    skippedAt: int | None = None
    """When this first became out of date for want of sending the next."""


class Viewer:
    __slots__ = (
        "_link",
        "_paced",
        "_reportOwedSince",
        "_seen",
        "history",
        "input",
        "isCompact",
        "last",
        "needsWhole",
        "seenAt",
    )

    last: Update

    def __init__(self, updatesKept: int) -> None:
        self.history: deque[Update] = deque(maxlen=updatesKept)
        self.input = 0
        """The last number that they have been told is applied."""
        self.isCompact = self.needsWhole = False
        self.seenAt: float | None = None
        """In seconds, from their latest input. It is read only when a report is overdue, since inputs are so many."""
        # None for a client that does not report.
        self._seen: int | None = None
        self._reportOwedSince: int | None = None
        self._link: object = None
        self._paced: PacedLink | None = None

    def sent(self, update: Update, input: int) -> None:
        self.history.append(update)
        self.last, self.input = update, input
        if self._reportOwedSince is None and self._seen is not None and update.time - self._seen >= _REPORT_DUE:
            self._reportOwedSince = update.time

    def skipped(self, now: int) -> None:
        history = self.history
        self.last.skippedAt = self.last.skippedAt or now
        # Each holds snapshots that nobody else may need any more.
        while len(history) > 1 and history[1].time < now - _LONGEST_REWIND:
            history.popleft()

    def hasSeen(self, time: int, isReport: bool) -> None:
        if self._seen is None and not isReport:
            return
        latest = self.last.time
        time = min(time, latest)
        self._seen = time = self._seen if self._seen is not None and time < self._seen <= latest else time
        self._reportOwedSince = None if latest - time < _REPORT_DUE else max(self._reportOwedSince or 0, time)

    def isToBeSkipped(self, session: Session, now: int) -> bool:
        if (link := session.link) is not self._link:
            # A report may have been lost with the last connection.
            self._link, self._reportOwedSince = link, None
            self._paced = link if isinstance(link, PacedLink) else None
            if self._paced is not None:
                self._paced.keepFresh()
        if session.isAway or (self._paced is not None and self._paced.isBehind()):
            return True
        if (owed := self._reportOwedSince) is None or now - owed <= _PATIENCE:
            return False
        if self.seenAt is None:
            return 0 <= now - self.last.time < _PATIENCE
        self.hasSeen(round(1000 * self.seenAt), isReport=False)
        self.seenAt = None
        return self.isToBeSkipped(session, now)

    def rewind(self, path: str, claim: int | None, earliest: int, tickTime: float) -> dict[Key, dict[str, Any]]:
        """The map at `path` at the moment `claim`, but nothing that had changed before `earliest`."""
        updates = list(self.history)
        moment = max(updates[-1].time if claim is None else claim, earliest)
        index = max([0, *(at for at, update in enumerate(updates) if update.time <= moment)])
        before, after = updates[index], updates[min(index + 1, len(updates) - 1)]
        if before.skippedAt is not None and before.skippedAt < earliest:
            # A client must not reach further back by seeming slow.
            return {} if after is before else _itemsAt(after, path)
        items, span = _itemsAt(before, path), min(after.time - before.time, max(_LONGEST_MOVE, tickTime))
        if span > 0 and (share := 1 - (after.time - moment) / span) > 0 and path in after.outline.paths:
            for key, later in _itemsAt(after, path).items():
                for name, start in items.get(key, {}).items():
                    if type(start) in (int, float) and type(end := later.get(name)) in (int, float) and end != start:
                        items[key][name] = start + (end - start) * share
        return items


def _itemsAt(update: Update, path: str) -> dict[Key, dict[str, Any]]:
    if path not in update.outline.paths:
        return {}
    snapshot, area = update.maps[update.outline.paths.index(path)]
    # An old snapshot has no grid, and making one for each would cost more than this.
    return {item.key: fieldsOf(item, snapshot.layout) for item in placedIn(area, snapshot.items.values())}

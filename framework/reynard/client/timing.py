"""One room's timed updates: the latest one's time and input, the numbers of inputs, and when a report is due."""

import math

from reynard.client.transport import Message

_REPORT_SECONDS = 0.25


class Timing:
    def __init__(self) -> None:
        self.time: float | None = None
        self.lastInput = 0
        self.tickRate: float | None = None
        self._lastNumber = 0
        self._reportedTime = -math.inf
        self._isCompact = False

    def note(self, update: Message, isCompact: bool) -> Message | None:
        """Takes a `state` or a `patch`. Gives the data of a `viewSeen`, if one is due."""
        self.time, self.lastInput, self._isCompact = update.get("time"), update.get("input", 0), isCompact
        # A session that has taken over a seat goes on from the numbers of the one before.
        self._lastNumber = max(self._lastNumber, self.lastInput)
        if isWhole := update["event"] == "state":
            self.tickRate = update.get("tickRate")
        if self.time is None or not (isWhole or self.time >= self._reportedTime + _REPORT_SECONDS):
            return None
        self._reportedTime = self.time
        report = {"room": update["room"], "time": self.time}
        # It asks again each time, since a request can be lost with its connection.
        return report if isCompact else {**report, "compact": True}

    def numberInput(self) -> int:
        if self._isCompact and self.time is not None:
            # The input's `seenAt` serves as a report.
            self._reportedTime = self.time
        self._lastNumber += 1
        return self._lastNumber

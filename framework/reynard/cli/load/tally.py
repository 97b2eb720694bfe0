"""What a run has counted, in memory that does not grow with its length."""

import math
from collections import Counter

import attrs

MAX_KINDS = 40
OTHER = "(other)"
_BUCKET_RATIO = 1.01
_SHORTEST = 1e-6


class Durations:
    """A histogram whose buckets are 1% wide."""

    def __init__(self) -> None:
        self.count = 0
        self.longest = 0.0
        self._buckets: Counter[int] = Counter()

    def add(self, seconds: float) -> None:
        self._buckets[math.ceil(math.log(max(seconds, _SHORTEST), _BUCKET_RATIO))] += 1
        self.longest = max(self.longest, seconds)
        self.count += 1

    def percentile(self, percent: float) -> float:
        rank = math.ceil(self.count * percent / 100)
        # A copy, since the clients' thread may be adding to it.
        for bucket, count in sorted(dict(self._buckets).items()):
            if (rank := rank - count) <= 0:
                return min(_BUCKET_RATIO**bucket, self.longest)
        return self.longest


@attrs.define
class Failures:
    example: str
    count: int = 0


@attrs.frozen
class Totals:
    """The counts at one moment."""

    seconds: float
    answers: int
    sends: int
    received: int
    cpuSeconds: float


class Tally:
    """The clients' thread writes, and any may read."""

    def __init__(self) -> None:
        self.connected = 0
        self.online = 0
        self.sends = 0
        self.received = 0
        self.unanswered = 0
        self.all = Durations()
        self.byName: dict[str, Durations] = {}
        self.lag = Durations()
        self.errors: dict[str, Failures] = {}

    def timed(self, name: str, seconds: float) -> None:
        if name not in self.byName:
            name = name if len(self.byName) < MAX_KINDS else OTHER
            self.byName.setdefault(name, Durations())
        self.byName[name].add(seconds)

    def failed(self, kind: str, example: str) -> None:
        if kind not in self.errors and len(self.errors) >= MAX_KINDS:
            kind = OTHER
        self.errors.setdefault(kind, Failures(example[:300])).count += 1

    @property
    def errorCount(self) -> int:
        return sum(each.count for each in list(self.errors.values()))

"""The figures of all runs, and the targets that they are held against."""

from collections.abc import Iterator
from statistics import median

import attrs

from ..benchmark import Figure, quotient

Results = dict[str, dict[str, list[list[Figure]]]]
"""By workload, then by server: each run's figures."""

TICKS = "Ticks that each client sees"
# 30, less 1% for the ticks that fall on either edge of the measured time.
_FEWEST_TICKS = 29.7


@attrs.frozen
class Spread:
    median: float
    lowest: float
    highest: float

    @classmethod
    def of(cls, runs: list[list[Figure]], label: str) -> "Spread":
        values = [figure.value for run in runs for figure in run if figure.label == label]
        return cls(median(values), min(values), max(values))


@attrs.frozen
class Target:
    title: str
    workload: str
    label: str
    times: float
    """How many times better than Colyseus Reynard is to be."""
    isMoreBetter: bool = False

    def advantage(self, spreads: dict[str, Spread]) -> float:
        ours, theirs = spreads["reynard"].median, spreads["colyseus"].median
        better, worse = (ours, theirs) if self.isMoreBetter else (theirs, ours)
        return quotient(better, worse)


@attrs.frozen
class Bound:
    """A target for Reynard on its own."""

    title: str
    workload: str
    label: str
    limit: float
    isMoreBetter: bool = False
    baseline: str | None = None
    """Another workload. With one, the limit is on the figure as a multiple of that workload's."""

    @property
    def goal(self) -> str:
        return f"at {'least' if self.isMoreBetter else 'most'} {self.limit:g}{' times' if self.baseline else ''}"

    def spreadIn(self, workload: str, results: Results) -> Spread:
        return Spread.of(results[workload]["reynard"], self.label)

    def measure(self, results: Results) -> float:
        value = self.spreadIn(self.workload, results).median
        return quotient(value, self.spreadIn(self.baseline, results).median) if self.baseline else value

    def isMet(self, results: Results) -> bool:
        value = self.measure(results)
        return value >= self.limit if self.isMoreBetter else value <= self.limit


_SATURATED = "Saturated: deliveries per CPU second"
TARGETS = (
    Target("CPU per delivery, small rooms, µs", "small", "CPU per delivery", 1.3),
    Target("CPU per delivery, big rooms, µs", "big", "CPU per delivery", 1.4),
    Target("CPU per delivery, split frames, µs", "split", "CPU per delivery", 1),
    Target("CPU per delivery, TLS, µs", "tls", "CPU per delivery", 1),
    Target("Latency p50, small rooms, ms", "small", "Latency p50", 0.67),
    Target("Latency p50, big rooms, ms", "big", "Latency p50", 0.67),
    Target("Latency p99, small rooms, ms", "small", "Latency p99", 1),
    Target("Latency p99, big rooms, ms", "big", "Latency p99", 1),
    Target("Thousand deliveries per CPU second, small rooms", "small", _SATURATED, 2, isMoreBetter=True),
    Target("Thousand deliveries per CPU second, big rooms", "big", _SATURATED, 10, isMoreBetter=True),
    Target("Memory per connection, kB", "crowd", "Memory per connection", 4),
    Target("Joins a second", "crowd", "Joins a second", 2, isMoreBetter=True),
    Target("State sync: CPU per client, µs/s", "state", "CPU per client", 1),
    Target("State sync: sent to each client, kB/s", "state", "Sent to each client", 1),
    Target("Arena of 100: sent to each client, kB/s", "arena100", "Sent to each client", 2),
    Target("Arena of 400: sent to each client, kB/s", "arena400", "Sent to each client", 2),
    Target("Arena of 100: server CPU, % of a core", "arena100", "Server CPU", 1.25),
    Target("Arena of 400: server CPU, % of a core", "arena400", "Server CPU", 1.25),
)
BOUNDS = (
    Bound("Ten times the entities: kB/s to a client", "tenfold", "Sent to each client", 1.05, baseline="arena100"),
    Bound("Ten times the entities: server CPU, % of a core", "tenfold", "Server CPU", 10, baseline="arena100"),
    Bound("Arena of 400: ticks a second", "arena400", TICKS, _FEWEST_TICKS, isMoreBetter=True),
)


def measuredTargets(results: Results) -> Iterator[tuple[Target, dict[str, Spread]]]:
    for target in TARGETS:
        if servers := results.get(target.workload):
            yield target, {server: Spread.of(runs, target.label) for server, runs in servers.items()}


def measuredBounds(results: Results) -> Iterator[Bound]:
    for bound in BOUNDS:
        if all("reynard" in results.get(workload, ()) for workload in (bound.workload, bound.baseline) if workload):
            yield bound


def losesTicks(results: Results, workload: str) -> bool:
    """Reynard merges the updates that it has no time for, which saves bytes and CPU, and must not meet a target."""
    runs = results[workload].get("reynard", [[]])
    return any(figure.label == TICKS for figure in runs[0]) and Spread.of(runs, TICKS).median < _FEWEST_TICKS


def rounded(value: float) -> str:
    return f"{value:,.{0 if isinstance(value, int) or value >= 100 else 1 if value >= 10 else 2}f}"

"""The figures of all runs, and the targets that they are held against."""

from collections.abc import Iterator
from statistics import median

import attrs

from ..benchmark import Figure, quotient

Results = dict[str, dict[str, list[list[Figure]]]]
"""By workload, then by server: each run's figures."""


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
)


def measuredTargets(results: Results) -> Iterator[tuple[Target, dict[str, Spread]]]:
    for target in TARGETS:
        if servers := results.get(target.workload):
            yield target, {server: Spread.of(runs, target.label) for server, runs in servers.items()}


def rounded(value: float) -> str:
    return f"{value:,.{0 if isinstance(value, int) or value >= 100 else 1 if value >= 10 else 2}f}"

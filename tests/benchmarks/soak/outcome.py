"""What a soak has measured, and the rules by which it fails."""

from statistics import median

import attrs

from ..benchmark import Figure, percentile
from .census import Census, leaks

_P99_AIM = 0.05
_MAX_RISE = 0.02
_SLICES = 6


@attrs.frozen
class Outcome:
    latencies: dict[str, list[float]]
    """Of the well-behaved clients, by what they do."""
    memory: list[int]
    """Resident bytes, at even intervals."""
    before: Census
    after: Census
    deeds: dict[str, int]
    """How often each kind of trouble was made, and met as it should be."""
    load: list[Figure] = attrs.Factory(list)

    @property
    def rise(self) -> float:
        """Of the last third's median memory over the middle third's. The first third is for filling up."""
        _, middle, last = _medians(self.memory, 3)
        return last / middle - 1

    def faults(self) -> list[str]:
        faults = leaks(self.before, self.after)
        if self.rise > _MAX_RISE:
            faults.append(f"Memory did not level off: the last third is {self.rise:.1%} above the middle third.")
        for name, latencies in self.latencies.items():
            if (p99 := percentile(latencies, 99)) >= _P99_AIM:
                faults.append(f"{name}: p99 is {1e3 * p99:.0f} ms, and should be under {1e3 * _P99_AIM:.0f}.")
        return faults

    def figures(self) -> list[Figure]:
        figures = []
        for name, latencies in self.latencies.items():
            figures += [
                Figure(f"{name}: checked", len(latencies), ""),
                Figure(f"{name}: latency p50", 1e3 * percentile(latencies, 50), "ms"),
                Figure(f"{name}: latency p99", 1e3 * percentile(latencies, 99), "ms"),
                Figure(f"{name}: latency at worst", 1e3 * max(latencies), "ms"),
            ]
        for number, size in enumerate(_medians(self.memory, _SLICES), 1):
            figures.append(Figure(f"Resident memory, part {number} of {_SLICES}", size / 1e6, "MB"))
        figures.append(Figure("Resident memory, last third over middle third", 100 * self.rise, "%"))
        for name, count in self.before.items():
            figures += [Figure(f"{name} before", count, ""), Figure(f"{name} after", self.after[name], "")]
        return [*figures, *(Figure(name, count, "") for name, count in self.deeds.items()), *self.load]


def _medians(values: list[int], parts: int) -> list[float]:
    return [median(values[len(values) * part // parts : len(values) * (part + 1) // parts]) for part in range(parts)]

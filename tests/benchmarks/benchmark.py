"""What a benchmark is given, and what it gives back."""

from typing import Protocol

import attrs


class BenchmarkError(Exception):
    """The run is void: the server lost, changed or refused something."""


@attrs.frozen
class Options:
    seconds: float = 10
    # None leaves the number to the benchmark.
    clients: int | None = None


@attrs.frozen
class Figure:
    label: str
    value: float
    unit: str
    warnAbove: float | None = None


def percentile(values: list[float], percent: int) -> float:
    return sorted(values)[len(values) * percent // 100]


def quotient(measured: float, baseline: float) -> float:
    """In a very short run, a baseline can be too small for the CPU clock to show."""
    return measured / baseline if baseline else float("inf")


class Benchmark(Protocol):
    """A module. Its name selects it on the command line, and its docstring heads its table."""

    __name__: str

    def run(self, options: Options) -> list[Figure]:
        """One run, on a server of its own."""

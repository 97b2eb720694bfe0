"""Well-behaved clients paint and play durable games, among churn, abuse, failing handlers and reloads."""

from ..benchmark import BenchmarkError, Figure, Options
from ..report import tabulate
from .setting import SECONDS
from .trial import endure

__all__ = ["SECONDS", "run"]


def run(options: Options) -> list[Figure]:
    outcome = endure(options)
    if faults := outcome.faults():
        raise BenchmarkError("\n".join([*faults, "", tabulate([outcome.figures()])]))
    return outcome.figures()

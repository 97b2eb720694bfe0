"""The command line, and the list of benchmarks."""

import sys

import click

from . import (
    big,
    cluster,
    console,
    durable,
    greedy,
    growth,
    logins,
    mahjongtables,
    matchmaking,
    memory,
    scores,
    small,
    smartfox,
    soak,
    spies,
    views,
)
from .benchmark import Benchmark, BenchmarkError, Options
from .machine import describeMachine
from .report import tabulate

BENCHMARKS: dict[str, Benchmark] = {
    module.__name__.rpartition(".")[2]: module
    for module in (
        small,
        big,
        memory,
        durable,
        views,
        logins,
        greedy,
        matchmaking,
        scores,
        smartfox,
        mahjongtables,
        spies,
        console,
        cluster,
        growth,
        soak,
    )
}
USUAL = [name for name in BENCHMARKS if name != "soak"]
"""Those that run when none is named."""


@click.command(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.argument("names", nargs=-1, type=click.Choice(list(BENCHMARKS)))
@click.option("--runs", type=click.IntRange(1, 50), help="Runs of each benchmark: by default 5, or 1 of soak.")
@click.option("--seconds", type=click.FloatRange(0.1, 3600), help="Measured time in a run: 10, or 600 of soak.")
@click.option("--clients", type=click.IntRange(1, 20_000), help="Replaces each benchmark's own number of clients.")
def main(names: tuple[str, ...], runs: int | None, seconds: float | None, clients: int | None) -> None:
    """Run the named benchmarks, or all but soak."""
    if sys.platform != "linux":
        raise click.ClickException("The benchmarks need Linux: they read CPU time and memory from /proc.")
    click.echo(describeMachine())
    plans = {name: _plan(name, runs, seconds) for name in names or USUAL}
    results = {name: [] for name in plans}
    # Taking turns spreads a noisy spell over all the benchmarks.
    for number in range(1, max(count for count, _ in plans.values()) + 1):
        for name, (count, length) in plans.items():
            if number > count:
                continue
            click.echo(f"{name}: run {number} of {count}", err=True)
            try:
                results[name].append(BENCHMARKS[name].run(Options(length, clients)))
            except BenchmarkError as error:
                raise click.ClickException(f"{name} FAILED: {error}") from None
    tables = [
        f"{name}: {BENCHMARKS[name].__doc__}\n\n- Runs: {count} of {length:g} s each\n\n" + tabulate(results[name])
        for name, (count, length) in plans.items()
    ]
    click.echo("\n" + "\n\n".join(tables))


def _plan(name: str, runs: int | None, seconds: float | None) -> tuple[int, float]:
    usualRuns, usualSeconds = (5, Options().seconds) if name in USUAL else (1, soak.SECONDS)
    return runs or usualRuns, seconds or usualSeconds

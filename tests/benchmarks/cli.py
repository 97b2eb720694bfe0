"""The command line, and the list of benchmarks."""

import sys
from pathlib import Path

import click

from . import big, console, durable, logins, mahjongtables, matchmaking, memory, small, smartfox, spies, views
from .benchmark import Benchmark, BenchmarkError, Options
from .machine import describeMachine
from .report import RESULTS, replaceResults, tabulate

BENCHMARKS: dict[str, Benchmark] = {
    module.__name__.rpartition(".")[2]: module
    for module in (small, big, memory, durable, views, logins, matchmaking, smartfox, mahjongtables, spies, console)
}


@click.command(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.argument("names", nargs=-1, type=click.Choice(list(BENCHMARKS)))
@click.option("--runs", type=click.IntRange(1, 50), default=5, help="Runs of each benchmark.")
@click.option("--seconds", type=click.FloatRange(0.1, 600), default=Options().seconds, help="Measured time in a run.")
@click.option("--clients", type=click.IntRange(1, 20_000), help="Replaces each benchmark's own number of clients.")
@click.option(
    "--write",
    type=click.Path(exists=True, dir_okay=False, writable=True, path_type=Path),
    help="A page whose results this run replaces.",
)
def main(names: tuple[str, ...], runs: int, seconds: float, clients: int | None, write: Path | None) -> None:
    """Run the named benchmarks, or all of them."""
    if sys.platform != "linux":
        raise click.ClickException("The benchmarks need Linux: they read CPU time and memory from /proc.")
    if write and RESULTS not in write.read_text("utf-8"):
        raise click.ClickException(f"{write} has no heading {RESULTS.strip()!r}.")
    machine = f"{describeMachine()}\nRuns:     {runs} of {seconds:g} s each"
    click.echo(machine)
    results = {name: [] for name in names or BENCHMARKS}
    # Taking turns spreads a noisy spell over all the benchmarks.
    for number in range(1, runs + 1):
        for name, figures in results.items():
            click.echo(f"{name}: run {number} of {runs}", err=True)
            try:
                figures.append(BENCHMARKS[name].run(Options(seconds, clients)))
            except BenchmarkError as error:
                raise click.ClickException(f"{name} FAILED: {error}") from None
    tables = [f"{name}: {BENCHMARKS[name].__doc__}\n\n{tabulate(figures)}" for name, figures in results.items()]
    click.echo("\n" + "\n\n".join(tables))
    if write:
        write.write_text(replaceResults(write.read_text("utf-8"), machine, tables), "utf-8")

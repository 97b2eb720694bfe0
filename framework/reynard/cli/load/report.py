"""Prints the results of a load test."""

from rich.console import Console
from rich.table import Table

from .run import LoadRun
from .tally import Totals

_ZERO = Totals(0, 0, 0, 0, 0)
_BUSY_CPU_SHARE = 0.85
_LATE_SECONDS = 0.02


def printReport(run: LoadRun, console: Console, wasInterrupted: bool) -> None:
    tally, end = run.tally, run.atEnd or run.totals()
    # Counting the ramp would lower the rates. But where scenarios end by themselves, it may be most of the run.
    start = run.atFullLoad if run.ranOutOfTime and run.atFullLoad else _ZERO
    if end.seconds - start.seconds < run.plan.seconds / 2:
        start = _ZERO
    seconds = end.seconds - start.seconds
    requests = end.answers + end.sends - start.answers - start.sends
    console.print(
        f"{'Interrupted' if wasInterrupted else 'Finished'} after {end.seconds:.1f} s. "
        f"{tally.connected:,} of {run.plan.clients:,} clients connected.\n"
        f"Requests: {tally.all.count:,} answered, {tally.sends:,} sent without asking for an answer. "
        f"Messages received: {tally.received:,}.\n"
        f"Throughput {'over the whole run' if start is _ZERO else 'after the ramp'}: "
        f"{requests / seconds:,.0f} requests/s, {(end.received - start.received) / seconds:,.0f} messages/s.\n"
    )
    _printLatencies(run, console)
    console.print(f"\nErrors: {tally.errorCount:,}")
    for kind, failures in sorted(dict(tally.errors).items(), key=lambda entry: -entry[1].count):
        console.print(printable(f"  {failures.count:,} {kind}, such as: {failures.example}"), style="red")
    for place, count in run.stalled.most_common(3):
        console.print(f"{count:,} clients had long stopped making requests, and were waiting at {place}")
    cpu, lag = (end.cpuSeconds - start.cpuSeconds) / seconds, tally.lag.percentile(90)
    console.print(f"The generator used {cpu:.0%} of a core, and ran {lag * 1000:,.1f} ms late at p90.")
    if cpu >= _BUSY_CPU_SHARE or lag >= _LATE_SECONDS:
        console.print(
            "The generator was a bottleneck, so the server may be faster than these figures. "
            "Use fewer clients, or several generators, each with a core of its own.",
            style="yellow",
        )


def _printLatencies(run: LoadRun, console: Console) -> None:
    table = Table("Latency, ms", box=None, pad_edge=False)
    for heading in ("count", "p50", "p90", "p99", "max"):
        table.add_column(heading, justify="right", no_wrap=True)
    for name, durations in (*dict(run.tally.byName).items(), ("all requests", run.tally.all)):
        if durations.count:
            figures = (*map(durations.percentile, (50, 90, 99)), durations.longest)
            table.add_row(printable(name[:60]), f"{durations.count:,}", *(f"{each * 1000:,.1f}" for each in figures))
    console.print(table)


def printable(text: str) -> str:
    """Blanks control characters, so that text from a server cannot send escape codes to the terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in text)

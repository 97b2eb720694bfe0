"""What a run ends with."""

from rich.console import Console
from rich.table import Table

from .crowd import Crowd
from .tally import Totals

_NOTHING = Totals(0, 0, 0, 0, 0)
_BUSY = 0.85
_LATE = 0.02


def printReport(crowd: Crowd, console: Console, wasInterrupted: bool) -> None:
    tally, end = crowd.tally, crowd.atEnd or crowd.totals()
    # The ramp would water the rates down. But where scenarios end by themselves, it may be most of the run.
    start = crowd.atFullLoad if crowd.ranOutOfTime and crowd.atFullLoad else _NOTHING
    if end.seconds - start.seconds < crowd.plan.seconds / 2:
        start = _NOTHING
    seconds = end.seconds - start.seconds
    requests = end.answers + end.sends - start.answers - start.sends
    console.print(
        f"{'Interrupted' if wasInterrupted else 'Finished'} after {end.seconds:.1f} s. "
        f"{tally.connected:,} of {crowd.plan.clients:,} clients connected.\n"
        f"Requests: {tally.all.count:,} answered, {tally.sends:,} sent without asking for an answer. "
        f"Messages received: {tally.received:,}.\n"
        f"Throughput {'over the whole run' if start is _NOTHING else 'after the ramp'}: "
        f"{requests / seconds:,.0f} requests/s, {(end.received - start.received) / seconds:,.0f} messages/s.\n"
    )
    _printLatencies(crowd, console)
    console.print(f"\nErrors: {tally.errorCount:,}")
    for kind, failures in sorted(dict(tally.errors).items(), key=lambda entry: -entry[1].count):
        console.print(printable(f"  {failures.count:,} {kind}, such as: {failures.example}"), style="red")
    for place, count in crowd.quiet.most_common(3):
        console.print(f"{count:,} clients had long stopped making requests, and were waiting at {place}")
    cpu, lag = (end.cpuSeconds - start.cpuSeconds) / seconds, tally.lag.percentile(90)
    console.print(f"The generator used {cpu:.0%} of a core, and ran {lag * 1000:,.1f} ms late at p90.")
    if cpu >= _BUSY or lag >= _LATE:
        console.print(
            "The generator was a bottleneck, so the server may be faster than these figures. "
            "Use fewer clients, or several generators, each with a core of its own.",
            style="yellow",
        )


def _printLatencies(crowd: Crowd, console: Console) -> None:
    table = Table("Latency, ms", box=None, pad_edge=False)
    for heading in ("count", "p50", "p90", "p99", "max"):
        table.add_column(heading, justify="right", no_wrap=True)
    for name, durations in (*dict(crowd.tally.byName).items(), ("all requests", crowd.tally.all)):
        if durations.count:
            figures = (*map(durations.percentile, (50, 90, 99)), durations.longest)
            table.add_row(printable(name[:60]), f"{durations.count:,}", *(f"{each * 1000:,.1f}" for each in figures))
    console.print(table)


def printable(text: str) -> str:
    """A server's words must not steer the terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in text)

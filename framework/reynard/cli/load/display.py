"""Shows a run while it goes on: a bar on a terminal, and a line now and then elsewhere."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from .run import LoadRun


@contextmanager
def progressOf(run: LoadRun, console: Console) -> Iterator[Callable[[], None]]:
    """Gives the function that brings the display up to date."""
    length = run.plan.ramp + run.plan.seconds
    interval = 1 if console.is_interactive else max(1, length / 60)
    before = run.totals()
    bar = Progress(
        BarColumn(bar_width=12),
        TextColumn("{task.description}", markup=False),
        console=console,
        auto_refresh=False,
        transient=True,
    )
    task = bar.add_task("Connecting", total=length)

    def show() -> None:
        nonlocal before
        now, tally = run.totals(), run.tally
        if (seconds := now.seconds - before.seconds) < interval or run.atEnd:
            return
        rate = (now.answers + now.sends - before.answers - before.sends) / seconds
        line = (
            f"{now.seconds:3.0f} s  {tally.online:,} clients  {rate:,.0f} requests/s  "
            f"p99 {tally.all.percentile(99) * 1000:,.1f} ms  {tally.errorCount:,} errors"
        )
        before = now
        if console.is_interactive:
            bar.update(task, completed=now.seconds, description=line, refresh=True)
        else:
            console.print(line)

    if console.is_interactive:
        with bar:
            yield show
    else:
        yield show

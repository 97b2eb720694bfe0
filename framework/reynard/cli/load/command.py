"""`reynard load`."""

import math
import os
import sys
from typing import Any

import click

_CLIENTS_PER_SECOND = 200


class _Seconds(click.FloatRange):
    name = "seconds"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        seconds: float = super().convert(value, param, ctx)
        if math.isnan(seconds):
            self.fail("nan is not a number of seconds.", param, ctx)
        return seconds


@click.command(context_settings={"show_default": True})
@click.argument("url", default="http://127.0.0.1:8080")
@click.option("--scenario", metavar="FILE.py:NAME", help="What each client does. Default: paint on the pixel board.")
@click.option("--clients", type=click.IntRange(1, 20_000), default=100, help="How many clients.")
@click.option("--seconds", type=_Seconds(0.1, 86_400), default=10, help="How long they play after the ramp.")
@click.option("--ramp", type=_Seconds(0, 3600), help="The time over which they connect. Default: 200 a second.")
@click.option("--timeout", type=_Seconds(0.1, 600), default=10, help="The wait for a connection or an answer.")
@click.option("--expect", metavar="CODE", multiple=True, help="A refusal that is no error. May be repeated.")
def load(
    url: str,
    scenario: str | None,
    clients: int,
    seconds: float,
    ramp: float | None,
    timeout: float,
    expect: tuple[str, ...],
) -> None:
    """Drive the server at URL with scripted clients, and report. Without URL, the demo on this machine."""
    # A running server has no use for these.
    from rich.console import Console

    from .display import progressOf
    from .report import printable, printReport
    from .run import LoadRun
    from .scenario import findScenario, paint
    from .session import Plan
    from .watchdog import reserveDescriptors, runWithWatchdog

    out, err = (
        Console(stderr=isError, soft_wrap=True, markup=False, highlight=False, emoji=False) for isError in (False, True)
    )
    ramp = clients / _CLIENTS_PER_SECOND if ramp is None else ramp
    plan = Plan(url if "://" in url else f"http://{url}", clients, seconds, ramp, timeout, frozenset(expect))
    reserveDescriptors(clients)
    run = LoadRun(plan, findScenario(scenario) if scenario else paint)
    with progressOf(run, err) as show:
        wasInterrupted = runWithWatchdog(run, show)
    if run.tally.connected or not run.tally.errors:
        printReport(run, out, wasInterrupted)
    else:
        for failures in run.tally.errors.values():
            err.print(printable(failures.example), style="red")
    if scenario is None and "noSuchZone" in run.tally.errors:
        err.print("Without --scenario, clients play in the demo's zone pixel. Give a scenario for your own game.")
    sys.stdout.flush()
    sys.stderr.flush()
    # An ordinary exit would wait for any thread in which a scenario is stuck.
    os._exit(1 if run.tally.errors else 130 if wasInterrupted else 0)

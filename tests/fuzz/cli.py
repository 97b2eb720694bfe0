"""Runs targets one after another, each in a process of its own, since libFuzzer never returns."""

import multiprocessing
import os
import re
import sys
from pathlib import Path

import click

from .engine import run
from .targets import TARGETS

FOLDER = Path("build/fuzz")


@click.command(epilog=f"Targets: {', '.join(TARGETS)}.")
@click.argument("names", nargs=-1, type=click.Choice(list(TARGETS)), metavar="[TARGET]...")
@click.option("--seconds", type=click.IntRange(1), default=30, show_default=True, help="For each target.")
@click.option("--replay", type=click.File("rb"), help="Run just this input.")
def main(names, seconds, replay):
    """Fuzzes the targets, or all of them."""
    if replay is None:
        failed = [name for name in names or TARGETS if _fuzz(name, seconds)]
        sys.exit(1 if failed else 0)
    if len(names) != 1:
        raise click.UsageError("--replay needs exactly one target.")
    TARGETS[names[0]].check(replay.read())
    click.echo("That input passes.")


def _fuzz(name, seconds):
    """Gives whether anything was found."""
    folder = FOLDER / name
    for part in ("corpus", "findings"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    # Earlier findings are tried again, and are found again unless they have been mended.
    for finding in (folder / "findings").iterdir():
        finding.replace(folder / "corpus" / finding.name)
    process, before = multiprocessing.get_context("fork").Process(target=run, args=(name, seconds, folder)), _cpuTime()
    process.start()
    process.join()
    output = (folder / "log").read_text(errors="replace")
    runs = re.search(r"number_of_executed_units: (\d+)", output)
    findings = sorted((folder / "findings").iterdir())
    count, spent = int(runs[1]) if runs else 0, _cpuTime() - before
    click.echo(f"{name}: {count:,} executions in {spent:.0f} s of CPU, {len(findings)} findings")
    for finding in findings:
        click.echo(f"  {finding}")
    if process.exitcode or findings:
        click.echo(f"  See {folder / 'log'}")
    return bool(process.exitcode or findings)


def _cpuTime():
    times = os.times()
    return times.children_user + times.children_system

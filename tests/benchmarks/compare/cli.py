"""The command line of the comparison."""

import sys
import tempfile
from collections.abc import Callable, Collection
from contextlib import nullcontext
from pathlib import Path

import attrs
import click

from ..benchmark import BenchmarkError, Figure
from ..machine import describeMachine, serverCoreAwake
from .chart import drawChart
from .driver import allowManySockets, driving
from .programs import compiled, describePeers
from .results import Results
from .servers import ON_NODE, TITLES, serving
from .tables import HEADING, boundTable, replaceSection, targetTable, workloadTable
from .workloads import WORKLOADS, Options, Workload

CHART = "comparison.svg"


def _namesOption(flag: str, known: Collection[str]) -> Callable:
    def split(context: click.Context, option: click.Parameter, value: str) -> list[str]:
        if unknown := set(value.split(",")) - set(known):
            raise click.BadParameter(f"{min(unknown)!r} is not one of {', '.join(known)}.")
        return [name for name in known if name in value.split(",")]

    return click.option(flag, default=",".join(known), callback=split, help="Names, with commas between them.")


@click.command(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@_namesOption("--servers", TITLES)
@_namesOption("--workloads", WORKLOADS)
@click.option("--runs", type=click.IntRange(1, 50), default=5, help="Runs of each workload on each server.")
@click.option(
    "--seconds",
    type=click.FloatRange(0.2, 120),
    default=Options().seconds,
    help="Time at a fixed load. The other phases keep in proportion.",
)
@click.option(
    "--window",
    type=click.IntRange(1, 32),
    default=Options().window,
    help="Messages that each client has in flight at saturation.",
)
@click.option(
    "--rooms", type=click.IntRange(1, 2500), help="Replaces each workload's own number of rooms. An arena has only one."
)
@click.option("--room-size", "roomSize", type=click.IntRange(2), help="Shrinks the rooms that hold more clients.")
@click.option("--let-sleep", "letsSleep", is_flag=True, help="Does not keep the server's core awake.")
@click.option(
    "--write",
    type=click.Path(exists=True, dir_okay=False, writable=True, path_type=Path),
    help=f"A page whose section {HEADING.strip()!r} this run replaces. {CHART} goes beside it.",
)
def main(
    servers: list[str],
    workloads: list[str],
    runs: int,
    seconds: float,
    window: int,
    rooms: int | None,
    roomSize: int | None,
    letsSleep: bool,
    write: Path | None,
) -> None:
    """Run the same loads on Reynard and on its peers."""
    if sys.platform != "linux":
        raise click.ClickException("The comparison needs Linux: it uses epoll and /proc.")
    if write and HEADING not in write.read_text("utf-8"):
        raise click.ClickException(f"{write} has no heading {HEADING.strip()!r}.")
    plan = {name: _narrowed(WORKLOADS[name], servers, rooms, roomSize) for name in workloads}
    if not (plan := {name: workload for name, workload in plan.items() if workload.servers}):
        raise click.ClickException("None of those servers has any of those workloads.")
    allowManySockets()
    try:
        with tempfile.TemporaryDirectory(prefix="reynard-bench-") as folder:
            compiled("generator", Path(folder))
            facts = [
                *describeMachine().splitlines(),
                f"Peers: {describePeers(withNode=any(server in ON_NODE for server in servers))}",
                f"Runs: {runs}, with {seconds:g} s at a fixed load, and a window of {window} at saturation",
                f"The server's core: {'left to sleep' if letsSleep else 'kept awake'}",
            ]
            with nullcontext(0) if letsSleep else serverCoreAwake() as idleLoopPid:
                results = _runAll(plan, runs, Options(seconds, window, idleLoopPid), Path(folder))
    except BenchmarkError as error:
        raise click.ClickException(str(error)) from None
    listed = "\n".join(f"- {' '.join(fact.split())}" for fact in facts)
    summary = "\n\n".join(filter(None, [targetTable(results), listed]))
    click.echo(f"{summary}\n\n{_details(plan, results)}")
    if write:
        write.with_name(CHART).write_text(drawChart(results), "utf-8")
        body = f"![Bar charts of the figures below]({CHART})\n\n{summary}"
        write.write_text(replaceSection(write.read_text("utf-8"), body), "utf-8")


def _narrowed(workload: Workload, servers: list[str], rooms: int | None, roomSize: int | None) -> Workload:
    scene = workload.scene
    rooms = rooms if rooms and not scene.arena else scene.clients // scene.roomSize
    roomSize = min(scene.roomSize, roomSize or scene.roomSize)
    scene = attrs.evolve(scene, clients=rooms * roomSize, roomSize=roomSize)
    return attrs.evolve(workload, scene=scene, servers=tuple(name for name in workload.servers if name in servers))


def _runAll(plan: dict[str, Workload], runs: int, options: Options, buildFolder: Path) -> Results:
    results = {name: {server: [] for server in workload.servers} for name, workload in plan.items()}
    for run in range(runs):
        for name, workload in plan.items():
            # Servers take turns, and a different one goes first in each run.
            first = run % len(workload.servers)
            for server in workload.servers[first:] + workload.servers[:first]:
                title = f"Run {run + 1} of {runs}: {name} on {server}"
                results[name][server].append(_runOnce(title, workload, server, options, buildFolder))
    return results


def _runOnce(title: str, workload: Workload, name: str, options: Options, buildFolder: Path) -> list[Figure]:
    try:
        with (
            serving(name, workload.scene, buildFolder) as server,
            driving(server, workload.scene, buildFolder, idleLoopPid=options.idleLoopPid) as driver,
        ):
            click.echo(f"{title}, pid {server.pid}", err=True)
            return workload.measure(driver, server, workload.scene, options)
    except BenchmarkError as error:
        raise BenchmarkError(f"{title} FAILED: {error}") from None


def _details(plan: dict[str, Workload], results: Results) -> str:
    parts = [boundTable(results), "Figures are medians, with the lowest and the highest run in brackets."]
    for name, workload in plan.items():
        scene = workload.scene
        parts.append(f"### Compared: {name}")
        seating = "one room" if scene.clients == scene.roomSize else f"rooms of {scene.roomSize}"
        parts.append(f"{scene.clients:,} clients in {seating}, {workload.description}.")
        parts.append(workloadTable(results[name]))
    return "\n\n".join(filter(None, parts))

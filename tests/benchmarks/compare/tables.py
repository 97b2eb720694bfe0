"""The results as Markdown, and their place in a page."""

from collections.abc import Sequence

from ..benchmark import Figure
from .results import Results, Spread, losesTicks, measuredBounds, measuredTargets, rounded
from .servers import TITLES

HEADING = "\n## Side by side\n"


def targetTable(results: Results) -> str:
    """Empty unless both Reynard and Colyseus ran."""
    rows = []
    for target, spreads in measuredTargets(results):
        if {"reynard", "colyseus"} <= spreads.keys():
            advantage = target.advantage(spreads)
            medians = (rounded(spreads[server].median) for server in ("reynard", "colyseus"))
            verdict = _verdict(advantage >= target.times, results, target.workload)
            rows.append([target.title, *medians, f"{advantage:.2f}", f"{target.times:g}", verdict])
    return _table(["Measure", "Reynard", "Colyseus", "Times better", "Target", "Result"], rows) if rows else ""


def boundTable(results: Results) -> str:
    rows = []
    for bound in measuredBounds(results):
        figure = rounded(bound.spreadIn(bound.workload, results).median)
        if bound.baseline:
            figure += f", or {bound.measure(results):.2f} times `{bound.baseline}`"
        verdict = _verdict(bound.isMet(results), results, bound.workload, bound.baseline)
        rows.append([bound.title, figure, bound.goal, verdict])
    return _table(["Measure", "Reynard", "Target", "Result"], rows) if rows else ""


def workloadTable(servers: dict[str, list[list[Figure]]]) -> str:
    rows, warnings = [], []
    for figure in next(iter(servers.values()))[0]:
        title = f"{figure.label}, {figure.unit}" if figure.unit else figure.label
        rows.append([title, *(_cell(Spread.of(runs, figure.label)) for runs in servers.values())])
        if figure.warnAbove is None:
            continue
        for server, runs in servers.items():
            if count := sum(Spread.of([run], figure.label).median > figure.warnAbove for run in runs):
                warnings.append(
                    f"- WARNING, {TITLES[server]}: {figure.label} was over {figure.warnAbove:g}"
                    f" in {count} of {len(runs)} runs."
                )
    return "\n".join([_table(["Figure", *map(TITLES.get, servers)], rows), "", *warnings]).rstrip()


def replaceSection(page: str, body: str) -> str:
    before, _, rest = page.partition(HEADING)
    _, heading, after = rest.partition("\n## ")
    return f"{before}{HEADING}\n{body}\n{heading}{after}"


def _verdict(isMet: bool, results: Results, *workloads: str | None) -> str:
    if isMet and any(losesTicks(results, workload) for workload in workloads if workload):
        return "**too few ticks**"
    return "met" if isMet else "**missed**"


def _cell(spread: Spread) -> str:
    if spread.lowest == spread.highest:
        return rounded(spread.median)
    return f"{rounded(spread.median)} ({rounded(spread.lowest)} to {rounded(spread.highest)})"


def _table(header: list[str], rows: list[list[str]]) -> str:
    first, *widths = (max(map(len, column)) for column in zip(header, *rows, strict=True))

    def line(cells: Sequence[str]) -> str:
        return f"| {' | '.join([cells[0].ljust(first), *map(str.rjust, cells[1:], widths)])} |"

    rule = f"|{'-' * (first + 2)}|{''.join('-' * (width + 1) + ':|' for width in widths)}"
    return "\n".join([line(header), rule, *map(line, rows)])

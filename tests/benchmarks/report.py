"""Turns the figures of several runs into a Markdown table, and puts tables into a page."""

from statistics import median

from .benchmark import Figure

RESULTS = "\n## Results\n"


def tabulate(runs: list[list[Figure]]) -> str:
    rows = [("Figure", "Median", "Lowest", "Highest")]
    warnings = []
    for samples in zip(*runs, strict=True):
        figure, values = samples[0], [sample.value for sample in samples]
        title = f"{figure.label}, {figure.unit}" if figure.unit else figure.label
        rows.append((title, *(_rounded(pick(values)) for pick in (median, min, max))))
        if figure.warnAbove is not None and (count := sum(value > figure.warnAbove for value in values)):
            warnings.append(f"WARNING: {figure.label} was over {figure.warnAbove:g} in {count} of {len(runs)} runs.")
    width = max(len(row[0]) for row in rows)
    lines = [f"| {title:<{width}} | {' | '.join(f'{cell:>9}' for cell in cells)} |" for title, *cells in rows]
    lines.insert(1, f"|{'-' * (width + 2)}|{'----------:|' * 3}")
    return "\n".join([*lines, "", *warnings]).rstrip()


def replaceResults(page: str, machine: str, tables: list[str]) -> str:
    """Puts tables into the section headed `RESULTS`, in place of those of the same names or else at its end.

    Each starts with a line of the form `name: description`.
    """
    before, _, rest = page.partition(RESULTS)
    results, heading, after = rest.partition("\n## ")
    preamble, *sections = f"\n{results}".split("\n### ")
    facts = [f"- {' '.join(line.split())}" for line in machine.splitlines()]
    outdated = [line for line in preamble.splitlines() if line.startswith("- ") and line not in facts]
    prose = "\n".join(line for line in preamble.splitlines() if not line.startswith("- ")).strip()
    byName = {section.partition("\n")[0]: _withFacts(section.strip(), outdated) for section in sections}
    byName |= {table.partition(": ")[0]: table.replace(": ", "\n\n", 1) for table in tables}
    parts = [prose, "\n".join(facts), *(f"### {section}" for section in byName.values())]
    return before + RESULTS + "\n" + "\n\n".join(filter(None, parts)) + "\n" + heading + after


def _withFacts(section: str, facts: list[str]) -> str:
    """A table that stays must not pass for one of the new hardware or versions, so it takes the old ones along."""
    head, bar, table = section.partition("\n\n|")
    missing = [fact for fact in facts if f"\n{fact.partition(':')[0]}:" not in head]
    if missing:
        head += ("\n" if "\n- " in head else "\n\n") + "\n".join(missing)
    return head + bar + table


def _rounded(value: float) -> str:
    decimals = 0 if isinstance(value, int) or value >= 100 else 1 if value >= 10 else 2
    return f"{value:,.{decimals}f}"

"""Turns the figures of several runs into a Markdown table."""

from statistics import median

from .benchmark import Figure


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


def _rounded(value: float) -> str:
    decimals = 0 if isinstance(value, int) or value >= 100 else 1 if value >= 10 else 2
    return f"{value:,.{decimals}f}"

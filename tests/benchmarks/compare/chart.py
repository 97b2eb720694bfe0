"""The results as an SVG: a panel of bars for each target."""

from collections.abc import Iterator

import attrs

from .results import Bound, Results, Spread, Target, losesTicks, measuredBounds, measuredTargets, rounded
from .servers import TITLES

_COLUMNS, _WIDTH, _MARGIN, _ROW = 2, 420, 20, 21
_HEAD, _GAP = 38, 20
_NAME_WIDTH, _BAR_WIDTH = 76, 260
_INK, _FAINT, _OURS, _THEIRS = "#1f2328", "#59636e", "#e8702a", "#a5b1c0"


@attrs.frozen
class _Bar:
    name: str
    spread: Spread
    isOurs: bool


@attrs.frozen
class _Panel:
    title: str
    note: str
    bars: list[_Bar]


def drawChart(results: Results) -> str:
    panels = [_targetPanel(target, results) for target, _ in measuredTargets(results)]
    panels += [_boundPanel(bound, results) for bound in measuredBounds(results)]
    body, top = [], _MARGIN
    for start in range(0, len(panels), _COLUMNS):
        row = panels[start : start + _COLUMNS]
        for column, panel in enumerate(row):
            body += [f'<g transform="translate({_MARGIN + column * _WIDTH} {top})">', *_draw(panel), "</g>"]
        top += _HEAD + _ROW * max(len(panel.bars) for panel in row) + _GAP
    width, height = _COLUMNS * _WIDTH + _MARGIN, top + _MARGIN + 10
    legend = "Bars are medians. Lines run from the lowest run to the highest."
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
        f' font-family="Helvetica, Arial, sans-serif" font-size="13" fill="{_INK}" role="img">',
        "<title>Reynard side by side with other servers</title>",
        # Its own paper keeps it legible on a page of any colour.
        f'<rect x="0.5" y="0.5" width="{width - 1}" height="{height - 1}" rx="8" fill="#fff" stroke="#d1d9e0"/>',
        *body,
        f'<text x="{_MARGIN}" y="{height - _MARGIN}" fill="{_FAINT}">{legend}</text>',
    ]
    return "\n".join([*parts, "</svg>\n"])


def _targetPanel(target: Target, results: Results) -> _Panel:
    better = "At saturation; more" if "deliveries" in target.label else "More" if target.isMoreBetter else "Less"
    return _Panel(target.title, f"{better} is better{_caveat(results, target.workload)}", _serverBars(target, results))


def _boundPanel(bound: Bound, results: Results) -> _Panel:
    if not bound.baseline:
        return _Panel(bound.title, f"The target is {bound.goal}", _serverBars(bound, results))
    bars = [_Bar(name, bound.spreadIn(name, results), isOurs=True) for name in (bound.baseline, bound.workload)]
    caveat = _caveat(results, bound.baseline, bound.workload)
    return _Panel(bound.title, f"Reynard; the target is {bound.goal} the first{caveat}", bars)


def _caveat(results: Results, *workloads: str) -> str:
    return ", but Reynard lost ticks" if any(losesTicks(results, workload) for workload in workloads) else ""


def _serverBars(target: Target | Bound, results: Results) -> list[_Bar]:
    servers = results[target.workload].items()
    return [_Bar(TITLES[server], Spread.of(runs, target.label), server == "reynard") for server, runs in servers]


def _draw(panel: _Panel) -> Iterator[str]:
    yield f'<text y="12" font-weight="bold">{panel.title}</text>'
    yield f'<text y="29" font-size="11" fill="{_FAINT}">{panel.note}</text>'
    scale = _BAR_WIDTH / (max(bar.spread.highest for bar in panel.bars) or 1)
    for row, bar in enumerate(panel.bars):
        top, colour = _HEAD + row * _ROW, _OURS if bar.isOurs else _THEIRS
        median, lowest, highest = (max(0, value * scale) for value in attrs.astuple(bar.spread))
        yield f'<text y="{top + 12}">{bar.name}</text>'
        yield f'<rect x="{_NAME_WIDTH}" y="{top}" width="{median:.1f}" height="15" fill="{colour}"/>'
        yield f'<path d="M{_NAME_WIDTH + lowest:.1f} {top + 7.5}H{_NAME_WIDTH + highest:.1f}" stroke="{_INK}"/>'
        yield f'<text x="{_NAME_WIDTH + highest + 6:.1f}" y="{top + 12}">{rounded(bar.spread.median)}</text>'

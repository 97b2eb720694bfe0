"""The results as an SVG: a panel of bars for each target."""

from collections.abc import Iterator

from .results import Results, Spread, Target, measuredTargets, rounded
from .servers import TITLES

_COLUMNS, _WIDTH, _HEIGHT, _MARGIN, _ROW = 2, 420, 142, 20, 21
_NAME_WIDTH, _BAR_WIDTH = 76, 260
_INK, _FAINT, _OURS, _THEIRS = "#1f2328", "#59636e", "#e8702a", "#a5b1c0"


def drawChart(results: Results) -> str:
    panels = list(measuredTargets(results))
    width = _COLUMNS * _WIDTH + _MARGIN
    height = -(-len(panels) // _COLUMNS) * _HEIGHT + 2 * _MARGIN + 10
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
        f' font-family="Helvetica, Arial, sans-serif" font-size="13" fill="{_INK}" role="img">',
        "<title>Reynard side by side with other servers</title>",
        # Its own paper keeps it legible on a page of any colour.
        f'<rect x="0.5" y="0.5" width="{width - 1}" height="{height - 1}" rx="8" fill="#fff" stroke="#d1d9e0"/>',
    ]
    for number, (target, spreads) in enumerate(panels):
        row, column = divmod(number, _COLUMNS)
        parts.append(f'<g transform="translate({_MARGIN + column * _WIDTH} {_MARGIN + row * _HEIGHT})">')
        parts += [*_panel(target, spreads), "</g>"]
    legend = "Bars are medians. Lines run from the lowest run to the highest."
    return "\n".join(
        [*parts, f'<text x="{_MARGIN}" y="{height - _MARGIN}" fill="{_FAINT}">{legend}</text>', "</svg>\n"]
    )


def _panel(target: Target, spreads: dict[str, Spread]) -> Iterator[str]:
    better = "At saturation; more" if "deliveries" in target.label else "More" if target.isMoreBetter else "Less"
    yield f'<text y="12" font-weight="bold">{target.title}</text>'
    yield f'<text y="29" font-size="11" fill="{_FAINT}">{better} is better</text>'
    scale = _BAR_WIDTH / (max(spread.highest for spread in spreads.values()) or 1)
    for row, (server, spread) in enumerate(spreads.items()):
        top, colour = 38 + row * _ROW, _OURS if server == "reynard" else _THEIRS
        bar, lowest, highest = (max(0, value * scale) for value in (spread.median, spread.lowest, spread.highest))
        yield f'<text y="{top + 12}">{TITLES[server]}</text>'
        yield f'<rect x="{_NAME_WIDTH}" y="{top}" width="{bar:.1f}" height="15" fill="{colour}"/>'
        yield f'<path d="M{_NAME_WIDTH + lowest:.1f} {top + 7.5}H{_NAME_WIDTH + highest:.1f}" stroke="{_INK}"/>'
        yield f'<text x="{_NAME_WIDTH + highest + 6:.1f}" y="{top + 12}">{rounded(spread.median)}</text>'

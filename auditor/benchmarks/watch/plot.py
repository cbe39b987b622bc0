"""Draws F1 against tokens, source calls and latency, as an SVG that needs nothing else."""

import html
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from auditor.benchmarks.watch.dataset import Json
from auditor.reports.escape import one_line

WIDTH, TOP, HEIGHT, PANEL, LEFT, GAP, INSET, ROW = 960, 84, 230, 264, 60, 44, 18, 22
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333")
"""Okabe and Ito's, which colour-blind readers can tell apart."""
SHAPES = (
    "M-6 0a6 6 0 1 0 12 0a6 6 0 1 0-12 0",
    "M-5-5h10v10h-10z",
    "M0-7l7 12h-14z",
    "M0-7l7 7l-7 7l-7-7z",
    "M0 7l7-12h-14z",
)


@dataclass(frozen=True)
class _Axis:
    title: str
    value: Callable[[Json], float | None]
    logarithmic: bool

    def marks(self, most: float) -> list[float]:
        """The first is 0, also on a logarithmic axis, since candidates that cost nothing belong in the picture."""
        if self.logarithmic:
            return [0, *(10.0**power for power in range(1, max(1, math.ceil(math.log10(most + 1))) + 1))]
        unit = 10.0 ** math.floor(math.log10(max(most, 4) / 4))
        step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor * 5 >= most)
        return [step * number for number in range(max(1, math.ceil(most / step)) + 1)]

    def share(self, value: float, end: float) -> float:
        return math.log1p(max(value, 0)) / math.log1p(end) if self.logarithmic else value / end


def _minutes(figures: Json) -> float | None:
    return None if figures["latency_seconds_p50"] is None else float(figures["latency_seconds_p50"]) / 60


AXES = (
    _Axis("Model tokens (log scale)", lambda figures: figures["cost"]["llm_tokens_total"], True),
    _Axis("Source calls (log scale)", lambda figures: figures["cost"]["source_calls_total"], True),
    _Axis("Median latency (minutes)", _minutes, False),
)


def name_of(run: Json) -> str:
    return one_line(f"{run['candidate']} ({run['model']})" if run["model"] else run["candidate"])


def caption(result: Json) -> str:
    counts = f"{result['event_count']:,} events, {result['watch_count']:,} watches"
    return f"{one_line(result['dataset'])}: {counts}, a tick every {result['poll_minutes']:,} min"


def render(result: Json) -> str:
    """`result` is the result file's content. The repeats of one candidate share a colour."""
    runs = result["runs"]
    names = list(dict.fromkeys(map(name_of, runs)))
    legend = TOP + HEIGHT + 68
    parts = [
        '<rect width="100%" height="100%" fill="#fff"/>',
        _text(LEFT, 30, "Quality against cost and latency", 'font-size="17" font-weight="bold"'),
        _text(LEFT, 52, f"{caption(result)[:100]}. Bars are 95% intervals.", 'fill="#555"'),
        _text(LEFT - 8, TOP - 14, "F1", 'text-anchor="end" font-weight="bold"'),
    ]
    for number, axis in enumerate(AXES):
        parts += _panel(axis, LEFT + number * (PANEL + GAP), runs, names)
    for number, name in enumerate(names):
        parts.append(_marker(LEFT + 7, legend + number * ROW - 4, number, name))
        parts.append(_text(LEFT + 22, legend + number * ROW, _key(name, [r for r in runs if name_of(r) == name])))
    size = f'width="{WIDTH}" height="{legend + len(names) * ROW}" viewBox="0 0 {WIDTH} {legend + len(names) * ROW}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13" fill="#222">'
    return "\n".join([opening, *parts, "</svg>\n"])


def _key(name: str, runs: Sequence[Json]) -> str:
    scores = sorted(run["metrics"]["f1"] for run in runs)
    score = f"{scores[0]:.2f}" if len(runs) == 1 else f"{scores[0]:.2f} to {scores[-1]:.2f} in {len(runs)} runs"
    notes = {
        "fabricated wakes": any(run["fabricated"] for run in runs),
        "no right wake, so no latency": all(_minutes(run["metrics"]) is None for run in runs),
        "tokens not reported": any("llm_usage_not_reported" in run["metrics"]["cost"]["notes"] for run in runs),
    }
    return "; ".join([f"{name[:80]}: F1 {score}", *(note for note, holds in notes.items() if holds)])


def _panel(axis: _Axis, left: int, runs: Sequence[Json], names: Sequence[str]) -> Iterator[str]:
    points = [(run, value) for run in runs if (value := axis.value(run["metrics"])) is not None]
    marks, bottom = axis.marks(max((value for _, value in points), default=0)), TOP + HEIGHT

    def x_of(value: float) -> float:
        return left + INSET + (PANEL - 2 * INSET) * axis.share(value, marks[-1])

    for level in (0, 0.25, 0.5, 0.75, 1):
        yield f'<path d="M{left} {_y(level):.1f}h{PANEL}" stroke="{"#ddd" if level else "#777"}"/>'
        yield _text(left - 8, _y(level) + 4, f"{level:g}", 'text-anchor="end" font-size="11" fill="#555"')
    for mark in marks:
        yield f'<path d="M{x_of(mark):.1f} {bottom}v5" stroke="#777"/>'
        yield _text(x_of(mark), bottom + 19, _short(mark), 'text-anchor="middle" font-size="11" fill="#555"')
    yield _text(left + PANEL / 2, bottom + 40, axis.title, 'text-anchor="middle"')
    for run, value in points:
        number, x, f1 = names.index(name_of(run)), x_of(value), run["metrics"]["f1"]
        if interval := run["intervals"]["f1"]:
            low, high = map(_y, interval)
            bar = f"M{x - 3:.1f} {low:.1f}h6m-3 0V{high:.1f}m-3 0h6"
            yield f'<path d="{bar}" fill="none" stroke="{COLOURS[number % len(COLOURS)]}"/>'
        yield _marker(x, _y(f1), number, f"{name_of(run)}: F1 {f1:.3f} at {value:,.0f}")


def _y(level: float) -> float:
    return TOP + HEIGHT * (1 - level)


def _short(value: float) -> str:
    size, unit = next((each for each in ((1e9, "G"), (1e6, "M"), (1e3, "k")) if value >= each[0]), (1, ""))
    return f"{value / size:g}{unit}"


def _marker(x: float, y: float, number: int, title: str) -> str:
    """See-through, so that one does not hide another in the same place."""
    colour, shape = COLOURS[number % len(COLOURS)], SHAPES[number % len(SHAPES)]
    paint = f'fill="{colour}" fill-opacity="0.5" stroke="{colour}" stroke-width="1.5"'
    return f'<path transform="translate({x:.1f} {y:.1f})" d="{shape}" {paint}><title>{_xml(title)}</title></path>'


def _text(x: float, y: float, text: str, more: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {more}>{_xml(text)}</text>'


def _xml(text: str) -> str:
    return html.escape("".join(each for each in text if each.isprintable()))

"""Results as SVG charts of rate against size, and against cores."""

import html
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from .results import Case, ReportError, Results

# Counter, label, colour and dashes of each line of the chart, in drawing order.
CHART_LINES = (
    ("pinned_GBps", "plain OpenCL, pinned (the link)", "#8c8c8c", "6 4"),
    ("cuda_GBps", "cudaMemcpy", "#009e73", "none"),
    ("opencl_GBps", "plain OpenCL", "#e69f00", "none"),
    ("GBps", "clferry", "#0072b2", "none"),
)
CHART_WIDTH, CHART_HEIGHT = 960, 420
PANEL_WIDTH, PANEL_TOP, PANEL_BOTTOM = 390, 76, 340


@dataclass
class Axis:
    """The horizontal axis, which is logarithmic. An empty label leaves a case without a tick."""

    title: str
    value: Callable[[Case], int]
    label: Callable[[Case], str]


def size_label(case: Case) -> str:
    return "" if math.log2(case.size_bytes) % 2 else case.name.split("/")[-1].removesuffix("iB")


def cores_of(case: Case) -> int:
    return int(case.name.split("/")[1])


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {attributes}>{html.escape(words)}</text>'


def tick_step(top: float) -> float:
    """1, 2 or 5 times a power of ten, which cuts `top` into at most six."""
    power = 10.0 ** math.floor(math.log10(top / 6))
    return next(step * power for step in (1, 2, 5, 10) if top / (step * power) <= 6)


def panel(title: str, cases: list[Case], axis: Axis, left: float, top_rate: float) -> Iterator[str]:
    step = tick_step(top_rate)
    ticks = math.ceil(top_rate / step)
    low, high = (math.log2(axis.value(case)) for case in (cases[0], cases[-1]))

    def x_of(case: Case) -> float:
        return left + PANEL_WIDTH * (math.log2(axis.value(case)) - low) / (high - low)

    def y_of(rate: float) -> float:
        return PANEL_BOTTOM - (PANEL_BOTTOM - PANEL_TOP) * rate / (ticks * step)

    yield text(left, PANEL_TOP - 14, f"{title}, GB/s", 'font-size="14" font-weight="bold"')
    for rate in (tick * step for tick in range(ticks + 1)):
        yield f'<path d="M{left} {y_of(rate):.1f}h{PANEL_WIDTH}" stroke="#e4e4e4"/>'
        yield text(left - 8, y_of(rate) + 4, f"{rate:g}", 'text-anchor="end" fill="#555"')
    for case in cases:
        if label := axis.label(case):
            yield text(x_of(case), PANEL_BOTTOM + 18, label, 'text-anchor="middle" fill="#555"')
    yield text(left + PANEL_WIDTH / 2, PANEL_BOTTOM + 36, axis.title,
               'text-anchor="middle" fill="#555"')
    for key, _, colour, dashes in CHART_LINES:
        points = " ".join(f"{x_of(case):.1f},{y_of(case.figures[key]):.1f}"
                          for case in cases if key in case.figures)
        if points:
            yield (f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2.5" '
                   f'stroke-dasharray="{dashes}" stroke-linejoin="round"/>')


def chart(title: str, panels: dict[str, list[Case]], axis: Axis) -> str:
    drawn = [case for cases in panels.values() for case in cases]
    top_rate = max(case.figures.get(line[0], 0) for case in drawn for line in CHART_LINES)

    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{CHART_WIDTH}" '
             f'height="{CHART_HEIGHT}" viewBox="0 0 {CHART_WIDTH} {CHART_HEIGHT}" '
             'font-family="sans-serif" font-size="12">',
             f'<rect width="{CHART_WIDTH}" height="{CHART_HEIGHT}" fill="white"/>',
             text(16, 28, title, 'font-size="16" font-weight="bold"')]
    for index, (job, cases) in enumerate(panels.items()):
        parts += panel(job.capitalize(), cases, axis, 56 + index * CHART_WIDTH / 2, top_rate)

    x, y = 56, CHART_HEIGHT - 20
    for key, label, colour, dashes in reversed(CHART_LINES):
        if key in drawn[0].figures:
            parts += [f'<path d="M{x} {y}h26" stroke="{colour}" stroke-width="2.5" '
                      f'stroke-dasharray="{dashes}"/>',
                      text(x + 32, y + 4, label, 'font-size="13"')]
            x += 64 + 7 * len(label)
    return "\n".join([*parts, "</svg>\n"])


def size_chart(results: Results) -> str:
    panels = {job: results.select(f"{job}/ordinary/") for job in ("upload", "download")}
    if any(len(cases) < 2 for cases in panels.values()):
        raise ReportError("the chart needs two sizes each of upload/ordinary and download/ordinary")
    return chart(f"Copies of ordinary memory on {results.context['device']}", panels,
                 Axis("bytes in one copy", lambda case: case.size_bytes, size_label))


def cores_chart(results: Results) -> str:
    panels = {job: sorted(results.select(rf"cores/\d+/{job}/"), key=cores_of)
              for job in ("upload", "download")}
    if any(len(cases) < 2 for cases in panels.values()):
        raise ReportError("the chart needs the cores/ cases of runs on two numbers of cores")
    size = panels["upload"][0].name.split("/")[-1]
    return chart(f"{size} of ordinary memory on {results.context['device']}", panels,
                 Axis("CPU cores", cores_of, lambda case: str(cores_of(case))))

"""Results as Markdown."""

import math
from collections.abc import Iterable

from .goals import Goal, goals
from .results import Case, Results

TWIN_TITLES = {
    "opencl": "Plain OpenCL",
    "cuda": "CUDA",
    "pinned": "Plain OpenCL, pinned",
    "duplex": "Pinned DMA both ways",
    "kernel": "Kernel alone",
    "contiguous": "Contiguous copy",
}
HEADLINES = {
    "Upload": ("upload/ordinary/1GiB", "vs_pinned"),
    "Download": ("download/ordinary/1GiB", "vs_pinned"),
    "Download into fresh pages": ("download/untouched/1GiB", None),
    "Up, through a kernel and down": ("stream/ordinary/1GiB", "vs_duplex"),
}


def number(value: float) -> str:
    """Three significant digits, and never an exponent."""
    digits = 2 - math.floor(math.log10(abs(value))) if value else 0
    return f"{value:.{min(max(digits, 0), 3)}f}"


def markdown_table(header: list[str], rows: Iterable[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(line) + " |" for line in lines)


def machine(results: Results) -> str:
    context = results.context
    return (f"{context['device']}, {context['driver']}, {context['num_cpus']} CPU cores, "
            f"clferry {context['clferry']}.")


def goal_table(all_goals: list[Goal]) -> str:
    def verdict(goal: Goal, bound: float | None) -> str:
        if bound is None:
            return ""
        sign = "≤" if goal.lower_is_better else "≥"
        return f"{sign} {bound:g}{'' if goal.meets(bound) else ' (missed)'}"

    return markdown_table(
        ["Goal", "Measured", "Worst case", "Required", "Aim"],
        ([goal.title, number(goal.value), f"`{goal.worst.name}`", verdict(goal, goal.required),
          verdict(goal, goal.aim)] for goal in all_goals))


def case_table(cases: list[Case]) -> str:
    present = {twin for case in cases for twin in case.twins}
    twins = [twin for twin in TWIN_TITLES if twin in present] + sorted(present - {*TWIN_TITLES})

    def cell(figures: dict[str, float], twin: str | None) -> str:
        if twin and f"vs_{twin}" not in figures:
            return ""
        prefix = f"{twin}_" if twin else ""
        if f"{prefix}cpu_percent" in figures:
            return f"{number(figures[prefix + 'cpu_percent'])}% CPU"
        ratio = figures[f"vs_{twin}"] if twin else 1
        amount = (f"{number(figures[prefix + 'GBps'])} GB/s" if "GBps" in figures
                  else f"{number(figures['real_time'] * ratio)} µs")
        return f"{amount} (**{number(ratio)}**)" if twin else amount

    return markdown_table(
        ["Case", "clferry", *(TWIN_TITLES.get(twin, twin) for twin in twins)],
        ([f"`{case.name}`", *(cell(case.figures, twin) for twin in [None, *twins])]
         for case in cases))


def headline_table(results: Results) -> str:
    """Empty unless the results have every headline case."""
    figures = {case.name: case.figures for case in results.cases}
    if any(name not in figures for name, _ in HEADLINES.values()):
        return ""
    return markdown_table(
        ["1 GiB", "clferry", "Plain OpenCL", "Of pinned DMA's speed"],
        ([title, f"{figures[name]['GBps']:.0f} GB/s", f"{figures[name]['opencl_GBps']:.1f} GB/s",
          f"{figures[name][link]:.2f}" if link else ""]
         for title, (name, link) in HEADLINES.items()))


def report(results: Results) -> str:
    parts = [f"{machine(results)} In brackets: that column's time over clferry's, so above 1 "
             "clferry is faster."]
    parts += [f"{key.capitalize()}: {reason}." for key, reason in results.context.items()
              if key.startswith("skipped ")]
    if all_goals := goals(results):
        parts += ["### goals", goal_table(all_goals)]

    jobs: dict[str, list[Case]] = {}
    for case in results.cases:
        jobs.setdefault(case.name.split("/")[0], []).append(case)
    for job, cases in jobs.items():
        parts += [f"### {job}", case_table(cases)]
    return "\n\n".join(parts) + "\n"

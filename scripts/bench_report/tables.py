"""Results as Markdown."""

import math
from collections.abc import Iterable

from .goals import Goal, goals
from .results import Case, Results

BASELINE_TITLES = {
    "opencl": "Plain OpenCL",
    "cuda": "CUDA",
    "pinned": "Plain OpenCL, pinned",
    "duplex": "Pinned DMA both ways",
    "kernel": "Kernel alone",
    "contiguous": "Contiguous copy",
    "upload": "The upload alone",
    "cpp": "C++",
    "pyopencl": "PyOpenCL",
    "small": "A small resource",
    "direct": "Without calls",
}


def number(value: float) -> str:
    """Three significant digits, and never an exponent."""
    digits = 2 - math.floor(math.log10(abs(value))) if value else 0
    return f"{value:.{min(max(digits, 0), 3)}f}"


def duration(microseconds: float) -> str:
    if microseconds < 10_000:
        return f"{number(microseconds)} µs"
    return f"{number(microseconds / 1000)} ms"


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
    present = {name for case in cases for name in case.baselines}
    baselines = [name for name in BASELINE_TITLES if name in present]
    baselines += sorted(present - {*BASELINE_TITLES})

    def cell(figures: dict[str, float], baseline: str | None) -> str:
        if baseline and f"vs_{baseline}" not in figures:
            return ""
        prefix = f"{baseline}_" if baseline else ""
        if f"{prefix}cpu_percent" in figures:
            return f"{number(figures[prefix + 'cpu_percent'])}% CPU"
        ratio = figures[f"vs_{baseline}"] if baseline else 1
        amount = (f"{number(figures[prefix + 'GBps'])} GB/s" if "GBps" in figures
                  else duration(figures["real_time"] * ratio))
        return f"{amount} (**{number(ratio)}**)" if baseline else amount

    return markdown_table(
        ["Case", "clferry", *(BASELINE_TITLES.get(name, name) for name in baselines)],
        ([f"`{case.name}`", *(cell(case.figures, name) for name in [None, *baselines])]
         for case in cases))


def headline_table(results: Results) -> str:
    """Empty unless the results have the large copies on four cores and on all."""
    cores = results.context["num_cpus"]
    figures = {case.name: case.figures for case in results.cases}
    rows = []
    for job in ("upload", "download"):
        on_four, on_all = (figures.get(f"cores/{count}/{job}/1GiB") for count in (4, cores))
        if not on_four or not on_all:
            return ""
        rates = (on_all["opencl_GBps"], on_four["GBps"], on_all["GBps"])
        rows.append([job.capitalize(), *(f"{rate:.0f} GB/s" for rate in rates)])
    return markdown_table(["1 GiB", "Plain OpenCL", "clferry, 4 cores", f"{cores} cores"], rows)


def cores_table(results: Results) -> str:
    """Empty unless the results have such cases."""
    def cell(figures: dict[str, float], prefix: str) -> str:
        return (f"{number(figures[prefix + 'GBps'])} GB/s, "
                f"{number(figures[prefix + 'cpu_ms_per_GB'])} ms/GB")

    cases = sorted(results.select("cores/"),
                   key=lambda case: (case.name.split("/")[2], int(case.name.split("/")[1])))
    return markdown_table(
        ["Copy", "Cores", "clferry", "Plain OpenCL", "Times the driver", "Of pinned DMA"],
        ([case.name.split("/")[2], case.name.split("/")[1], cell(case.figures, ""),
          cell(case.figures, "opencl_"), number(case.figures["vs_opencl"]),
          number(case.figures["vs_pinned"])] for case in cases)) if cases else ""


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
        parts += [f"### {job}", cores_table(results) if job == "cores" else case_table(cases)]
    return "\n\n".join(parts) + "\n"

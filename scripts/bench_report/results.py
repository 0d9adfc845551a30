"""Reads the JSON of clferry_bench."""

import json
import math
import re
import statistics
from dataclasses import dataclass
from pathlib import Path

KIB, MIB, GIB = 1 << 10, 1 << 20, 1 << 30
UNIT_BYTES = {"B": 1, "KiB": KIB, "MiB": MIB, "GiB": GIB}


class ReportError(Exception):
    """The input cannot be reported on."""


@dataclass
class Case:
    """One case, such as upload/pinned/16MiB, with the median of each figure over its runs."""

    name: str
    figures: dict[str, float]

    @property
    def size_bytes(self) -> int:
        size = re.search(r"/([0-9.]+)(B|KiB|MiB|GiB)$", self.name)
        return round(float(size[1]) * UNIT_BYTES[size[2]]) if size else 0

    @property
    def baselines(self) -> list[str]:
        return [key.removeprefix("vs_") for key in self.figures if key.startswith("vs_")]


@dataclass
class Results:
    context: dict[str, object]
    cases: list[Case]

    def select(self, pattern: str, least: int = 0, most: float = math.inf) -> list[Case]:
        return [case for case in self.cases
                if re.match(pattern, case.name) and least <= case.size_bytes <= most]


def load_one(path: Path) -> Results:
    """With a case for each repetition."""
    cases = []
    try:
        document = json.loads(path.read_bytes())
        context = document["context"]
        if "clferry" not in context:
            raise KeyError("clferry")
        for run in document["benchmarks"]:
            name = run["run_name"].split("/iterations:")[0]
            if run.get("error_occurred"):
                raise ReportError(f"{path}: {name} failed: {run['error_message']}")
            if run["run_type"] == "iteration":
                figures = {key: value for key, value in run.items() if isinstance(value, float)}
                cases.append(Case(name, figures))
    except OSError as error:
        raise ReportError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError) as error:
        raise ReportError(f"{path} is not what clferry_bench --benchmark_out writes") from error
    if not cases:
        raise ReportError(f"{path} holds no case")
    return Results(context, cases)


def medians(cases: list[Case]) -> list[Case]:
    """One case for each name."""
    runs: dict[str, dict[str, list[float]]] = {}
    for case in cases:
        for key, value in case.figures.items():
            runs.setdefault(case.name, {}).setdefault(key, []).append(value)
    return [Case(name, {key: statistics.median(values) for key, values in figures.items()})
            for name, figures in runs.items()]


def load(paths: list[Path]) -> Results:
    """The cases of several runs on one device. The first run describes the machine."""
    first, *others = map(load_one, paths)
    for path, other in zip(paths[1:], others):
        if other.context["device"] != first.context["device"]:
            raise ReportError(f"{path} comes from {other.context['device']}, "
                              f"but {paths[0]} from {first.context['device']}")
        first.cases += other.cases
        for case in other.cases:
            first.context.pop(f"skipped {case.name.split('/')[0]}", None)
    return Results(first.context, medians(first.cases))

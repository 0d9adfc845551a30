"""Rewrites the figures in a Markdown page.

They stand between `<!-- measured: WHAT -->` and `<!-- end -->`, where WHAT is `machine`, `cores`,
`headline`, or `cases` and a regular expression for their names.
"""

import re
from pathlib import Path

from . import tables
from .results import ReportError, Results

REGION = re.compile(r"(<!-- measured: ([^\n]*) -->\n).*?(<!-- end -->)", re.DOTALL)


def figures_for(what: str, results: Results) -> str:
    """Empty if the results have none."""
    if what == "machine":
        return tables.machine(results)
    if what == "headline":
        return tables.headline_table(results)
    if what == "cores":
        return tables.cores_table(results)
    cases = results.select(what.removeprefix("cases "))
    return tables.case_table(cases) if cases else ""


def rewritten(page: Path, results: Results) -> str:
    """Refuses to leave a region as it is, which would pass old figures off as this run's."""
    def fill(region: re.Match[str]) -> str:
        figures = figures_for(region[2], results)
        if not figures:
            raise ReportError(f"{page}: the results have nothing for '{region[2]}'")
        return f"{region[1]}{figures}\n\n{region[3]}"

    text, regions = REGION.subn(fill, page.read_text(encoding="utf-8"))
    if regions == 0:
        raise ReportError(f"{page} has no line '<!-- measured: ... -->'")
    return text

"""Runs the Python blocks of the manual."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
FENCED = re.compile(r"^```python\n(.*?)^```$", re.MULTILINE | re.DOTALL)
BLOCKS = {f"{page.name}-{index}": block
          for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
          for index, block in enumerate(FENCED.findall(page.read_text("utf-8")))}
assert BLOCKS


@pytest.mark.parametrize("block", BLOCKS.values(), ids=BLOCKS.keys())
def test_a_block_of_the_manual_runs(block):
    if "import pyopencl" in block:
        pytest.importorskip("pyopencl", reason="PyOpenCL is not installed")
    exec(block, {})

#!/usr/bin/env python3
"""Checks the pages of the manual, and writes their code blocks out for the tests to run."""

import argparse
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# What may follow a block's opening fence. docs/testing.md says how each is checked.
COMPILED_ONLY = ("cpp mpi", "cpp vulkan")
FRAGMENTS = ("cpp", "c", *COMPILED_ONLY, "opencl")
WHOLE_FILES = {
    "cpp program": "program.cpp",
    "cmake find_package": "find_package.cmake",
    "cmake FetchContent": "FetchContent.cmake",
}
KINDS = (*FRAGMENTS, *WHOLE_FILES, "python", "sh", "sh checkout", "text")

FENCED = re.compile(r"^[ >]*(```+|~~~+)([^\n]*)\n(.*?)^[ >]*\1$", re.MULTILINE | re.DOTALL)


@dataclass
class Block:
    page: Path
    line: int
    kind: str
    code: str

    @property
    def place(self) -> str:
        return f"{self.page.name}:{self.line}"

    @property
    def located_code(self) -> str:
        return f'#line {self.line} "{self.page}"\n{self.code}'


def blocks_of(page: Path) -> Iterator[Block]:
    text = page.read_text(encoding="utf-8")
    for found in FENCED.finditer(text):
        yield Block(page, text.count("\n", 0, found.start(3)) + 1, found[2].strip(), found[3])


def prose_of(page: Path) -> str:
    return FENCED.sub("", page.read_text(encoding="utf-8"))


def block_faults(blocks: list[Block]) -> Iterator[str]:
    seen = set()
    for block in blocks:
        is_port_step = block.page.name == "cal-porting.md" and block.kind.split()[1:2] == ["port"]
        if block.kind not in KINDS and not is_port_step:
            yield f"{block.place}: no test checks '{block.kind}'; use one of: {', '.join(KINDS)}"
        if block.kind in WHOLE_FILES and block.kind in seen:
            yield f"{block.place}: only one '{block.kind}' is checked"
        seen.add(block.kind)


def prose_faults(page: Path) -> Iterator[str]:
    prose = prose_of(page)
    if re.search(r"```|~~~|\n\n(    |\t)", prose):
        yield f"{page.name}: a code block is indented or not closed, so no test sees it"
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            yield f"{page.name}: the link to {path}#{anchor} leads nowhere"


def anchors_of(page: Path) -> list[str]:
    headings = re.findall(r"^#+ (.*)$", prose_of(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def fragment(block: Block) -> str:
    """The block as a member function of its page's `Surroundings`, which `main` calls."""
    name, body = f"Line{block.line}", block.located_code
    if block.kind == "opencl":
        kernel = re.findall(r"kernel void (\w+)", block.code)[0]
        body = f'(void)engine.build(R"cl({block.code})cl", "{kernel}");\n'
    elif block.kind == "c":  # It is compiled as C++, but C has no nullptr.
        body = f"// NOLINTBEGIN(modernize-use-nullptr)\n{body}// NOLINTEND(modernize-use-nullptr)\n"
    code = (f"namespace examples::{re.sub(r'[^a-z]', '_', block.page.stem.lower())} {{\n"
            f"struct {name} : Surroundings {{\n  void run() {{\n{body}  }}\n}};\n")
    if block.kind in COMPILED_ONLY:
        return f"#ifdef CLFERRY_DOCS_HAVE_{block.kind.split()[1].upper()}\n{code}}}\n#endif\n"
    return f'{code}const bool has{name} = add<{name}>("{block.place}");\n}}\n'


def extract(blocks: list[Block], folder: Path) -> None:
    fragments = "".join(fragment(block) for block in blocks if block.kind in FRAGMENTS)
    files = {"fragments.cpp": f'#include "surroundings.hpp"\n{fragments}'
                              "int main() { examples::run_all(); }\n"}
    for block in blocks:
        if name := WHOLE_FILES.get(block.kind):
            files[name] = block.located_code if name.endswith(".cpp") else block.code
        elif block.kind == "sh":
            files[f"{block.page.stem}-{block.line}.sh"] = block.code

    folder.mkdir(parents=True, exist_ok=True)
    for path in folder.iterdir():
        if path.name not in files or path.read_text(encoding="utf-8") != files[path.name]:
            path.unlink()
    for name, content in files.items():
        if not (folder / name).exists():
            (folder / name).write_text(content, encoding="utf-8")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--extract", type=Path, metavar="FOLDER", help="write the blocks there")
    parser.add_argument("pages", type=Path, nargs="+")
    arguments = parser.parse_args()
    pages = arguments.pages
    blocks = [block for page in pages for block in blocks_of(page)]
    if arguments.extract:
        extract(blocks, arguments.extract)
        return 0
    faults = [*block_faults(blocks), *(fault for page in pages for fault in prose_faults(page))]
    print(*faults, f"{len(blocks)} code blocks in {len(pages)} pages", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())

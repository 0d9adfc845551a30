#!/usr/bin/env python3
"""Follows the worked port as a reader would, in the current folder.

A block of the kind "sh port" is run, "text port" must be among what the block before it printed,
and "LANGUAGE port FILE" is saved as that file.
"""

import re
import subprocess
import sys
from pathlib import Path

from manual import blocks_of


def without_times(line: str) -> str:
    return " ".join(re.sub(r"[\d.]+ (ns|us|ms|s)\b", "TIME", line).split())


def main() -> None:
    output = ""
    checked_lines = 0
    for block in blocks_of(Path(sys.argv[1])):
        language, _port, *file = block.kind.split()
        if file:
            Path(file[0]).write_text(block.code, encoding="utf-8")
        elif language == "sh":
            result = subprocess.run(["sh", "-eux", "-c", block.code], check=False, text=True,
                                    stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
            output = result.stdout
            print(output)
            if result.returncode != 0:
                sys.exit(f"{block.place}: the commands failed")
        else:
            printed = {without_times(line) for line in output.splitlines()}
            for line in {without_times(line) for line in block.code.splitlines()} - {"", "..."}:
                if line not in printed:
                    sys.exit(f"{block.place}: the commands did not print '{line}'")
                checked_lines += 1
    if checked_lines == 0:
        sys.exit("the page shows no output to check")


if __name__ == "__main__":
    main()

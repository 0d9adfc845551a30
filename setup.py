"""Builds libclferry with CMake and puts it into the wheel, beside the Python package.

CLFERRY_BUILD_DIR names a configured build folder to take the library from, in place of a new one.
"""
# mypy: allow-subclassing-any

import os
import re
import subprocess
import sysconfig
import tempfile
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

ROOT = Path(__file__).resolve().parent
LIBRARY_ONLY = ["-DBUILD_TESTING=OFF", "-DCLFERRY_BUILD_TOOLS=OFF", "-DCLFERRY_BUILD_SAMPLES=OFF",
                "-DCLFERRY_BUILD_BENCHMARKS=OFF"]


def cmake(*arguments: str | Path) -> None:
    subprocess.run(["cmake", *arguments], check=True)


class BuildWithLibrary(build_py):
    def run(self) -> None:
        super().run()
        folder = os.environ.get("CLFERRY_BUILD_DIR")
        if not folder:
            folder = os.path.join(scratch, "cmake")
            cmake("-S", ROOT, "-B", folder, *LIBRARY_ONLY)
        cmake("--build", folder, "--target", "clferry", "--parallel", str(os.cpu_count() or 1))
        cmake("--install", folder, "--component", "wheel", "--strip", "--prefix", self.build_lib)


# The default folder of setuptools is build/, which is CMake's too.
with tempfile.TemporaryDirectory() as scratch:
    project = (ROOT / "CMakeLists.txt").read_text(encoding="utf-8")
    setup(version=re.findall(r"^  VERSION (\S+)$", project, re.MULTILINE)[0],
          cmdclass={"build_py": BuildWithLibrary},
          options={"build": {"build_base": scratch},
                   "bdist_wheel": {"plat_name": sysconfig.get_platform()}})

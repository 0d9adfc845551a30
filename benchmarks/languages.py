"""Times copies and streams from C++, C, Python and PyOpenCL, which take turns on the same memory.

Writes the median rates as JSON for scripts/bench-report. CLFERRY_DEVICE chooses the device.
"""

import argparse
import contextlib
import ctypes
import functools
import importlib
import importlib.util
import json
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from ctypes import c_size_t, c_void_p
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import clferry
from clferry._library import get

Words = NDArray[np.uint32]
# Does a job from a source to a destination, and returns the seconds that it took.
Contender = Callable[[str, Words, Words], float]

SOURCE = """kernel void increment(global const uint* in, global uint* out) {
              out[get_global_id(0)] = in[get_global_id(0)] + 1; }"""
# A turn moves about this much, of which the first sample only warms the contender's threads up.
TURN_BYTES = 2**30


class Bench:
    """One buffer and one kernel, and each language's way to use them."""

    def __init__(self, module: Path, size: int) -> None:
        self.engine = clferry.Engine.open()
        self.buffer = self.engine.allocate(size)
        self.kernel = self.engine.build(SOURCE, "increment")
        self.module = ctypes.CDLL(str(module.resolve()))
        self.module.languages_open.restype = c_void_p
        self.module.languages_time.restype = ctypes.c_double
        self.session = c_void_p(self.module.languages_open(
            c_void_p(get(c_void_p, "engine_get_context", self.engine._handle)),
            c_void_p(get(c_void_p, "engine_get_device", self.engine._handle)),
            c_void_p(get(c_void_p, "buffer_get_native", self.buffer._handle)),
            c_void_p(get(c_void_p, "kernel_get_native", self.kernel._handle))))
        if not self.session:
            sys.exit(1)
        self.contenders: dict[str, Contender] = {
            "C++": functools.partial(self.native, "C++"), "C": functools.partial(self.native, "C"),
            "Python": self.python}
        if importlib.util.find_spec("pyopencl"):
            self.cl = importlib.import_module("pyopencl")
            self.queue = self.cl.CommandQueue(self.engine.context, self.engine.device)
            self.cl_kernel = self.cl.Program(self.engine.context, SOURCE).build().increment
            self.contenders["PyOpenCL"] = self.pyopencl

    def close(self) -> None:
        self.module.languages_close(self.session)

    def native(self, language: str, job: str, source: Words, destination: Words) -> float:
        seconds: float = self.module.languages_time(
            self.session, language.encode(), job.encode(), c_void_p(source.ctypes.data),
            c_void_p(destination.ctypes.data), c_size_t(source.size))
        if seconds < 0:
            sys.exit(1)
        return seconds

    def python(self, job: str, source: Words, destination: Words) -> float:
        start = time.perf_counter()
        if job == "upload":
            self.engine.upload(self.buffer, source).wait()
        elif job == "download":
            self.engine.download(destination, self.buffer).wait()
        else:
            self.engine.stream(lambda c: c.launch(self.kernel, c.inputs[0], c.outputs[0]),
                               [source], [destination]).wait()
        return time.perf_counter() - start

    def pyopencl(self, job: str, source: Words, destination: Words) -> float:
        """Its stream is a copy up, the kernel in place, and a copy down."""
        buffer = self.buffer.native()
        start = time.perf_counter()
        if job != "download":
            self.cl.enqueue_copy(self.queue, buffer, source)
        if job == "stream":
            self.cl_kernel(self.queue, source.shape, None, buffer, buffer)
        if job != "upload":
            self.cl.enqueue_copy(self.queue, destination, buffer)
        self.queue.finish()
        return time.perf_counter() - start

    def turn(self, name: str, job: str, source: Words, destination: Words) -> list[float]:
        """Spoils a word in every page of the result first, and checks those words afterwards."""
        marks = np.s_[::1021]
        destination[marks] = 0
        if job == "upload":
            self.engine.fill(self.buffer, np.uint32(0)).wait()
        samples = 1 if name == "PyOpenCL" else min(max(TURN_BYTES // source.nbytes, 2), 8)
        times = [self.contenders[name](job, source, destination) for _ in range(1 + samples)]
        if job == "upload":
            self.engine.download(destination, self.buffer).wait()
        if not np.array_equal(destination[marks], source[marks] + (job == "stream")):
            sys.exit(f"{job} from {name} gave a wrong result")
        return times[1:]

    def medians(self, job: str, source: Words, destination: Words,
                seconds: float) -> dict[str, float]:
        """Each contender's seconds. The order changes from round to round."""
        times: dict[str, list[float]] = {name: [] for name in self.contenders}
        self.engine.upload(self.buffer, source).wait()
        for name in times:
            self.turn(name, job, source, destination)
        if "PyOpenCL" in times:  # It is slow, and far enough from the others to need few turns.
            times["PyOpenCL"] = self.turn("PyOpenCL", job, source, destination)
        names, deadline = ["C++", "C", "Python"], time.monotonic() + seconds
        while not times["C"] or time.monotonic() < deadline:
            for name in names:
                times[name] += self.turn(name, job, source, destination)
            names.append(names.pop(0))
        return {name: statistics.median(each) for name, each in times.items()}


def case(name: str, size: int, seconds: float, baselines: dict[str, float]) -> dict[str, object]:
    """One result, in the form that clferry_bench gives it."""
    figures = {"real_time": seconds * 1e6, "GBps": size / seconds / 1e9}
    for baseline, other in baselines.items():
        figures |= {f"{baseline}_GBps": size / other / 1e9, f"vs_{baseline}": other / seconds}
    return {"run_name": name, "run_type": "iteration", **figures}


def cases(bench: Bench, mebibytes: int, seconds: float) -> Iterator[dict[str, object]]:
    words = mebibytes * 2**18
    allocators: dict[str, Callable[[int, type], Words]] = {
        "ordinary": np.empty, "pinned": bench.engine.allocate_pinned}
    for memory, allocate in allocators.items():
        source, destination = allocate(words, np.uint32), allocate(words, np.uint32)
        source[:] = np.arange(1, words + 1, dtype=np.uint32)
        for job in ("upload", "download", "stream"):
            times = bench.medians(job, source, destination, seconds)
            name, baselines = f"{job}/{memory}/{mebibytes}MiB", {"cpp": times["C++"]}
            yield case(f"c/{name}", source.nbytes, times["C"], baselines)
            if "PyOpenCL" in times:
                baselines["pyopencl"] = times["PyOpenCL"]
            yield case(f"python/{name}", source.nbytes, times["Python"], baselines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("module", type=Path, help="the build's clferry_bench_languages module")
    parser.add_argument("--mebibytes", type=int, nargs="+", default=[64, 512], metavar="SIZE")
    parser.add_argument("--seconds", type=float, default=1, help="how long to time each case")
    arguments = parser.parse_args()
    if min(arguments.mebibytes) < 1:
        parser.error("--mebibytes must be at least 1")
    results: list[dict[str, object]] = []
    for mebibytes in arguments.mebibytes:
        with contextlib.closing(Bench(arguments.module, mebibytes * 2**20)) as bench:
            results += cases(bench, mebibytes, arguments.seconds)
            context = {"clferry": clferry.version(), "device": bench.engine.info.name}
    json.dump({"context": context, "benchmarks": results}, sys.stdout, indent=1)


if __name__ == "__main__":
    main()

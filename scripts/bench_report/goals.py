"""The figures that the project holds itself to."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from .results import GIB, MIB, Case, Results

Figure = Callable[[dict[str, float]], float]


@dataclass
class Goal:
    """A figure with its bounds, taken from the worst of some cases."""

    title: str
    cases: list[Case]
    figure: Figure
    required: float | None
    aim: float | None = None
    lower_is_better: bool = False

    @property
    def worst(self) -> Case:
        pick = max if self.lower_is_better else min
        return pick(self.cases, key=lambda case: self.figure(case.figures))

    @property
    def value(self) -> float:
        return self.figure(self.worst.figures)

    def meets(self, bound: float) -> bool:
        return self.value <= bound if self.lower_is_better else self.value >= bound


def counter(name: str) -> Figure:
    return lambda figures: figures[name]


def added_us(calls: int = 1, allowance: float = 1) -> Figure:
    """What each of a sample's calls takes beyond `allowance` times plain OpenCL's time."""
    return lambda figures: figures["real_time"] * (1 - allowance * figures["vs_opencl"]) / calls


def engine_goals(results: Results) -> Iterator[Goal]:
    select = results.select
    for job in ("upload", "download"):
        title = job.capitalize()
        yield Goal(f"{title}, pinned, from 16 MiB, against plain pinned",
                   select(f"{job}/pinned/", 16 * MIB), counter("vs_opencl"), 0.97, 1)
        for label, size, required, aim in (("1 GiB", GIB, 0.88, 0.97),
                                           ("64 MiB", 64 * MIB, 0.62, 0.85),
                                           ("16 MiB", 16 * MIB, 0.40, 0.70)):
            yield Goal(f"{title}, ordinary, {label}, against plain pinned",
                       select(f"{job}/ordinary/", size, size), counter("vs_pinned"), required, aim)
        yield Goal(f"{title}, ordinary, any size: µs past the driver's time plus 5%",
                   select(f"{job}/ordinary/"), added_us(allowance=1.05), 10, lower_is_better=True)
        yield Goal(f"{title}, the same after an idle spell",
                   select(f"{job}/after_idle/"), added_us(allowance=1.05), 10, lower_is_better=True)
        yield Goal(f"{title}, ordinary, from 1 MiB, against the driver",
                   select(f"{job}/ordinary/", MIB), counter("vs_opencl"), None, 2)
    yield Goal("Download into untouched pages, 1 GiB, against the driver",
               select("download/untouched/", GIB), counter("vs_opencl"), 5, 15)
    yield Goal("Stream, ordinary, 1 GiB, against pinned DMA both ways",
               select("stream/ordinary/", GIB), counter("vs_duplex"), 0.80, 0.95)
    yield Goal("The same of 64 MiB",
               select("stream/ordinary/", 64 * MIB, 64 * MIB), counter("vs_duplex"), 0.6, 0.85)
    yield Goal("4,096 small uploads in a row, against plain non-blocking writes",
               select("in_a_row/"), counter("vs_opencl"), 0.7, 1)
    yield Goal("An engine's first upload, 4 to 64 MiB, against the driver",
               select("pool/first_upload/", 4 * MIB, 64 * MIB), counter("vs_opencl"), 0.8, 1)
    yield Goal("Stream, pinned, 1 GiB, against a three-queue loop",
               select("stream/pinned/", GIB), counter("vs_opencl"), 0.95, 1)
    yield Goal("CPU use while waiting for a kernel, % of a core", select("wait/"),
               counter("cpu_percent"), 10, lower_is_better=True)
    yield Goal("Staging memory, MiB", [c for c in results.cases if "staging_MiB" in c.figures],
               counter("staging_MiB"), 256, lower_is_better=True)


def core_goals(results: Results) -> Iterator[Goal]:
    for cores, baseline, upload, download in ((1, "opencl", (0.95, 1.2), (0.95, 1.1)),
                                              (2, "opencl", (1.7, 2.2), (1.4, 1.9)),
                                              (4, "opencl", (3.0, 4), (2.4, 3.4)),
                                              (8, "pinned", (0.75, 0.95), (0.70, 0.95))):
        against = "plain pinned" if baseline == "pinned" else "the driver"
        for job, (required, aim) in (("upload", upload), ("download", download)):
            yield Goal(f"{job.capitalize()}, 1 GiB, cores: {cores}, against {against}",
                       results.select(f"cores/{cores}/{job}/", GIB), counter(f"vs_{baseline}"),
                       required, aim)


def surface_goals(results: Results) -> Iterator[Goal]:
    select = results.select
    yield Goal("Pitched copies, 64 MiB, against contiguous ones",
               select("pitched/(?!.*bottom_up)", 64 * MIB), counter("vs_contiguous"), 0.85)
    yield Goal("The same bottom-up",
               select("pitched/.*bottom_up", 64 * MIB), counter("vs_contiguous"), 0.85)
    yield Goal("4K NV12 frames, against a blocking write and read for each plane",
               select("frames/nv12/3840x2160"), counter("vs_opencl"), 5, 8)
    yield Goal("4K NV12 frames from Vulkan, against reading them back and writing them again",
               select("vulkan/"), counter("vs_opencl"), 4, 10)
    yield Goal("Between two ranks, 256 MiB, against read, send, receive, write",
               select("mpi/", 256 * MIB), counter("vs_opencl"), 2)


def job_goals(results: Results) -> Iterator[Goal]:
    select = results.select
    for title, shape, required, aim in (("16,384 x 256 B", "16384x/256B", 20, 100),
                                        ("16,384 x 4 KiB", "16384x/4KiB", 10, 40),
                                        ("4,096 x 64 KiB", "4096x/64KiB", 4, 10)):
        yield Goal(f"A batch of {title}, against a loop of plain calls",
                   select(f"batch/.*/one_buffer/{shape}"), counter("vs_opencl"), required, aim)
    yield Goal("Those batches up, against cudaMemcpyBatchAsync",
               [case for case in select("batch/.*/(16384|4096)x/") if "cuda" in case.baselines],
               counter("vs_cuda"), 2, 8)
    yield Goal("A batch of 1,000 pieces in 1,000 buffers, against the loop",
               select("batch/.*/own_buffers/1000x/"), counter("vs_opencl"), 1, 3)
    yield Goal("A cached file of 1 GiB to a buffer, against plain pinned",
               select("file/upload/", GIB), counter("vs_pinned"), 0.65, 0.9)
    yield Goal("The same file through a stream",
               select("file/stream/", GIB), counter("vs_pinned"), 0.6, 0.9)
    yield Goal("A filter that keeps 1% of 1 GiB, against the upload alone",
               select("filter/", GIB), counter("vs_upload"), 0.85, 0.97)
    yield Goal("Between two engines, 1 GiB, against pinned DMA both ways",
               select("peer/", GIB), counter("vs_duplex"), 0.8, 0.95)
    yield Goal("Each of a chain of 100 engine.launch: µs added",
               select("launch/chain/100$"), added_us(100), 10, lower_is_better=True)


def language_goals(results: Results) -> Iterator[Goal]:
    for language, required in (("C", 0.98), ("Python", 0.9)):
        yield Goal(f"{language}, from 64 MiB, against C++",
                   results.select(f"{language.lower()}/", 64 * MIB), counter("vs_cpp"), required)


def cal_goals(results: Results) -> Iterator[Goal]:
    def times_opencl(figures: dict[str, float]) -> float:
        return 1 / figures["vs_opencl"]

    select = results.select
    yield Goal("calMemCopy, from 16 MiB, against plain pinned",
               select("cal_copy/", 16 * MIB), counter("vs_opencl"), 0.95)
    yield Goal("calMemCopy of 4 KiB and its wait: µs added",
               select("cal_latency/(upload|download)/"), added_us(), 10, lower_is_better=True)
    yield Goal("A launch and its wait: µs added",
               select("cal_latency/launch/1$"), added_us(), 10, lower_is_better=True)
    yield Goal("Each launch of a burst: µs added",
               select("cal_latency/.*launch/100$"), added_us(100), 10, lower_is_better=True)
    yield Goal("100 launches in a row: times plain OpenCL's",
               select("cal_latency/launch/100$"), times_opencl, 2, 1.2, lower_is_better=True)
    yield Goal("100 calMemCopy of 4 KiB in a row: times plain OpenCL's",
               select("cal_latency/.*_pages?/100$"), times_opencl, 1.6, 1.1, lower_is_better=True)
    yield Goal("IL kernels, against the same in OpenCL C",
               select("il/(?!translate)"), counter("vs_opencl"), 0.9, 1)
    yield Goal("First launch of a long IL kernel: seconds beyond twice those of OpenCL C",
               select("first_launch/(integer|mad|lds)/"),
               lambda figures: added_us(allowance=2)(figures) / 1e6, 1, lower_is_better=True)
    yield Goal("First launch of 700 calls in IL: seconds beyond twice those of their direct form",
               select("first_launch/calls/"),
               lambda figures: (figures["real_time"] - 2 * figures["direct_us"]) / 1e6, 1,
               lower_is_better=True)
    yield Goal("Translating 7,000 lines of IL, ms", select("il/translate/7000lines"),
               lambda figures: figures["real_time"] / 1000, 100, lower_is_better=True)


def accelerator_goals(results: Results) -> Iterator[Goal]:
    yield Goal("Accelerated reads and writes, 1 GiB, against plain pinned",
               results.select("accelerated/", GIB), counter("vs_pinned"), 0.75, 0.95)
    for title, way, required, aim in (("CL_MEM_COPY_HOST_PTR", "copy_host_ptr", 10, 30),
                                      ("runs of 1 MiB writes", "run_of_1MiB_writes", 2, 4)):
        yield Goal(f"Accelerated {title}, on all cores, against the driver",
                   results.select(f"accelerated/cores/(?!2/).*/{way}/"), counter("vs_opencl"),
                   required, aim)
    yield Goal("Any way of moving data under the accelerator, also on 2 cores, against the driver",
               results.select("accelerated/cores/"), counter("vs_opencl"), 0.9)
    yield Goal("A call that the accelerator passes on: µs added",
               results.select("accelerated/passed_on/"), added_us(1000), 1, lower_is_better=True)


def zero_copy_goals(results: Results) -> Iterator[Goal]:
    cases = results.select("stream/aligned/")
    yield Goal("Stream in place: time over the kernel's alone", cases,
               lambda figures: 1 / figures["vs_kernel"], 1.15, lower_is_better=True)
    yield Goal("Stream in place: bytes copied", cases, lambda figures: figures["copied_bytes"], 0,
               lower_is_better=True)


def goals(results: Results) -> list[Goal]:
    """Those that apply to the device, and for which the results have a case."""
    in_place = str(results.context["path"]).startswith("zero-copy")
    groups = ([zero_copy_goals] if in_place
              else [engine_goals, core_goals, surface_goals, job_goals, language_goals, cal_goals,
                    accelerator_goals])
    return [goal for group in groups for goal in group(results) if goal.cases]

"""Uses an installed package with neither NumPy nor PyOpenCL, and lists the libraries it loads."""

import array
import sys

sys.modules["numpy"] = sys.modules["pyopencl"] = None

import clferry  # noqa: E402

engine = clferry.Engine.open()
twice = engine.build("kernel void twice(global int* x) { x[get_global_id(0)] *= 2; }", "twice")
values = array.array("i", [1, 2, 3])
engine.stream(lambda chunk: chunk.launch(twice, chunk.inputs[0]), [values], [values]).wait()
print("Doubled:", values.tolist())
with open("/proc/self/maps") as maps:
    print(*{line.split(maxsplit=5)[-1] for line in maps if ".so" in line}, sep="")

import gc
import subprocess
import sys
import textwrap
import time

import pytest

import clferry

# A fixed work-group size spares PoCL a compilation for each size of chunk.
TRIPLE = """
__attribute__((reqd_work_group_size(1, 1, 1)))
kernel void triple(global const uint* in, global uint* out) {
  out[get_global_id(0)] = 3 * in[get_global_id(0)] + 1;
}"""


@pytest.fixture(scope="session")
def engine():
    yield clferry.Engine.open(options=clferry.Options(path="staged"))
    gc.collect()


@pytest.fixture(scope="session")
def triple(engine):
    return engine.build(TRIPLE, "triple")


@pytest.fixture
def launch_triple(triple):
    return lambda chunk: chunk.launch(triple, chunk.inputs[0], chunk.outputs[0])


@pytest.fixture
def cl():
    return pytest.importorskip("pyopencl", reason="PyOpenCL is not installed")


@pytest.fixture
def filled(engine):
    def make(array):
        buffer = engine.allocate(memoryview(array).nbytes)
        engine.upload(buffer, array).wait()
        return buffer
    return make


@pytest.fixture
def contents(engine):
    def read(buffer):
        result = bytearray(buffer.size)
        engine.download(result, buffer).wait()
        return bytes(result)
    return read


@pytest.fixture
def eventually():
    def poll(condition):
        deadline = time.monotonic() + 30
        while not condition() and time.monotonic() < deadline:
            time.sleep(0.01)
        return condition()
    return poll


@pytest.fixture
def run_script():
    """Runs code in a new interpreter that has an `engine`. To hang is to fail."""
    def run(code):
        start = "import clferry\nengine = clferry.Engine.open()\n"
        return subprocess.run([sys.executable, "-c", start + textwrap.dedent(code)],
                              capture_output=True, text=True, timeout=120)
    return run

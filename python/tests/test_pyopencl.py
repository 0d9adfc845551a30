"""PyOpenCL's objects in our calls, and ours in PyOpenCL's."""

import numpy as np
import pytest

import clferry
from conftest import TRIPLE

VALUES = np.arange(1000, dtype=np.uint32)


@pytest.fixture
def queue(cl, engine):
    return cl.CommandQueue(engine.context, engine.device)


@pytest.fixture
def guest(queue):
    return clferry.Engine.attach(queue.context, queue.device)


@pytest.fixture
def kernel(cl, queue):
    return cl.Program(queue.context, TRIPLE).build().triple


def test_work_is_ordered_by_each_others_events(cl, queue, guest, kernel):
    first = cl.Buffer(queue.context, cl.mem_flags.READ_WRITE, VALUES.nbytes)
    second = guest.allocate(VALUES.nbytes)
    gate, results = cl.UserEvent(queue.context), np.zeros_like(VALUES)
    sent = guest.upload(first, VALUES, after=gate)
    ran = kernel(queue, (1000,), (1,), first, second.native(), wait_for=[sent.native()])
    again = guest.launch(kernel, 1000, [second, first], after=[ran])
    fetched = guest.download(results, first, after=[again, ran])
    assert not fetched.wait_for(0.01)
    gate.set_status(cl.command_execution_status.COMPLETE)
    fetched.wait()
    assert np.array_equal(results, 9 * VALUES + 4)


def test_a_stream_runs_pyopencls_kernel_on_the_chunks_queue(guest, kernel):
    results = np.zeros_like(VALUES)
    guest.stream(lambda c: kernel(c.queue, (c.count,), (1,), c.inputs[0], c.outputs[0]),
                 inputs=[VALUES], outputs=[results], max_chunk_elements=300).wait()
    assert np.array_equal(results, 3 * VALUES + 1)


# The allocator that PyOpenCL prefers makes a call that NVIDIA's driver gets wrong.
@pytest.mark.filterwarnings("ignore:Memory pools expect non-deferred")
def test_a_pooled_buffer_is_not_handed_out_again_while_a_copy_uses_it(cl, queue, guest):
    tools = pytest.importorskip("pyopencl.tools")
    pool = tools.MemoryPool(tools.DeferredAllocator(queue.context))
    gate = cl.UserEvent(queue.context)
    sent = guest.upload(pool.allocate(VALUES.nbytes), VALUES, after=gate)
    assert pool.active_blocks == 1
    gate.set_status(cl.command_execution_status.COMPLETE)
    sent.wait()
    assert pool.active_blocks == 0


def test_an_object_of_the_wrong_kind_or_context_is_refused(cl, queue, guest):
    with pytest.raises(TypeError, match="context must be of type Context, not CommandQueue"):
        clferry.Engine.attach(queue, queue.device)
    with pytest.raises(TypeError, match="wait list must be .*Event"):
        guest.join([queue])
    foreign = cl.Buffer(cl.Context([queue.device]), cl.mem_flags.READ_WRITE, 4)
    with pytest.raises(clferry.Error, match="another context"):
        guest.upload(foreign, b"abcd")

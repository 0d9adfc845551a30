"""Round trips through PyOpenCL, written as its users write them. Prints a hash of each result."""

import hashlib

import numpy
import pyopencl

devices = [device for platform in pyopencl.get_platforms() for device in platform.get_devices()]
best = max(devices, key=lambda device: device.type & pyopencl.device_type.GPU)
context = pyopencl.Context([best])
queue = pyopencl.CommandQueue(context)
flags = pyopencl.mem_flags
values = numpy.random.default_rng(1).integers(0, 1 << 31, (1500, 1500), dtype=numpy.uint32)


def report(name, found, expected):
    assert numpy.array_equal(found, expected), name
    print(name, hashlib.sha256(found.tobytes()).hexdigest())


buffer = pyopencl.Buffer(context, flags.READ_WRITE, values.nbytes)
twice = pyopencl.Program(
    context, "kernel void twice(global uint* x) { x[get_global_id(0)] *= 2; }").build().twice
for blocking in (True, False):
    back = numpy.zeros_like(values)
    sent = pyopencl.enqueue_copy(queue, buffer, values, is_blocking=blocking)
    twice(queue, (values.size,), None, buffer)
    pyopencl.enqueue_copy(queue, back, buffer, is_blocking=blocking).wait()
    assert sent.command_type == pyopencl.command_type.WRITE_BUFFER
    report(f"kernel, blocking {blocking}", back, values * 2)

created = pyopencl.Buffer(context, flags.READ_WRITE | flags.COPY_HOST_PTR, hostbuf=values)
twice(queue, (values.size,), None, created)
back = numpy.zeros_like(values)
pyopencl.enqueue_copy(queue, back, created)
report(f"created with flags {created.flags}", back, values * 2)

window = numpy.zeros((1200, 1100), dtype=numpy.uint32)
pyopencl.enqueue_copy(queue, window, buffer, buffer_origin=(40, 20), host_origin=(0, 0),
                      region=(4400, 1200), buffer_pitches=(6000,), host_pitches=(4400,))
report("rect", window, values[20:1220, 10:1110] * 2)

rgba = pyopencl.ImageFormat(pyopencl.channel_order.RGBA, pyopencl.channel_type.UNSIGNED_INT8)
image = pyopencl.Image(context, flags.READ_WRITE, rgba, shape=values.shape)
back = numpy.zeros_like(values)
pyopencl.enqueue_copy(queue, image, values, origin=(0, 0), region=values.shape)
pyopencl.enqueue_copy(queue, back, image, origin=(0, 0), region=values.shape)
report("image", back, values)
